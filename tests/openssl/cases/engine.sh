# shellcheck shell=bash
# The engine's own configuration file and loading rules.

# Whether the shipped configuration works, and keeps a TLS policy, on a system with these lines.
on_a_system_with() {
    printf '%s\n' "${@:2}" '[policies]' 'system_default = policy' \
        '[policy]' 'CipherString = AES128-SHA' >system.cnf
    sed "s|/etc/ssl/openssl.cnf|$PWD/system.cnf|" "$CONFIGS/engine.cnf" >engine.cnf
    export OPENSSL_CONF=$PWD/engine.cnf
    TEASEL_LOCAL=none in_tee DIGEST_BYTES openssl dgst -sha256 "$DATA"
    openssl ciphers -s -tls1_2 >ciphers.log 2>errors.log
    [[ ! -s errors.log && $(<ciphers.log) =~ $1 ]]
}

case_the_system_tls_policy_is_kept() { # engine
    on_a_system_with ECDHE
    on_a_system_with '^AES128-SHA$' 'openssl_conf = default_conf' '[default_conf]' 'ssl_conf = policies'
    on_a_system_with '^AES128-SHA$' 'openssl_conf = openssl_init' 'config_diagnostics = 1' \
        '[openssl_init]' 'providers = providers' 'ssl_conf = policies' '[providers]' 'default = default'
}

# It is built beside OpenSSL 3, and must take nothing from that.
case_no_other_openssl_is_loaded() { # engine
    LD_DEBUG=files openssl engine -t teasel 2>loaded.log | grep -q available
    grep -q 'teasel\.so' loaded.log
    fails_with '^$' grep -E 'lib(ssl|crypto)\.so\.3' loaded.log
}

case_openssl_3_is_refused() { # engine board
    openssl engine -t "$ENGINE_MODULE" | grep -q available
    fails_with 'version incompatibility' openssl3 engine -t "$ENGINE_MODULE"
}
