# shellcheck shell=bash
# Teasel beside default properties that ask for FIPS.

# shellcheck source=tests/openssl/lib/version1.sh
source "$SUITE/lib/version1.sh"

with_properties() {
    printf '%s\n' ".include $CONFIGS/provider.cnf" '[teasel_algorithms]' "$@" >properties.cnf
    export OPENSSL_CONF=$PWD/properties.cnf
}

# Prints what doctor finds about the configuration. Other checks may fail on the software backend.
diagnosis() {
    { manage doctor || true; } | grep -A 1 -F "$OPENSSL_CONF"
}

# signs KEY [OPTION...]
signs() {
    in_tee PRIVATE_CALLS openssl dgst "${@:2}" -sha256 -sign "$1" -out signature "$DATA"
    native openssl dgst -sha256 -verify "$FIXTURES/p256.pub" -signature signature "$DATA"
}

case_a_demand_is_named_as_the_cause() { # provider 3.5 +p256
    local line key
    key_files p256
    for line in 'default_properties = fips=yes' 'fips_mode = yes'; do
        with_properties "$line"
        for key in teasel:p256 p256.pem; do
            fails_with 'fips=yes.*not FIPS-validated' openssl pkeyutl -sign -inkey "$key" -in /dev/null
        done
        diagnosis | grep 'fips=yes excludes Teasel, which is not FIPS-validated'
    done
    evp objects.read_a_key_file_under_fips
    # A program may lift the demand for itself.
    head -c 32 "$DATA" >digest
    in_tee PRIVATE_CALLS openssl pkeyutl -propquery -fips -sign -inkey teasel:p256 -in digest -out signature
    with_properties 'default_properties = provider=default'
    diagnosis | grep 'provider=default excludes Teasel, so'
}

case_a_preference_works() { # provider 3.5 +p256
    local key
    key_files p256
    version_1_files p256
    with_properties 'default_properties = ?fips=yes'
    for key in teasel:p256 p256.{pem,engine}; do
        signs "$key"
    done
    [[ $(diagnosis) != *excludes* ]]
}

case_the_manual_s_set_up_with_the_fips_module() { # provider host only-3.5 +p256 +rsa2048
    local version
    key_files p256
    mkdir modules
    ln -s "$OPENSSL_MODULES/teasel.so" "$FIPS_MODULE" modules
    export OPENSSL_MODULES=$PWD/modules
    native openssl fipsinstall -quiet -module modules/fips.so -out fipsmodule.cnf
    sed -n '/^## Beside the FIPS module/,/^## /p' "$SUITE/guides/provider.md" |
        sed -e '1,/^```ini/d' -e '/^```/,$d' -e "s|/etc/ssl/fipsmodule|$PWD/fipsmodule|" >fips.cnf
    export OPENSSL_CONF=$PWD/fips.cnf

    signs teasel:p256
    signs p256.pem
    s_server openssl s_server -key teasel:rsa2048 -cert "$FIXTURES/rsa2048.crt"
    for version in "${TLS_VERSIONS[@]}"; do
        handshake s_client "$version" native openssl s_client
    done
    not_in_tee CALLS openssl dgst -sha256 -sign "$FIXTURES/p256.key" -out signature "$DATA"
    fails_with unsupported openssl dgst -md5 "$DATA"
    fails_with . openssl genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:1024
    [[ $(diagnosis) != *excludes* ]]
}
