# shellcheck shell=bash

case_acme() { # provider
    mkdir -p /var/www/html
    busybox httpd -p 127.0.0.1:80 -h /var/www/html
    echo '{"pebble": {"listenAddress": "127.0.0.1:443", "httpPort": 80, "tlsPort": 5001,
        "certificate": "peer.crt", "privateKey": "peer.key"}}' >pebble.json
    # By default pebble pauses and refuses nonces at random.
    PEBBLE_VA_NOSLEEP=1 PEBBLE_WFE_NONCEREJECT=0 peer pebble -config pebble.json
    await listens tcp 443
    export SSL_CERT_FILE=$PWD/ca.crt

    in_tee PRIVATE_CALLS section certificates ACME
    peer_says 'set VALID by completed challenge'
    certifies gateway.crt gateway
    [[ $(native openssl x509 -in gateway.crt -noout -issuer) == *Pebble* ]]

    manage key create account --type rsa2048
    key_files account
    fails_with 'Parsing account key.*NoneType' acme-tiny --directory-url https://server.example/dir \
        --account-key account.pem --csr gateway.csr --acme-dir .
}

# cmp_server CERTIFICATE OPTION...: OpenSSL's mock server, which answers with that certificate.
cmp_server() {
    peer openssl cmp -port 8080 -max_msgs 2 -rsp_cert "$@"
    await listens tcp 8080
}

case_cmp() { # provider
    mv gateway.crt first.crt
    echo trial-secret >cmp.secret
    cmp_server first.crt -srv_ref authority -srv_secret file:cmp.secret
    in_tee PRIVATE_CALLS section certificates CMP
    wait "$PEER"
    cmp gateway.crt first.crt

    local serial
    serial=$(native openssl x509 -in first.crt -noout -serial)
    # In 3.0 the mock server renews only a certificate that has the serial number of its answer.
    native openssl x509 -req -in gateway.csr -CA ca.crt -CAkey ca.key -days 60 \
        -set_serial "0x${serial#*=}" -out second.crt
    cmp_server second.crt -srv_cert peer.crt -srv_key peer.key -srv_trusted ca.crt
    in_tee PRIVATE_CALLS section certificates 'Renewing with CMP'
    wait "$PEER"
    cmp gateway.crt second.crt
}
