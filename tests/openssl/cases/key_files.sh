# shellcheck shell=bash
# Key files that refer to stored keys.

sign_with() {
    in_tee PRIVATE_CALLS openssl dgst -sha256 -sign "$1.pem" -out signature "$DATA"
    native openssl dgst -sha256 -verify "$FIXTURES/$1.pub" -signature signature "$DATA"
}

case_sign() { # 3.5 setups +rsa2048 +p256
    key_files rsa2048 p256
    sign_with rsa2048
    sign_with p256
}

case_made_for_the_engine() { # provider 3.5 setups +rsa2048 +p256
    FRONTEND=engine key_files rsa2048 p256
    sign_with rsa2048
    sign_with p256
}

case_useless_without_teasel() { # +rsa2048 +p256
    local name
    key_files rsa2048 p256
    for name in rsa2048 p256; do
        if openssl dgst -sha256 -sign "$name.pem" -out signature "$DATA"; then
            [[ $FRONTEND == engine ]] || die "a provider key file loaded without the provider"
            fails_with '' openssl dgst -sha256 -verify "$FIXTURES/$name.pub" -signature signature "$DATA"
        fi
    done
}

# A program without Teasel takes the marker in a reference file for the key.
case_markers_cannot_be_guessed() { # engine +p256
    local copy
    for copy in first second; do
        key_files p256
        openssl pkeyutl -derive -inkey p256.pem -peerkey "$FIXTURES/peer.pub" -out "$copy"
    done
    fails_with '' cmp first second
}

case_a_deleted_key_never_signs() { # setups
    local file
    manage key create doomed --type p256
    afterwards manage key delete doomed --yes
    manage key reference doomed --format engine >engine.pem
    key_files doomed
    manage key delete doomed --yes
    # The same name, but another key.
    manage key create doomed --type p256
    for file in engine.pem doomed.pem; do
        fails_with 'teasel' openssl dgst -sha256 -sign "$file" "$DATA"
        [[ ! -s failure.out ]]
    done
    (($(count PRIVATE_CALLS) == 0))
}
