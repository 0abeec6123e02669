# shellcheck shell=bash

make_content() {
    mkdir content
    head -c 65536 /dev/urandom >content/root.img
    printf '%s\n' '[update]' compatible=gateway '[bundle]' "format=$1" \
        '[image.rootfs]' filename=root.img >content/manifest.raucm
}

case_signing() {
    make_content verity
    in_tee PRIVATE_CALLS section rauc 'Signing a bundle'
    native rauc extract --keyring=ca.crt update.raucb extracted
    cmp content/root.img extracted/root.img
}

case_decrypting() { # provider
    make_content crypt
    native openssl x509 -req -in peer.csr -CA ca.crt -CAkey ca.key -out builder.crt
    native rauc bundle --cert=builder.crt --key=peer.key content update.raucb
    in_tee PRIVATE_CALLS section rauc 'Encrypted bundles' >output.log
    grep -q "$(sha256sum <content/root.img | cut -d' ' -f1)" output.log
    fails_with 'parse key file' native rauc --conf=system.conf info encrypted.raucb

    local -A use=([p256]=derive [rsa2048]=decrypt-pkcs1)
    replace_key "sign,${use[$KEY_TYPE]}"
    in_tee PRIVATE_CALLS section rauc 'Encrypted bundles' >output.log
    replace_key sign
    native rauc encrypt --keyring=ca.crt --to=gateway.crt update.raucb encrypted.raucb
    fails_with decrypt rauc --conf=system.conf info encrypted.raucb
}

# replace_key USES: starts again, with a key that has only those uses.
replace_key() {
    rm encrypted.raucb
    manage key delete gateway --yes
    manage key create gateway --type "$KEY_TYPE" --uses "$1"
    manage key reference gateway >gateway.key
    manage key csr gateway | native openssl x509 -req -CA ca.crt -CAkey ca.key -out gateway.crt
}
