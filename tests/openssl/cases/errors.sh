# shellcheck shell=bash
# Each failure makes the command fail, in words that name the cause and the remedy.

DIGEST_TA=/usr/lib/optee_armtz/7ea5e101-3c52-4f0b-9a6d-51c8e0b47d23.ta

# hashing_fails PATTERN [PREFIX...]
hashing_fails() {
    fails_with "$1" "${@:2}" openssl dgst "${OFFLOAD[@]}" -sha256 "$DATA"
    [[ ! -s failure.out ]] || die "a digest was printed"
}

case_no_device() { # board quick +p256
    hide /dev/tee0
    hashing_fails 'sandbox hides /dev/tee0'
    # A kernel without the driver does not list the device either.
    mount -t tmpfs none /sys/class/tee
    afterwards umount /sys/class/tee
    hashing_fails '/dev/tee0.*CONFIG_OPTEE'
    fails_with /dev/tee0 openssl enc "${OFFLOAD[@]}" -aes-128-ecb -K 00 -in "$DATA"
    fails_with /dev/tee0 openssl dgst "${KEYFORM[@]}" -sign teasel:p256 "$DATA"
    fails_with /dev/tee0 openssl dgst "${OFFLOAD[@]}" -sign "$FIXTURES/rsa1024.key" -md5 "$DATA"
}

case_no_permission() { # board
    hashing_fails '/dev/tee0.*group' as www-data
}

case_no_supplicant() { # board
    supplicant stop
    afterwards supplicant start
    hashing_fails 'tee-supplicant.*start'
}

case_ta_missing() { # board
    hide "$DIGEST_TA"
    hashing_fails 'digest TA.*optee_armtz'
}

case_version_mismatch() {
    printf '\1' | dd of="$WITNESS_TALLY" bs=4 seek=$((${#TALLY_WORDS[@]} - 1)) conv=notrunc status=none
    hashing_fails 'version.*install'
}

case_bad_settings() {
    hashing_fails 'TRANSFER.*shared' env TEASEL_TRANSFER=pigeon
    hashing_fails 'LOCAL.*cipher' env TEASEL_LOCAL=digests
    hashing_fails 'LOCAL_BELOW.*65536' env TEASEL_LOCAL_BELOW=65537
    hashing_fails '/nowhere/libteec.so' env TEASEL_LIBRARY=/nowhere/libteec.so
}

case_missing_key() { # 3.5
    fails_with never-made openssl dgst "${KEYFORM[@]}" -sha256 -sign teasel:never-made "$DATA"
    [[ ! -s failure.out ]]
}

case_another_users_key() { # board
    local name=alices-$FRONTEND
    local sign=(openssl dgst "${KEYFORM[@]}" -sha256 -sign "teasel:$name" "$DATA")
    manage key create "$name" --type p256 --owner alice --group gateway
    in_tee PRIVATE_CALLS as alice "${sign[@]}" >signature
    in_tee PRIVATE_CALLS as bob "${sign[@]}" >signature
    not_in_tee PRIVATE_CALLS fails_with "$name" as carol "${sign[@]}"
}
