# shellcheck shell=bash
# A program that reaches the token only through the socket of `p11-kit server`.

# contained COMMAND...: runs as alice, with no TEE device, no store and none of Teasel's settings.
contained() {
    # shellcheck disable=SC2016
    unshare --mount sh -ec '
        mount -t tmpfs -o mode=755 tmpfs /dev
        mknod -m 666 /dev/null c 1 3
        for store in store softhsm; do [ ! -d $store ] || mount -t tmpfs tmpfs $store; done
        exec setpriv --reuid alice --regid alice --clear-groups "$@"' sh \
        env -i PATH="$PATH" P11_KIT_SERVER_ADDRESS="unix:path=$HERE/token" GNUTLS_PIN="$PIN" "$@"
}

case_p11_kit_server() { # bookworm trixie board control
    local key server client=$LIBRARIES/pkcs11/p11-kit-client.so
    keep p384
    OWNER=alice keep "${TLS_KEYS[@]}"
    chown -R alice .
    server=$(section pkcs11-programs 'A container with no TEE device' | grep '^p11-kit server')
    as alice sh -c "${server/token=teasel/token=$TOKEN}" >started
    # shellcheck source=/dev/null
    source ./started
    afterwards kill "$P11_KIT_SERVER_PID"
    await test -S token

    fails_with 'libteec|/dev/tee' contained teasel key list
    contained pkcs11-tool --module "$client" --list-objects --type cert >objects.log
    grep -q 'label: *p256' objects.log
    # Root's key is out of reach.
    [[ $TOKEN == softhsm || $(<objects.log) != *p384* ]]
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        uses_key contained gnutls-cli --provider "$client" --x509cafile "$CA" --port "$PORT" 127.0.0.1 \
            --x509keyfile "$URI;object=$key" --x509certfile "$URI;object=$key" \
            <<<$'GET / HTTP/1.0\r\n\r' &>page.log
        page_shows 1.3 "$key"
    done
}
