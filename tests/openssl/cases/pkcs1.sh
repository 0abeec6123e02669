# shellcheck shell=bash
# RSA decryption with PKCS#1 v1.5 padding, which must end as it does with a software key.

# Encrypts the block 0, TYPE, filler, 0, "text". Only type 2 is right.
sealed_with_type() {
    { printf '\0%b' "\\$1" && printf 'x%.0s' {1..249} && printf '\0text'; } >block
    native openssl pkeyutl -encrypt -pubin -inkey "$FIXTURES/rsa2048.pub" \
        -pkeyopt rsa_padding_mode:none -in block -out sealed
}

# outcome COMMAND...: prints the command's result and status.
outcome() {
    "$@" 2>>errors.log || echo "status $?"
}

# ends_as_in_software OPTION...: a stored key and an offloaded one decrypt as OpenSSL itself does.
ends_as_in_software() {
    local decrypt=(openssl pkeyutl -decrypt -in sealed) key=$FIXTURES/rsa2048.key
    outcome "${decrypt[@]}" -inkey "$key" "$@" >expected
    in_tee PRIVATE_CALLS outcome "${decrypt[@]}" "${KEYFORM[@]}" -inkey teasel:rsa2048 "$@" >stored
    in_tee PRIVATE_CALLS outcome "${decrypt[@]}" "${OFFLOAD[@]}" -inkey "$key" "$@" >offloaded
    cmp stored expected
    cmp offloaded expected
}

case_bad_padding() { # 3.5 +rsa2048
    sealed_with_type 2
    ends_as_in_software
    [[ $(<stored) == text ]]
    sealed_with_type 1
    ends_as_in_software
    case $(openssl version) in
    'OpenSSL 1.'* | 'OpenSSL 3.0.'*) ;;
    *) ends_as_in_software -pkeyopt rsa_pkcs1_implicit_rejection:0 ;;
    esac
    [[ $(<stored) == 'status 1' ]]
}

case_each_padding_has_its_own_use() {
    local use padding key
    echo text >text
    for use in decrypt:oaep decrypt-pkcs1:pkcs1; do
        manage key import "${use%:*}-$$" "$FIXTURES/rsa2048.key" --uses "${use%:*}"
        key=("${KEYFORM[@]}" -inkey "teasel:${use%:*}-$$")
        for padding in oaep pkcs1; do
            openssl pkeyutl -encrypt -inkey "$FIXTURES/rsa2048.key" -pkeyopt "rsa_padding_mode:$padding" \
                -in text -out sealed
            set -- openssl pkeyutl -decrypt "${key[@]}" -pkeyopt "rsa_padding_mode:$padding" -in sealed
            if [[ $padding == "${use#*:}" ]]; then
                "$@" | cmp - text
            else
                fails_with uses "$@"
            fi
        done
        fails_with uses openssl pkeyutl -decrypt "${key[@]}" -pkeyopt rsa_padding_mode:none -in sealed
        fails_with uses openssl pkeyutl -sign "${key[@]}" -in text
    done
}
