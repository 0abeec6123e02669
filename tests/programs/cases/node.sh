# shellcheck shell=bash

case_tls() { # provider
    peer openssl s_server -key peer.key -cert peer.crt -CAfile ca.crt -Verify 1 \
        -verify_return_error -accept 127.0.0.1:4433 -www
    await listens tcp 4433
    in_tee PRIVATE_CALLS follow node >output.log
    grep -q 'Subject: CN=localhost' output.log
    fails_with 'unsupported' node client.js
}
