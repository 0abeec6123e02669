# shellcheck shell=bash
# GnuTLS's programs and wget, which find the module through p11-kit.

export GNUTLS_PIN=$PIN

case_p11tool_lists_and_signs() { # bookworm trixie board control
    local key
    keep rsa2048 p256
    p11tool --list-tokens >tokens.log
    grep -qx "[[:space:]]*Label: $TOKEN" tokens.log
    for key in rsa2048 p256; do
        p11tool --export "$URI;object=$key;type=cert" | openssl x509 | cmp - "$FIXTURES/$key.crt"
        p11tool --export-pubkey "$URI;object=$key;type=public" --outfile public.pem
        openssl pkey -pubin -in public.pem | cmp - "$FIXTURES/$key.pub"
        uses_key p11tool --login --test-sign "$URI;object=$key;type=private"
    done
}

case_p11tool_makes_a_key_and_certtool_certifies_it() { # bookworm trixie control
    local type types=(ecdsa rsa)
    # GnuTLS 3.7 asks for this with the mechanism for signing, which neither token accepts.
    [[ $PLACE == bookworm ]] || types+=(ed25519)
    printf '%s\n' 'cn = made' 'signing_key' 'expiration_days = 1' >template
    for type in "${types[@]}"; do
        p11tool --login --generate-privkey "$type" --label "$type" --outfile public.pem "$URI"
        uses_key certtool --generate-self-signed --template template --outfile made.crt \
            --load-privkey "$URI;object=$type;type=private" 2>certtool.log
        openssl verify -check_ss_sig -CAfile made.crt made.crt
        openssl x509 -in made.crt -noout -pubkey | cmp - <(openssl pkey -pubin -in public.pem)
        p11tool --login --write --load-certificate made.crt --label "$type" "$URI"
        p11tool --export "$URI;object=$type;type=cert" | openssl x509 | cmp - made.crt
        p11tool --login --batch --delete "$URI;object=$type"
    done
    tool --list-objects >objects
    [[ ! -s objects ]]
}

case_p11tool_imports_a_key() { # bookworm trixie control
    local key
    for key in rsa2048 p256 ed25519; do
        p11tool --login --write --load-privkey "$FIXTURES/$key.key" --label $key "$URI"
        p11tool --login --write --load-certificate "$FIXTURES/$key.crt" --label $key "$URI"
    done
    demanding_server
    for key in rsa2048 p256 ed25519; do
        connect 1.3 $key
    done
}

# connect VERSION KEY [CERTIFICATE]
connect() {
    uses_key gnutls-cli --x509cafile "$CA" --priority "NORMAL:-VERS-ALL:+VERS-TLS$1" \
        --x509keyfile "$URI;object=$2" --x509certfile "${3:-$URI;object=$2}" --port "$PORT" 127.0.0.1 \
        <<<$'GET / HTTP/1.0\r\n\r' &>page.log
    page_shows "$1" "$2"
}

case_client_certificate() { # bookworm trixie board quick control
    local key version
    keep "${TLS_KEYS[@]}"
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            connect "$version" "$key"
        done
    done
}

# The server knows only the root, and GnuTLS takes an issuer from a token only if that trusts it.
case_chain() { # bookworm trixie
    keep_with_chain p256
    demanding_server -Verify 2
    manage cert get p256 >stored.pem
    connect 1.3 p256 stored.pem
}

case_wget() { # bookworm trixie board control
    local key
    keep "${TLS_KEYS[@]}"
    # The board's own s_server, of OpenSSL 1.1.1, sends no close_notify, and wget insists on one.
    ln -s "$(command -v openssl3 || command -v openssl)" openssl
    PATH=$PWD:$PATH demanding_server
    for key in "${TLS_KEYS[@]}"; do
        uses_key wget --quiet --tries 1 --no-proxy --ca-certificate "$CA" -O page.log \
            --certificate "$URI;object=$key" --private-key "$URI;object=$key?pin-value=$PIN" \
            "https://127.0.0.1:$PORT/"
        page_shows 1.3 "$key"
    done
}

case_server() { # bookworm trixie control
    keep rsa2048
    PORT=5556
    gnutls-serv --http --port $PORT --x509keyfile "$URI;object=rsa2048" \
        --x509certfile "$URI;object=rsa2048" &>server.log &
    await listening $PORT
    uses_key fetch_page -tls1_3
    uses_key fetch_page -tls1_2 -cipher AES128-GCM-SHA256
}

fetch_page() {
    openssl s_client "$@" -connect "127.0.0.1:$PORT" -CAfile "$CA" -verify_return_error -quiet \
        <<<$'GET / HTTP/1.0\r\n\r' &>page.log || true
    grep -q 'This is.*GnuTLS' page.log
}
