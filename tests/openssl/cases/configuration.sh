# shellcheck shell=bash
# Mistakes in a configuration, and what the shipped ones keep of the system's.

# with_line LINE: the shipped configuration, with the line first in Teasel's section.
with_line() {
    sed "/^\[teasel_$FRONTEND\]/a $1" "$CONFIGS/$FRONTEND.cnf" >changed.cnf
    export OPENSSL_CONF=$PWD/changed.cnf
}

sign() {
    openssl dgst -sha256 -sign p256.pem -out signature "$DATA"
}

case_a_mistake_fails_the_tee_s_work_by_name() { # 3.5 +p256
    local line
    key_files p256
    with_line 'TRANSFER = copy'
    in_tee COPY_CALLS sign
    for line in 'TRANSFR = copy' 'transfer = copy' 'COLOUR = red' 'TRANSFER = pigeon'; do
        with_line "$line"
        not_in_tee CALLS fails_with "bad setting.*${line%% *}" sign
    done
    configure "$FRONTEND"
    TEASEL_TRANSFR=copy not_in_tee CALLS fails_with TEASEL_TRANSFR sign
    TEASEL_PASSWORD=mine in_tee PRIVATE_CALLS sign
}

case_a_mistake_does_not_move_work_to_software() {
    with_line 'TRANSFR = copy'
    printf '%s\n' '[teasel_algorithms]' 'default_properties = ?provider=teasel' >>changed.cnf
    TEASEL_LOCAL=none fails_with TRANSFR openssl dgst -sha256 "$DATA"
}

case_a_mistake_in_a_file_that_the_program_names() { # 3.5 +p256
    key_files p256
    with_line 'TRANSFR = copy'
    fails_with TRANSFR native openssl req -config changed.cnf -new -subj /CN=x -key p256.pem
}

case_the_provider_keeps_the_system_s_policy() { # provider 3.5
    local modules
    sed "s|/etc/ssl/openssl.cnf|$PWD/system.cnf|" "$CONFIGS/provider.cnf" >provider.cnf
    export OPENSSL_CONF=$PWD/provider.cnf
    for modules in default_conf openssl_init; do
        printf '%s\n' "openssl_conf = $modules" '[policies]' 'system_default = policy' '[policy]' \
            'CipherString = AES128-SHA' "[$modules]" 'ssl_conf = policies' >system.cnf
        [[ $(openssl ciphers -s -tls1_2) == AES128-SHA ]]
    done
    openssl mac -digest sha256 -macopt key:k -in "$DATA" HMAC
    printf '%s\n' 'alg_section = algorithms' '[algorithms]' 'default_properties = fips=yes' >>system.cnf
    fails_with . openssl mac -digest sha256 -macopt key:k -in "$DATA" HMAC
}
