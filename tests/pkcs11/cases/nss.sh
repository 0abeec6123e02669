# shellcheck shell=bash
# NSS's tools.

database() {
    mkdir nss
    echo "$PIN" >pin
    certutil -N -d sql:nss --empty-password
    modutil -dbdir sql:nss -add module -libfile "$MODULE" -force
}

case_certutil_lists_keys_and_certificates() { # bookworm trixie control
    local key
    keep rsa2048 p256
    database
    certutil -K -d sql:nss -h "$TOKEN" -f pin >keys.log
    certutil -L -d sql:nss -h "$TOKEN" -f pin >certificates.log
    for key in rsa2048 p256; do
        grep -q "$key" keys.log
        # NSS marks with "u" a certificate whose key it has found.
        grep -q "^$TOKEN:$key  *u,u,u" certificates.log
        certutil -L -d sql:nss -h "$TOKEN" -f pin -n "$TOKEN:$key" -r |
            openssl x509 -inform der | cmp - "$FIXTURES/$key.crt"
    done
}

case_certutil_makes_a_key_and_stores_its_certificate() { # bookworm trixie control
    database
    uses_key certutil -R -d sql:nss -h "$TOKEN" -f pin -z "$DATA" -k ec -q nistp256 -s CN=made -o made.csr
    openssl req -verify -inform der -in made.csr -CA "$CA" -CAkey "$FIXTURES/ca.key" \
        -addext basicConstraints=CA:FALSE -out made.crt
    certutil -A -d sql:nss -h "$TOKEN" -f pin -n made -t ,, -i made.crt
    certutil -L -d sql:nss -h "$TOKEN" -f pin >certificates.log
    grep -q "^$TOKEN:made  *u,u,u" certificates.log
}

case_client_certificate() { # bookworm trixie control
    local key version
    keep "${TLS_KEYS[@]}"
    database
    certutil -A -d sql:nss -n ca -t C,, -i "$CA"
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            uses_key fetch -V "tls$version:tls$version" -n "$TOKEN:$key"
            page_shows "$version" "$key"
        done
    done
}

case_chain() { # bookworm trixie
    keep_with_chain "${TLS_KEYS[@]}"
    database
    certutil -A -d sql:nss -n ca -t C,, -i "$CA"
    demanding_server -Verify 2
    uses_key fetch -V tls1.3: -n teasel:p256
    page_shows 1.3 p256
}

# Its status varies with how the server closes the connection.
fetch() {
    printf 'GET / HTTP/1.0\r\n\r\n' >request
    tstclnt -d sql:nss -w "$PIN" -h 127.0.0.1 -p "$PORT" -A request "$@" &>page.log || true
}
