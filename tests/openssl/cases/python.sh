# shellcheck shell=bash
# Python's ssl module, which reads only key files.

case_client_and_server() { # board setups +rsa2048 +p256
    local key version server
    key_files "${TLS_KEYS[@]}"
    demanding_server
    : >python.log
    python3 "$SUITE/cases/python_peer.py" "$PORT" "${TLS_KEYS[@]}" &>python.log &
    server=$!
    for key in "${TLS_KEYS[@]}"; do
        await serving "$key"
        for version in "${TLS_VERSIONS[@]}"; do
            page_shows "$version" "$key" "$key-$version.page"
            handshake s_client "$version" native openssl s_client
        done
    done
    wait "$server"
}

serving() {
    kill -0 "$server" || die "Python ended"
    [[ $(<python.log) =~ $1\ on\ ([0-9]+) ]] && PORT=${BASH_REMATCH[1]}
}
