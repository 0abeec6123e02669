# shellcheck shell=bash
# s_server and s_client with stored keys.

stored_server() {
    s_server openssl s_server "${URI_KEYS[@]}" -key "teasel:$1" -cert "$FIXTURES/$1.crt" "${@:2}"
}

# stored_client VERSION KEY [OPTION...]
stored_client() {
    handshake s_client "$1" openssl s_client "${URI_KEYS[@]}" -key "teasel:$2" -cert "$FIXTURES/$2.crt" "${@:3}"
    page_shows "$1" "$2"
}

# The configuration has loaded the provider, which then takes URIs.
URI_KEYS=()
[[ $FRONTEND == provider ]] || URI_KEYS=("${KEYFORM[@]}")

case_one_handshake() { # quick +p256
    configure "$FRONTEND"
    stored_server p256
    handshake s_client 1.3 native openssl s_client
}

case_server() { # 3.5 setups +rsa2048 +p256 +ed25519
    local key version
    for key in "${TLS_KEYS[@]}" ed25519; do
        stored_server "$key"
        for version in "${TLS_VERSIONS[@]}"; do
            handshake s_client "$version" native openssl s_client
        done
    done
}

case_client() { # 3.5 setups +rsa2048 +p256
    local key version
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            stored_client "$version" "$key"
        done
    done
}

# The two cases above use SHA-256.
case_rsa_pss_hashes() { # +rsa2048
    local version hash server
    configure "$FRONTEND"
    stored_server rsa2048
    server=$PORT
    for hash in sha384 sha512; do
        demanding_server -client_sigalgs "rsa_pss_rsae_$hash:ecdsa_secp256r1_sha256"
        for version in "${TLS_VERSIONS[@]}"; do
            stored_client "$version" rsa2048
            PORT=$server handshake s_client "$version" native openssl s_client -sigalgs "rsa_pss_rsae_$hash"
        done
    done
}

# RSA key exchange, PKCS#1 v1.5 signatures, and CBC records with and without encrypt-then-MAC.
case_older_cipher_suites() { # 3.5 setups +rsa2048
    stored_server rsa2048 -cipher ALL
    handshake s_client 1.2 native openssl s_client -cipher AES128-GCM-SHA256
    handshake s_client 1.2 native openssl s_client -cipher ECDHE-RSA-AES256-SHA384 -sigalgs RSA+SHA256
    handshake s_client 1.2 native "$OPENSSL_3" s_client -cipher ECDHE-RSA-AES128-SHA -no_etm
}
