# shellcheck shell=bash
# What the teasel command tells a user who cannot use a key. It needs the real device and logins.

# examined STATUS USER KEY WORDS: doctor ends with that status for this user, and says the words.
examined() {
    local status=0
    as "$2" env -u TEASEL_LIBRARY teasel doctor --key "$3" >doctor.txt 2>doctor.log || status=$?
    ((status == $1)) || die "status $status for $2: $(<doctor.txt)"
    grep -q "$4" doctor.txt || die "no '$4' for $2: $(<doctor.txt)"
}

case_doctor_says_why_a_user_cannot_use_a_key() { # engine board
    manage key create of-gateway --type p256 --owner alice --group gateway 2>create.log
    afterwards manage key delete of-gateway --yes
    fails_with '' grep warning create.log
    manage key reference of-gateway --out "$SCRATCH/of-gateway.key"
    chmod 644 "$SCRATCH/of-gateway.key"
    examined 0 bob "$SCRATCH/of-gateway.key" 'key-use .* trial signature is valid'
    examined 1 carol "$SCRATCH/of-gateway.key" 'failed  *key-access .* carol .* neither its owner'
    chmod 600 "$SCRATCH/of-gateway.key"
    examined 1 alice "$SCRATCH/of-gateway.key" 'failed  *key-file .* Permission denied'
}

case_an_owner_who_cannot_open_the_tee_is_pointed_out() { # engine board
    local warning='nobody may not open /dev/tee0'
    env -u TEASEL_LIBRARY teasel key create of-nobody --type p256 --owner nobody 2>create.log
    afterwards manage key delete of-nobody --yes
    grep "warning: .*$warning.*the group tee" create.log
    fails_with '/dev/tee0' setpriv --reuid nobody --regid nogroup --init-groups \
        env -u TEASEL_LIBRARY teasel key public of-nobody
    examined 0 root of-nobody "warning  *key-access .*$warning"
}

case_python_says_that_permission_is_denied() { # board setups +p256
    key_files p256
    chmod 644 p256.pem
    fails_with PermissionError as carol python3 -c 'import ssl, sys
ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(*sys.argv[1:])' "$FIXTURES/p256.crt" p256.pem
}
