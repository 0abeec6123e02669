# shellcheck shell=bash
# curl with a client certificate.

# fetch VERSION KEY OPTION...
fetch() {
    handshake curl -sS --fail --cacert "$CA" "--tlsv$1" --tls-max "$1" --cert "$FIXTURES/$2.crt" \
        "${@:3}" -o page.log "https://127.0.0.1:$PORT/"
    page_shows "$1" "$2"
}

case_client_certificate() { # board setups +rsa2048 +p256
    local key version
    key_files "${TLS_KEYS[@]}"
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            fetch "$version" "$key" --key "$key.pem"
        done
    done
}

case_ephemeral_keys_are_not_stored() { # board +rsa2048
    local group key=(--engine teasel --key-type ENG --key teasel:rsa2048)
    [[ $FRONTEND == engine ]] || { key_files rsa2048 && key=(--key rsa2048.pem); }
    manage key list >before
    export VARIANT=offloaded
    configure "$FRONTEND" offloaded
    demanding_server
    for group in P-256 P-384 X25519; do
        fetch 1.3 rsa2048 --curves "$group" "${key[@]}"
    done
    manage key list | cmp - before
}
