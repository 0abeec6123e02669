# shellcheck shell=bash
# The openssl command, through the front end and natively.

KEY=603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4
IV=000102030405060708090a0b0c0d0e0f

# OpenSSL 3 applies -propquery to only some of a command's work. Default properties reach all of it.
offload_everything() {
    [[ $FRONTEND == engine ]] || configure provider offloaded
}

case_dgst() { # quick modes
    in_tee DIGEST_BYTES openssl dgst "${OFFLOAD[@]}" -sha256 -binary -out ours "$DATA"
    ((TALLY[DIGEST_BYTES] == $(wc -c <"$DATA")))
    openssl dgst -sha256 -binary "$DATA" | cmp - ours
}

case_dgst_hmac() {
    in_tee DIGEST_BYTES openssl dgst "${OFFLOAD[@]}" -sha384 -hmac secret -binary -out ours "$DATA"
    openssl dgst -sha384 -hmac secret -binary "$DATA" | cmp - ours
}

case_enc() { # quick modes
    local cipher=(-aes-256-cbc -K "$KEY" -iv "$IV")
    in_tee CIPHER_BYTES openssl enc "${OFFLOAD[@]}" "${cipher[@]}" -in "$DATA" -out ours
    openssl enc "${cipher[@]}" -in "$DATA" -out theirs
    cmp ours theirs
    in_tee CIPHER_BYTES openssl enc -d "${OFFLOAD[@]}" "${cipher[@]}" -in theirs -out back
    cmp back "$DATA"
}

case_enc_with_a_password() {
    local cipher=(-aes-128-ctr -pbkdf2 -iter 10 -pass pass:secret)
    offload_everything
    in_tee CIPHER_BYTES,DIGEST_CALLS openssl enc "${OFFLOAD[@]}" "${cipher[@]}" -in "$DATA" -out sealed
    native openssl enc -d "${cipher[@]}" -in sealed | cmp - "$DATA"
}

case_pkeyutl_ordinary_key() { # modes
    local key=(-inkey "$FIXTURES/rsa2048.key") oaep=(-pkeyopt rsa_padding_mode:oaep)
    local pss=(-pkeyopt digest:sha256 -pkeyopt rsa_padding_mode:pss)
    head -c 32 "$DATA" >text
    in_tee PRIVATE_CALLS openssl pkeyutl "${OFFLOAD[@]}" -sign "${key[@]}" "${pss[@]}" -in text -out signature
    openssl pkeyutl -verify "${key[@]}" "${pss[@]}" -in text -sigfile signature
    in_tee KEYS_CALLS openssl pkeyutl "${OFFLOAD[@]}" -encrypt "${key[@]}" "${oaep[@]}" -in text -out sealed
    openssl pkeyutl -decrypt "${key[@]}" "${oaep[@]}" -in sealed | cmp - text
}

case_pkeyutl_stored_keys() { # 3.5 +rsa2048 +p256
    local rsa=(-inkey "$FIXTURES/rsa2048.key")
    printf 'hello world' >text
    openssl pkeyutl -encrypt "${rsa[@]}" -in text -out sealed
    in_tee PRIVATE_CALLS openssl pkeyutl -decrypt "${KEYFORM[@]}" -inkey teasel:rsa2048 -in sealed -out back
    cmp back text

    in_tee PRIVATE_CALLS openssl pkeyutl -derive "${KEYFORM[@]}" -inkey teasel:p256 \
        -peerkey "$FIXTURES/peer.pub" -out ours
    openssl pkeyutl -derive -inkey "$FIXTURES/peer.key" -peerkey "$FIXTURES/p256.pub" | cmp - ours
}

case_rsautl() { # +rsa2048
    local key=(-inkey "$FIXTURES/rsa2048.key")
    printf 'hello world' >text
    offload_everything
    in_tee PRIVATE_CALLS openssl rsautl "${OFFLOAD[@]}" -sign "${key[@]}" -in text -out ours
    native openssl rsautl -sign "${key[@]}" -in text | cmp - ours
    in_tee PRIVATE_CALLS openssl rsautl "${KEYFORM[@]}" -sign -inkey teasel:rsa2048 -in text -out stored
    cmp ours stored
    local recover=(openssl rsautl "${OFFLOAD[@]}" -verify "${key[@]}" -in ours -out back)
    # The provider leaves recovery, which has no secret, to OpenSSL.
    if [[ $FRONTEND == engine ]]; then
        in_tee KEYS_CALLS "${recover[@]}"
    else
        not_in_tee KEYS_CALLS "${recover[@]}"
    fi
    cmp back text
}

# speed counts a failed operation as done, so only the witness shows that any succeeded.
case_speed() {
    local speed=(openssl speed "${OFFLOAD[@]}" -elapsed -seconds 1)
    in_tee DIGEST_BYTES "${speed[@]}" -bytes 1024 -evp sha256
    in_tee CIPHER_BYTES "${speed[@]}" -bytes 1024 -evp aes-256-cbc
    offload_everything
    in_tee PRIVATE_CALLS "${speed[@]}" rsa1024
}

case_req() { # 3.5 +rsa2048 +p256 +ed25519
    local name
    for name in rsa2048 p256 ed25519; do
        in_tee PRIVATE_CALLS openssl req "${KEYFORM[@]}" -new -key "teasel:$name" -subj /CN=gateway -out request
        check_request "$name"
    done
}

check_request() {
    native openssl req -verify -in request -noout -pubkey -out request.pub &>verdict.log
    cmp request.pub "$FIXTURES/$1.pub"
    grep -q 'verify OK' verdict.log
}

case_loaded_twice() { # 3.5 +p256
    configure "$FRONTEND"
    in_tee PRIVATE_CALLS openssl req -config "$OPENSSL_CONF" "${KEYFORM[@]}" -new -key teasel:p256 \
        -subj /CN=gateway -out request
    check_request p256
}

case_generated_keys_sign() { # slow
    local type
    for type in rsa2048 p384; do
        manage key create "fresh-$RELEASE-$type" --type "$type"
        manage key public "fresh-$RELEASE-$type" >key.pub
        in_tee PRIVATE_CALLS openssl dgst "${KEYFORM[@]}" -sha256 -sign "teasel:fresh-$RELEASE-$type" \
            -out signature "$DATA"
        openssl dgst -sha256 -verify key.pub -signature signature "$DATA"
    done
}

case_stored_aes_and_hmac() { # +aes256 +hmac
    local name
    name=$(printf aes256 | hex)
    in_tee KEYS_BYTES openssl enc "${OFFLOAD[@]}" -teasel-aes-cbc -K "$name" -iv "$IV" -in "$DATA" -out sealed
    openssl enc -d -aes-256-cbc -K "$(hex <"$FIXTURES/aes256.bin")" -iv "$IV" -in sealed | cmp - "$DATA"

    in_tee KEYS_BYTES openssl dgst "${KEYFORM[@]}" -sha256 -sign teasel:hmac -binary -out ours "$DATA"
    openssl dgst -sha256 -mac hmac -macopt "hexkey:$(hex <"$FIXTURES/hmac.bin")" -binary "$DATA" | cmp - ours
}

hex() {
    od -An -v -tx1 | tr -d ' \n'
}

case_uses_are_enforced() {
    manage key import "sign-only-$RELEASE" "$FIXTURES/rsa2048.key" --uses sign
    local key=("${KEYFORM[@]}" -inkey "teasel:sign-only-$RELEASE") padding
    head -c 32 "$DATA" >text
    in_tee PRIVATE_CALLS openssl pkeyutl -sign "${key[@]}" -pkeyopt digest:sha256 \
        -pkeyopt rsa_padding_mode:pss -in text -out signature
    openssl pkeyutl -encrypt -inkey "$FIXTURES/rsa2048.key" -in text -out sealed
    for padding in pkcs1 none; do
        fails_with 'uses' openssl pkeyutl -decrypt "${key[@]}" -pkeyopt "rsa_padding_mode:$padding" -in sealed
    done
    # A raw signature is the same arithmetic as a decryption.
    fails_with . openssl rsautl -sign -raw "${key[@]}" -in sealed
    (($(count PRIVATE_CALLS) == 1))
}
