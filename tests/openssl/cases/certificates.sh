# shellcheck shell=bash
# Certificates that are stored with a key, and those whose key is of the type rsassaPss.

# certified KEY CERTIFICATE: stores the fixture again as NAME, with chain.pem, which ends with the CA.
certified() {
    NAME=certified-$1-$$
    cat "$FIXTURES/$2.crt" "$CA" >chain.pem
    manage key import "$NAME" "$FIXTURES/$1.key"
    afterwards manage key delete "$NAME" --yes
    manage cert put "$NAME" chain.pem
}

only_pem() {
    sed -n '/^-----BEGIN/,/^-----END/p'
}

case_storeutl() { # 3.5 +p256
    certified p256 p256
    openssl storeutl "${LOAD[@]}" -certs "teasel:$NAME" | only_pem | cmp - chain.pem
    openssl storeutl "${LOAD[@]}" -noout "teasel:$NAME" >all.log
    printf '%s\n' '0: Pkey' '1: Certificate' '2: Certificate' 'Total found: 3' | cmp - all.log
    openssl storeutl "${LOAD[@]}" -noout -keys "teasel:$NAME" | grep -x 'Total found: 1'
    openssl storeutl "${LOAD[@]}" -crls "teasel:$NAME" >none.log
    openssl storeutl "${LOAD[@]}" -certs teasel:p256 >>none.log
    fails_with '' grep -v 'Total found: 0' none.log
    openssl storeutl "${LOAD[@]}" -noout teasel: | grep -x "[0-9]*: Name: teasel:$NAME"
    fails_with 'nowhere.*nothing is stored' openssl storeutl "${LOAD[@]}" -certs teasel:nowhere
}

case_wherever_a_uri_goes() { # provider 3.5 setups +p256
    certified p256 p256
    local uri=teasel:$NAME
    openssl x509 -in "$uri" | cmp - "$FIXTURES/p256.crt"
    fails_with certificate openssl x509 -in teasel:p256

    s_server openssl s_server -key "$uri" -cert "$uri" -cert_chain "$uri"
    handshake s_client 1.3 native openssl s_client
    native openssl s_client -connect "127.0.0.1:$PORT" -showcerts </dev/null >shown.log
    grep -q ' s:CN *= *ca$' shown.log
    demanding_server
    handshake s_client 1.3 openssl s_client -key "$uri" -cert "$uri"
    page_shows 1.3 p256

    native openssl req -x509 -key "$FIXTURES/p256.key" -subj /CN=renewed -out renewed.crt
    manage cert put "$NAME" renewed.crt
    openssl x509 -in "$uri" | cmp - renewed.crt
}

case_by_engine_command() { # engine +p256
    certified p256 p256
    URI=teasel:$NAME evp certificates.load_cert_ctrl
}

case_curl() { # engine board
    certified p256 p256
    demanding_server
    in_tee PRIVATE_CALLS curl -sS --fail --cacert "$CA" --engine teasel --key-type ENG --key "teasel:$NAME" \
        --cert-type ENG --cert "$NAME" -o page.log "https://127.0.0.1:$PORT/"
    page_shows 1.3 p256
}

# signs_for CERTIFICATE OPTION...: the key that the options name signs a message for the fixture.
signs_for() {
    echo text >plain
    in_tee PRIVATE_CALLS openssl cms -sign -binary -nodetach -signer "$FIXTURES/$1.crt" "${@:2}" \
        -keyopt rsa_padding_mode:pss -in plain -out signed
    native openssl cms -verify -binary -in signed -CAfile "$CA" | cmp - plain
}

case_rsa_pss_by_uri() { # 3.5 setups +rsa2048 +p256
    local name=pss-only-$$ version
    # Without every use of RSA, a key refuses the raw operation to which OpenSSL would fall back.
    manage key import "$name" "$FIXTURES/rsa2048.key" --uses sign
    afterwards manage key delete "$name" --yes
    local uri="teasel:$name?type=rsa-pss"
    signs_for pss "${KEYFORM[@]}" -inkey "$uri"
    openssl req -new "${KEYFORM[@]}" -key "$uri" -subj /CN=pss -out request
    native openssl req -verify -in request -noout -pubkey -out request.pub
    native openssl pkey -in "$FIXTURES/pss.key" -pubout | cmp - request.pub
    s_server openssl s_server "${KEYFORM[@]}" -key "$uri" -cert "$FIXTURES/pss.crt"
    for version in "${TLS_VERSIONS[@]}"; do
        handshake s_client "$version" native openssl s_client
    done

    # OpenSSL refuses a plain RSA key for this certificate, wherever the key is.
    local sign=(openssl cms -sign -in plain -signer "$FIXTURES/pss.crt")
    fails_with 'key type' native "${sign[@]}" -inkey "$FIXTURES/rsa2048.key"
    fails_with 'key type' "${sign[@]}" "${KEYFORM[@]}" -inkey teasel:rsa2048
    fails_with 'not RSA' "${sign[@]}" "${KEYFORM[@]}" -inkey 'teasel:p256?type=rsa-pss'
    fails_with 'only .type=rsa or' "${sign[@]}" "${KEYFORM[@]}" -inkey 'teasel:rsa2048?type=pss'
}

case_rsa_pss_by_stored_certificate() { # 3.5 setups
    certified rsa2048 pss
    key_files "$NAME"
    signs_for pss "${KEYFORM[@]}" -inkey "teasel:$NAME"
    signs_for pss -inkey "$NAME.pem"
    signs_for rsa2048 "${KEYFORM[@]}" -inkey "teasel:$NAME?type=rsa"
    openssl pkey -in "$NAME.pem" | cmp - "$NAME.pem"

    manage cert put "$NAME" "$FIXTURES/pss-sha384.crt"
    demanding_server
    handshake s_client 1.3 openssl s_client -key "$NAME.pem" -cert "$FIXTURES/pss-sha384.crt"
    page_shows 1.3 pss-sha384
    fails_with 'digest not allowed' openssl dgst -sha256 -sign "$NAME.pem" plain

    manage cert put "$NAME" "$FIXTURES/rsa2048.crt"
    signs_for rsa2048 -inkey "$NAME.pem"
}
