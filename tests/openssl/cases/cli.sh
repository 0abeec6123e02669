# shellcheck shell=bash
# The teasel command, where it needs real firmware, other users or one release of OpenSSL.
# Cases that involve neither front end are tagged "engine" so that they run once.

# shellcheck source=tests/openssl/lib/guide.sh
source "$SUITE/lib/guide.sh"

# Runs the command as a user would, with no witness.
plainly() {
    env -u TEASEL_LIBRARY "$@"
}

# examine STATUS [COMMAND...]: runs doctor, under that command if any, and expects that exit status.
examine() {
    local status=0
    plainly "${@:2}" teasel doctor --json >doctor.json 2>doctor.log || status=$?
    ((status == $1)) || die "status $status from doctor: $(<doctor.json)"
}

# found CHECK STATUS TEXT: doctor's last report has that finding.
found() {
    jq -e --arg check "$1" --arg status "$2" --arg text "$3" \
        'any(.checks[]; .check == $check and .status == $status and (tostring | contains($text)))' \
        doctor.json >/dev/null || die "no $2 $1 with '$3': $(jq -c '.checks[]' doctor.json)"
}

case_doctor_passes_and_changes_nothing() { # engine board quick +p256
    # OP-TEE stores the version of each TA that it loads for the first time.
    examine 0
    find /data/tee/ -type f -exec cksum {} + >before
    examine 0
    find /data/tee/ -type f -exec cksum {} + | cmp - before
    found permissions ok /dev/tee0
    found shared-memory ok registered
    found storage-keys ok 'readable: '
    found self-test ok ECDSA
    found openssl-engine ok 'OpenSSL 1.1.1 loads it'
    found openssl-provider ok 'OpenSSL 3 loads it'
    found ta-signing-key warning 'public development key, so anyone'
}

case_doctor_finds_no_permission() { # engine board
    examine 1 setpriv --reuid nobody --regid nogroup --clear-groups
    found permissions failed 'add this user to the group tee'
    found self-test skipped ''
}

case_doctor_finds_no_device_or_library() { # engine board
    local library
    hide /dev/tee0
    for library in /usr/lib/*-linux-*/libteec.so.?; do
        hide "$library"
    done
    examine 1
    found device failed CONFIG_OPTEE
    found library failed libteec
}

case_doctor_finds_no_supplicant() { # engine board
    supplicant stop
    afterwards supplicant start
    examine 1
    found supplicant failed 'start tee-supplicant'
}

case_doctor_stops_at_another_supplicant() { # engine board
    supplicant stop
    afterwards supplicant start
    # To a client, any other is a process of that name that does not lock the device.
    cp /usr/bin/sleep tee-supplicant
    ./tee-supplicant 600 &
    local other=$! status=0
    (examine 1) || status=$?
    kill "$other"
    wait "$other" || true
    ((status == 0))
    found supplicant failed "not Teasel's"
    found storage-keys skipped ''
}

case_doctor_finds_missing_and_changed_tas() { # engine board
    local ta
    # Bytes 52 onwards are the signature. The keys and vault TAs may be loaded already.
    for ta in /lib/optee_armtz/7ea5e10?-*.ta; do
        hide "$ta"
        cp "$ta.hidden" "$ta"
        printf another | dd of="$ta" bs=1 seek=100 conv=notrunc status=none
    done
    examine 1
    found ta-cipher failed "signed with the firmware's TA key"
    found ta-signing-key ok 'not OP-TEE'
    rm /lib/optee_armtz/7ea5e101-*.ta
    examine 1
    found ta-digest failed 'install 7ea5e101'
}

case_doctor_finds_a_missing_or_broken_module() { # board
    local module=${FRONTEND^^}_MODULE
    configure "$FRONTEND"
    examine 0
    found openssl ok 'loads it'
    hide "${!module}"
    examine 1
    found openssl failed 'is not installed'
    echo broken >"${!module}"
    examine 1
    found openssl failed "does not load the $FRONTEND"
}

case_doctor_knows_a_development_image() { # engine board
    examine 0
    found image warning 'development image'
}

# exits STATUS USER ARGUMENT...
exits() {
    local status=0
    as "$2" env -u TEASEL_LIBRARY teasel "${@:3}" >output 2>exit.log || status=$?
    ((status == $1)) || die "status $status, not $1, for $2 from: ${*:3}"
}

case_keys_belong_to_their_owner_and_group() { # engine board
    afterwards manage key delete of-alice --yes
    exits 5 bob key create of-alice --type ed25519 --owner alice
    exits 0 root key create of-alice --type ed25519 --owner alice --group gateway
    exits 0 bob key list
    grep -q '^of-alice .* alice  *gateway' output
    exits 0 bob key csr of-alice
    exits 5 bob key delete of-alice --yes
    exits 0 carol key list
    fails_with '' grep of-alice output
    exits 5 carol key public of-alice
    exits 5 carol attest of-alice --nonce 0011223344556677
    exits 5 alice pin "$FIXTURES/peer.pub" --yes
    exits 0 alice key delete of-alice --yes
}

case_secrets_and_sealed_data_belong_to_their_owner() { # engine board
    exits 0 alice secret put of-alice --group gateway <<<token
    afterwards manage secret delete of-alice
    exits 0 bob secret get of-alice
    [[ $(<output) == token ]]
    exits 5 bob secret put of-alice <<<forged
    exits 5 bob secret delete of-alice
    exits 5 carol secret get of-alice

    exits 0 alice seal --out sealed <"$DATA"
    exits 5 bob unseal <sealed
    [[ ! -s output ]]
    exits 0 alice unseal <sealed
    cmp output "$DATA"
}

case_imports_what_this_openssl_encrypts() {
    local name
    export WORD=sesame
    openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=x -passout env:WORD \
        -keyout by-req -out /dev/null
    openssl rsa -in "$FIXTURES/rsa2048.key" -des3 -passout env:WORD -out by-rsa
    openssl ec -in "$FIXTURES/p256.key" -aes128 -passout env:WORD -out by-ec
    openssl pkcs8 -topk8 -in "$FIXTURES/p256.key" -passout env:WORD -outform DER -out by-pkcs8
    for name in by-{req,rsa,ec,pkcs8}; do
        manage key import "$name" "$name" --password-env WORD
        afterwards manage key delete "$name" --yes
    done
    for name in by-{req,rsa,ec}; do
        manage key public "$name" | cmp - <(openssl pkey -in "$name" -passin env:WORD -pubout)
    done
    manage key public by-pkcs8 | cmp - "$FIXTURES/p256.pub"
}

# This pins the board's store to a sender, so it can run only once in a boot.
case_fleet_guide() { # engine board quick slow
    local purpose
    # The guide is for a real device, and the emulated board's statements admit that it is not one.
    # shellcheck disable=SC2317 # the guide calls it
    teasel() {
        [[ $1 != verify && $1 != wrap ]] || set -- "$@" --allow-development
        command teasel "$@"
    }
    afterwards manage key delete identity --yes
    afterwards manage key delete web --yes
    afterwards manage secret delete apn
    in_tee PRIVATE_CALLS follow fleet >output.log
    grep -q '^software: *false' output.log
    grep -q 'statement.pem: OK' output.log
    grep -q 'Verification: OK' output.log
    for purpose in sslserver sslclient; do
        fails_with '' openssl verify -purpose "$purpose" -CAfile root.pem -untrusted device.pem statement.pem
        grep -q 'certificate purpose' failure.out failure.log
    done
    fails_with 'imported before' manage provision web.wrapped
}
