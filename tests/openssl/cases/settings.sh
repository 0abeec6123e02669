# shellcheck shell=bash
# The ways to load and set up a front end. ENGINE_by_id and OSSL_PROVIDER_load are in every EVP case.

hash() {
    openssl dgst "$@" -sha256 -binary -out ours "$DATA"
    native openssl dgst -sha256 -binary "$DATA" | cmp - ours
}

# Writes a configuration of a user's own, with these lines in Teasel's section.
own_config() {
    export OPENSSL_CONF=$PWD/own.cnf
    if [[ $FRONTEND == engine ]]; then
        printf '%s\n' 'openssl_conf = init' '[init]' 'engines = engines' '[engines]' \
            'teasel = teasel' '[teasel]' "$@" 'default_algorithms = ALL'
    else
        printf '%s\n' 'openssl_conf = init' '[init]' 'providers = providers' 'alg_section = algorithms' \
            '[algorithms]' 'default_properties = ?provider=teasel' '[providers]' 'default = builtin' \
            'teasel = teasel' '[builtin]' 'activate = 1' '[teasel]' "$@" 'activate = 1'
    fi >own.cnf
}

case_installed_but_no_default() {
    not_in_tee CALLS hash
}

case_the_shipped_configuration() { # 3.5
    configure "$FRONTEND"
    not_in_tee CALLS hash
    # The system's [req] section is still there.
    openssl req -new -batch -key "$FIXTURES/peer.key" -noout -subject | grep -q Widgits
    configure "$FRONTEND" offloaded
    in_tee DIGEST_BYTES hash
    in_tee RANDOM_CALLS openssl rand -out random 16
}

case_variables_outrank_configuration() {
    own_config 'TRANSFER = copy'
    not_in_tee SHARED_CALLS in_tee COPY_CALLS hash
    TEASEL_TRANSFER=shared not_in_tee COPY_CALLS in_tee SHARED_CALLS hash
}

case_library_by_configuration() {
    own_config "LIBRARY = $TEASEL_LIBRARY"
    unset TEASEL_LIBRARY
    in_tee DIGEST_BYTES hash
}

case_classes_stay_local() {
    local sign=(openssl dgst "${OFFLOAD[@]}" -sha256 -out signature -sign)
    TEASEL_LOCAL=digest,rsa not_in_tee KEYS_CALLS not_in_tee DIGEST_BYTES \
        "${sign[@]}" "$FIXTURES/rsa1024.key" -binary /dev/null
    TEASEL_LOCAL=digest,rsa in_tee PRIVATE_CALLS "${sign[@]}" "$FIXTURES/p256.key" /dev/null
    TEASEL_LOCAL=ec not_in_tee KEYS_CALLS in_tee DIGEST_BYTES hash "${OFFLOAD[@]}"
    TEASEL_LOCAL=all not_in_tee CALLS openssl enc "${OFFLOAD[@]}" -aes-128-cbc -pbkdf2 -iter 1 \
        -pass pass:secret -in "$DATA" -out sealed
}

# Without the witness, as users run it: the front end finds libteec, and its own log is the proof.
case_the_default_library() { # board quick
    unset TEASEL_LIBRARY
    TEASEL_CALL_LOG=$PWD/calls.log hash "${OFFLOAD[@]}"
    grep -q 'class=digest op=digest calls=[1-9]' calls.log
}

case_links_its_own_libcrypto() { # board
    local module=$ENGINE_MODULE soname=libcrypto.so.1.1
    [[ $FRONTEND == engine ]] || module=$PROVIDER_MODULE soname=libcrypto.so.3
    ldd "$module" >libraries.log
    [[ $(awk '/libcrypto|libssl/ { print $1 }' libraries.log) == "$soname" ]]
}
