# shellcheck shell=bash
# Key files that stand for stored keys.

# shellcheck source=tests/openssl/lib/version1.sh
source "$SUITE/lib/version1.sh"

PASSWORD=(-passin pass:secret)

# acts_as NAME FILE: the file does the stored key's work, in the TEE.
acts_as() {
    local form=PEM
    [[ $2 != *.der ]] || form=DER
    if [[ $1 == x25519 ]]; then
        native openssl genpkey -algorithm X25519 -out other.key
        native openssl pkey -in other.key -pubout -out other.pub
        in_tee PRIVATE_CALLS openssl pkeyutl -derive -inkey "$2" -keyform $form "${PASSWORD[@]}" \
            -peerkey other.pub -out ours
        native openssl pkeyutl -derive -inkey "$FIXTURES/$1.key" -peerkey other.pub | cmp - ours
    else
        in_tee PRIVATE_CALLS openssl req -new -subj /CN=file -key "$2" -keyform $form "${PASSWORD[@]}" \
            -out request
        native openssl req -verify -in request -noout -pubkey -out request.pub 2>verdict.log >&2
        grep -q 'verify OK' verdict.log
        cmp request.pub "$FIXTURES/$1.pub"
    fi
}

loads_only_with_teasel() {
    local form=PEM
    [[ $1 != *.der ]] || form=DER
    fails_with 'load|read' native openssl pkey -in "$1" -inform $form "${PASSWORD[@]}" -noout
}

case_every_type() { # 3.5 setups +rsa2048 +p256 +p384 +ed25519 +x25519
    local name
    for name in rsa2048 p256 p384 ed25519 x25519; do
        key_files "$name"
        acts_as "$name" "$name.pem"
        loads_only_with_teasel "$name.pem"
    done
}

case_saved_again() { # 3.5 +rsa2048 +p256 +ed25519
    local name file
    configure "$FRONTEND"
    for name in rsa2048 p256 ed25519; do
        key_files "$name"
        openssl pkey -in "$name.pem" | cmp - "$name.pem"
        openssl pkcs8 -topk8 -in "$name.pem" -nocrypt -outform der -out pkcs8.der
        openssl pkcs8 -topk8 -in "$name.pem" -iter 1 -passout pass:secret -out encrypted.pem
        openssl pkcs12 -export -nocerts -inkey "$name.pem" -noiter -passout pass:secret -out bundle.p12
        openssl pkcs12 -in bundle.p12 "${PASSWORD[@]}" -nodes -out unbundled.pem
        for file in pkcs8.der encrypted.pem unbundled.pem; do
            acts_as "$name" "$file"
            loads_only_with_teasel "$file"
        done
    done
}

# OpenSSL 1.1.1 writes these by another function than PKCS#8.
case_saved_in_the_traditional_form() { # 3.5 +rsa2048 +p256
    local name file
    local save=(env "OPENSSL_CONF=$CONFIGS/engine.cnf" "$OPENSSL_1_1" pkey)
    configure "$FRONTEND"
    for name in rsa2048 p256; do
        key_files "$name"
        "${save[@]}" -in "$name.pem" -outform der -out traditional.der
        "${save[@]}" -in "$name.pem" -traditional -out traditional.pem
        "${save[@]}" -in "$name.pem" -traditional -aes128 -passout pass:secret -out locked.pem
        for file in traditional.der traditional.pem locked.pem; do
            acts_as "$name" "$file"
            loads_only_with_teasel "$file"
        done
    done
}

# Each of these commands fails, or writes a file that works. 1.1.1's rsa has a form of its own.
case_saved_by_rsa_and_ec() { # 3.5 +rsa2048 +p256
    local form file
    local save=(env "OPENSSL_CONF=$CONFIGS/engine.cnf" "$OPENSSL_1_1" rsa)
    configure "$FRONTEND"
    key_files rsa2048 p256
    "${save[@]}" -in rsa2048.pem -out numbers.pem
    "${save[@]}" -in rsa2048.pem -outform der -out numbers.der
    "${save[@]}" -in rsa2048.pem -aes128 -passout pass:secret -out locked.pem
    "${save[@]}" -engine teasel -inform engine -in teasel:rsa2048 | cmp - numbers.pem
    for file in numbers.pem numbers.der locked.pem; do
        acts_as rsa2048 "$file"
        loads_only_with_teasel "$file"
    done
    openssl pkey -in numbers.pem | cmp - rsa2048.pem
    openssl pkey -in numbers.pem -text -noout >text
    grep -q Modulus text
    fails_with '^$' grep prime text

    for form in pem der; do
        fails_with . openssl ec -in p256.pem -outform $form
        [[ ! -s failure.out ]]
        if [[ $FRONTEND == provider ]]; then
            openssl rsa -in rsa2048.pem -outform $form -out saved.$form
            acts_as rsa2048 saved.$form
            fails_with . openssl rsa -in rsa2048.pem -outform $form -traditional
            [[ ! -s failure.out ]]
            fails_with 'never leaves the TEE' openssl rsa -in teasel:rsa2048 -outform $form
        fi
    done
}

case_a_key_opened_by_name_is_not_saved() { # engine +rsa2048 +p256 +ed25519
    local name form
    for name in rsa2048 p256 ed25519; do
        for form in pem der; do
            fails_with 'never leaves the TEE' \
                openssl pkey -engine teasel -inform engine -in "teasel:$name" -outform $form
        done
    done
}

case_version_1_opens_and_is_never_written() { # 3.5 setups +rsa2048 +p256
    local name file
    for name in rsa2048 p256; do
        key_files "$name"
        version_1_files "$name"
        for file in "$name.engine" "$name.provider"; do
            [[ $FRONTEND == provider || $file == *.engine ]] || continue
            acts_as "$name" "$file"
            openssl pkey -in "$file" | cmp - "$name.pem"
        done
    done
    fails_with . openssl ec -in p256.engine
    [[ ! -s failure.out ]]
    openssl rsa -in rsa2048.engine -out numbers.pem
    acts_as rsa2048 numbers.pem
    loads_only_with_teasel numbers.pem
}

# OpenSSL itself would ask for raw RSA, which this key refuses.
case_a_file_keeps_to_the_key_s_uses() {
    local name=rsa-oaep-only-$$ file oaep=(-pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha256)
    manage key import "$name" "$FIXTURES/rsa2048.key" --uses decrypt
    key_files "$name"
    version_1_files "$name"
    configure "$FRONTEND"
    echo text | openssl pkeyutl -encrypt -inkey "$FIXTURES/rsa2048.key" "${oaep[@]}" -out sealed
    for file in "$name".{pem,engine}; do
        [[ $(openssl pkeyutl -decrypt -inkey "$file" "${oaep[@]}" -in sealed) == text ]]
    done
}

case_newer_and_damaged_files_fail() { # 3.5 +p256
    local whole change
    configure "$FRONTEND"
    key_files p256
    sed 3d p256.pem >short.pem
    fails_with . openssl pkey -in short.pem -pubout
    whole=$(sed /-----/d p256.pem | base64 -d | hex_of)
    # The version, and then the last byte of the public half.
    for change in "${whole/6b6579020102/6b6579020103}" "${whole%??}$(printf %02x $((0x${whole: -2} ^ 1)))"; do
        basenc --decode --base16 <<<"${change^^}" | base64 -w 64 >body
        sed -e '1r body' -e '/-----/!d' p256.pem >changed.pem
        fails_with . openssl dgst -sha256 -sign changed.pem "$DATA"
        cat failure.log >>failures.log
    done
    grep -q 'format version 3' failures.log
    (($(count PRIVATE_CALLS) == 0))
}

case_a_deleted_key_never_signs() { # setups
    local file
    manage key create doomed --type p256
    afterwards manage key delete doomed --yes
    key_files doomed
    version_1_files doomed
    manage key delete doomed --yes
    # The same name, but another key.
    manage key create doomed --type p256
    for file in doomed.{pem,engine}; do
        fails_with 'nothing is stored' openssl dgst -sha256 -sign "$file" "$DATA"
        [[ ! -s failure.out ]]
    done
    (($(count PRIVATE_CALLS) == 0))
}

case_decoded_below_evp() { # engine +rsa2048 +p256
    version_1_files rsa2048 p256
    evp engine_keys.markers_in_other_encodings
}
