# shellcheck shell=bash disable=SC2034
# Servers and handshakes. The other end is always native, and always on the loopback interface.

TLS_KEYS=(rsa2048 p256)
TLS_VERSIONS=(1.2 1.3)
CA=$FIXTURES/ca.crt
servers=0

# handshake COMMAND...: the command makes Teasel's end of a connection use a stored key.
handshake() {
    if [[ $VARIANT == offloaded ]]; then
        in_tee PRIVATE_CALLS,DIGEST_CALLS,CIPHER_BYTES "$@"
    else
        in_tee PRIVATE_CALLS "$@"
        ((TALLY[DIGEST_CALLS] + TALLY[CIPHER_CALLS] == 0)) || die "more than the key was offloaded"
    fi
}

# native_tls VERSION COMMAND...: runs a program without Teasel, and with only that version of TLS.
native_tls() {
    printf '%s\n' 'openssl_conf = init' '[init]' 'ssl_conf = ssl' '[ssl]' 'system_default = tls' \
        '[tls]' "MinProtocol = TLSv$1" "MaxProtocol = TLSv$1" >"only-$1.cnf"
    OPENSSL_CONF=$PWD/only-$1.cnf "${@:2}"
}

# s_server COMMAND...: starts that `openssl s_server` on a free port, which it puts in PORT.
s_server() {
    local log=server-$((++servers)).log
    : >"$log"
    "$@" -www -accept 127.0.0.1:0 &>"$log" &
    await port_in "$log" $!
}

port_in() {
    kill -0 "$2" || die "the server ended"
    [[ $(<"$1") =~ ACCEPT\ 127.0.0.1:([0-9]+) ]] && PORT=${BASH_REMATCH[1]}
}

# Starts a native server that demands a client certificate. Its page shows the certificate.
demanding_server() {
    s_server native openssl s_server -key "$FIXTURES/peer.key" -cert "$FIXTURES/peer.crt" \
        -CAfile "$CA" -Verify 1 -verify_return_error "$@"
}

# s_client VERSION COMMAND...: fetches the page at PORT into page.log, with that `openssl s_client`.
s_client() {
    "${@:2}" "-tls${1/./_}" -connect "127.0.0.1:$PORT" -CAfile "$CA" -verify_return_error -quiet \
        <<<$'GET / HTTP/1.0\r\n\r' &>page.log || true
    # The status varies with how the server closes the connection.
    grep -q "TLSv$1" page.log
}

# page_shows VERSION KEY [FILE]: whether a demanding server saw that TLS version and client.
page_shows() {
    local page
    page=$(<"${3:-page.log}")
    [[ $page == *"Protocol  : TLSv$1"* && $page == *"Subject: CN=$2"* ]]
}

# Whether something on the board listens on this port.
listening() {
    local hex
    printf -v hex %04X "$1"
    [[ $(</proc/net/tcp) == *":$hex 00000000:0000 0A"* ]]
}
