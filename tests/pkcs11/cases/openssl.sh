# shellcheck shell=bash
# OpenSSL's own ways to a PKCS#11 module, which RAUC, Mender and wpa_supplicant rely on.

# uses_keys OPTION...: signs, connects and decrypts, with those options for a key.
uses_keys() {
    local key version
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        uses_key openssl dgst "$@" -sha256 -sign "$(private "$key")" -out signature message
        OPENSSL_CONF=/dev/null verifies "$FIXTURES/$key.pub" signature
        for version in "${TLS_VERSIONS[@]}"; do
            uses_key s_client "$version" openssl s_client "$@" -key "$(private "$key")" -cert "$FIXTURES/$key.crt"
            page_shows "$version" "$key"
        done
    done
    native openssl pkeyutl -encrypt -pubin -inkey "$FIXTURES/rsa2048.pub" -in message -out secret \
        -pkeyopt rsa_padding_mode:oaep
    uses_key openssl pkeyutl "$@" -decrypt -inkey "$(private rsa2048)" -in secret -out plain \
        -pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha1 -pkeyopt rsa_mgf1_md:sha1
    cmp plain message
}

private() {
    echo "$URI;object=$1;type=private;pin-value=$PIN"
}

case_libp11() { # bookworm control
    keep "${TLS_KEYS[@]}"
    write_message
    export PKCS11_MODULE_PATH=$MODULE
    uses_keys -engine pkcs11 -keyform engine
}

case_pkcs11_provider() { # trixie control
    cat >provider.cnf <<END
openssl_conf = init
[init]
providers = providers
[providers]
default = built_in
pkcs11 = pkcs11
[built_in]
activate = 1
[pkcs11]
pkcs11-module-path = $MODULE
activate = 1
END
    # SoftHSM calls OpenSSL itself, also while OpenSSL is ending.
    [[ $TOKEN == teasel ]] || echo 'pkcs11-module-quirks = no-deinit no-operation-state' >>provider.cnf
    keep "${TLS_KEYS[@]}" ed25519
    write_message
    export OPENSSL_CONF=$PWD/provider.cnf
    uses_keys
    OPENSSL_CONF=/dev/null tool --keypairgen --key-type EC:prime256v1 --usage-derive --label made --id 01
    openssl pkey -pubin -in "$URI;object=made;type=public" -out made.pub
    uses_key openssl pkeyutl -derive -inkey "$(private made)" -peerkey "$FIXTURES/peer.pub" -out shared
    native openssl pkeyutl -derive -inkey "$FIXTURES/peer.key" -peerkey made.pub | cmp - shared
    uses_key openssl pkeyutl -sign -rawin -inkey "$(private ed25519)" -in message -out signature
    native openssl pkeyutl -sign -rawin -inkey "$FIXTURES/ed25519.key" -in message | cmp - signature
    openssl x509 -in "$URI;object=p256;type=cert" | cmp - "$FIXTURES/p256.crt"
}
