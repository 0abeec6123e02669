"""With each key, fetches a page over TLS 1.2 and 1.3, then serves two clients.

Usage: python_peer.py PORT KEY...
"""

import os
import socket
import ssl
import sys
from pathlib import Path

FIXTURES = Path(os.environ["FIXTURES"])
VERSIONS = {"1.2": ssl.TLSVersion.TLSv1_2, "1.3": ssl.TLSVersion.TLSv1_3}


def context_for(key: str, protocol: int) -> ssl.SSLContext:
    context = ssl.SSLContext(protocol)
    context.load_verify_locations(FIXTURES / "ca.crt")
    context.load_cert_chain(FIXTURES / f"{key}.crt", f"{key}.pem")
    return context


def fetch(key: str, port: int) -> None:
    context = context_for(key, ssl.PROTOCOL_TLS_CLIENT)
    for name, version in VERSIONS.items():
        context.minimum_version = context.maximum_version = version
        plain = socket.create_connection(("127.0.0.1", port))
        with context.wrap_socket(plain, server_hostname="localhost") as tls:
            tls.sendall(b"GET / HTTP/1.0\r\n\r\n")
            page = b"".join(iter(lambda: tls.recv(65536), b""))
        Path(f"{key}-{name}.page").write_bytes(page)


def serve(key: str) -> None:
    context = context_for(key, ssl.PROTOCOL_TLS_SERVER)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(key, "on", listener.getsockname()[1], flush=True)
        for _ in VERSIONS:
            with context.wrap_socket(listener.accept()[0], server_side=True) as tls:
                tls.recv(1024)
                tls.sendall(f"{tls.version()}\n".encode())


for key in sys.argv[2:]:
    fetch(key, int(sys.argv[1]))
    serve(key)
