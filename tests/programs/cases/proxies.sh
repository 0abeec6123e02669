# shellcheck shell=bash

case_haproxy() {
    section proxies haproxy
    await runs_as haproxy haproxy
    in_tee PRIVATE_CALLS section proxies 'Trying and reloading haproxy' >output.log
    grep -q 'Hello from the gateway' output.log

    # Only the process that the reload started is left to answer.
    await one_haproxy
    for versions in '--tls-max 1.2' --tlsv1.3; do
        # shellcheck disable=SC2086
        in_tee PRIVATE_CALLS native curl -sSf $versions --cacert ca.crt https://localhost:8443/
    done
    ((TALLY[DIGEST_CALLS] + TALLY[CIPHER_CALLS] == 0)) || die "more than the key was offloaded"
}

one_haproxy() {
    [[ $(busybox pidof haproxy) == "$(</run/haproxy.pid)" ]]
}

case_stunnel() {
    peer openssl s_server -key peer.key -cert peer.crt -CAfile ca.crt -Verify 1 \
        -verify_return_error -accept 127.0.0.1:4433 -www
    await listens tcp 4433
    install -d -o stunnel4 /run/stunnel4 /var/log/stunnel4
    ln -s /var/log/stunnel4/uplink.log .
    # As the guide says to do on the software backend.
    sed -i 's/^\[uplink\]$/&\nstack = 262144/' "$SUITE/guides/proxies.md"
    section proxies stunnel
    await runs_as stunnel4 stunnel
    in_tee PRIVATE_CALLS native curl -sS http://127.0.0.1:8080/ >output.log
    grep -q 'Subject: CN=localhost' output.log
}
