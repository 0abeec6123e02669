# shellcheck shell=bash
# Stored ML-DSA and ML-KEM keys. The same seed in native OpenSSL 3.5 is the control.

if [[ $PLACE == board ]]; then
    SIGNATURE_SETS=(65) KEM_SETS=(768)
else
    SIGNATURE_SETS=(44 65 87) KEM_SETS=(768 1024)
fi

# seeded ALGORITHM BYTES: writes soft.key and soft.pub, and imports that key as NAME.
seeded() {
    local seed
    seed=$(sha512sum <<<"$SUITE_SEED $1")
    NAME=${1,,}-$$
    native openssl genpkey -algorithm "$1" -pkeyopt "hexseed:${seed:0:$2*2}" -out soft.key -outpubkey soft.pub
    manage key import "$NAME" soft.key
    afterwards manage key delete "$NAME" --yes
}

# created TYPE: generates a key as NAME.
created() {
    NAME=$1-$$
    manage key create "$NAME" --type "$1"
    afterwards manage key delete "$NAME" --yes
}

# verifies FILE [OPTION...]
verifies() {
    native openssl pkeyutl -verify -pubin -inkey soft.pub -in "$1" -sigfile signature "${@:2}"
}

case_pkeyutl_signs() { # provider 3.5 only-3.5 setups
    local set sign
    head -c 100 "$DATA" >short
    for set in "${SIGNATURE_SETS[@]}"; do
        seeded "ML-DSA-$set" 32
        sign=(in_tee PRIVATE_CALLS openssl pkeyutl -sign -inkey "teasel:$NAME" -out signature)
        openssl pkey -in "teasel:$NAME" -pubout | cmp - soft.pub
        "${sign[@]}" -in "$DATA" -pkeyopt context-string:firmware
        verifies "$DATA" -pkeyopt context-string:firmware
        fails_with '' verifies "$DATA"
        "${sign[@]}" -in short
        cp signature first
        "${sign[@]}" -in short
        verifies short
        fails_with '' cmp first signature
        native openssl pkeyutl -sign -inkey soft.key -in short -out signature
        openssl pkeyutl -verify -inkey "teasel:$NAME" -in short -sigfile signature
    done
    head -c 64 "$DATA" >mu
    "${sign[@]}" -in mu -pkeyopt mu:1
    verifies mu -pkeyopt mu:1
    fails_with "TEE's randomness" openssl pkeyutl -sign -inkey "teasel:$NAME" -in short -pkeyopt deterministic:1
    fails_with 'does not offer' openssl pkeyutl -sign -inkey "teasel:$NAME" -in short -pkeyopt message-encoding:0
    fails_with 'never leaves|cannot be' openssl pkey -in "teasel:$NAME"
}

case_pkeyutl_decapsulates() { # provider 3.5 only-3.5 setups
    local set key
    for set in "${KEM_SETS[@]}"; do
        seeded "ML-KEM-$set" 64
        key_files "$NAME"
        native openssl pkeyutl -encap -pubin -inkey soft.pub -out ciphertext -secret sent
        for key in "teasel:$NAME" "$NAME.pem"; do
            in_tee PRIVATE_CALLS openssl pkeyutl -decap -inkey "$key" -in ciphertext -secret received
            cmp sent received
        done
        openssl pkeyutl -encap -inkey "teasel:$NAME" -out ciphertext -secret sent
        native openssl pkeyutl -decap -inkey soft.key -in ciphertext -secret received
        cmp sent received

        # A ciphertext that was changed gives the same unrelated secret in both.
        head -c "$(stat -c %s ciphertext)" "$DATA" >changed
        native openssl pkeyutl -decap -inkey soft.key -in changed -secret expected
        in_tee PRIVATE_CALLS openssl pkeyutl -decap -inkey "teasel:$NAME" -in changed -secret received
        cmp expected received
    done
    head -c 100 "$DATA" >short
    fails_with length openssl pkeyutl -decap -inkey "teasel:$NAME" -in short -secret received
}

case_req_x509_and_cms() { # provider 3.5 only-3.5 setups
    created mldsa65
    key_files "$NAME"
    in_tee PRIVATE_CALLS openssl req -x509 -key "teasel:$NAME" -subj /CN=authority -out own.crt
    in_tee PRIVATE_CALLS openssl req -new -key "$NAME.pem" -subj /CN=leaf -out request
    in_tee PRIVATE_CALLS openssl x509 -req -in request -CA own.crt -CAkey "teasel:$NAME" -out leaf.crt
    native openssl verify -check_ss_sig -CAfile own.crt leaf.crt
    echo text >plain
    in_tee PRIVATE_CALLS openssl cms -sign -md sha512 -binary -nodetach -signer leaf.crt -inkey "teasel:$NAME" \
        -in plain -out signed
    native openssl cms -verify -binary -in signed -CAfile own.crt | cmp - plain
}

case_tls() { # provider 3.5 only-3.5 setups
    created mldsa65
    manage key csr "$NAME" --subject /CN=lattice --out request
    native openssl x509 -req -in request -CA "$CA" -CAkey "$FIXTURES/ca.key" -out own.crt
    manage cert put "$NAME" own.crt
    local own=(-key "teasel:$NAME" -cert "teasel:$NAME" -groups X25519MLKEM768)
    s_server openssl s_server "${own[@]}"
    handshake s_client 1.3 native openssl s_client -groups X25519MLKEM768 -sigalgs mldsa65
    demanding_server -groups X25519MLKEM768 -client_sigalgs mldsa65
    handshake s_client 1.3 openssl s_client "${own[@]}"
    page_shows 1.3 lattice
}

case_genpkey_stores_only_with_a_name() { # provider host only-3.5
    local algorithm name=generated-$$ generate=(openssl genpkey "${OFFLOAD[@]}")
    for algorithm in ML-DSA-44 ML-KEM-1024; do
        "${generate[@]}" -algorithm $algorithm -pkeyopt "name:$name" -out stored.key
        manage key public "$name" | cmp - <(openssl pkey "${LOAD[@]}" -in stored.key -pubout)
        manage key delete "$name" --yes
        not_in_tee KEYS_CALLS "${generate[@]}" -algorithm $algorithm -out ordinary.key
        native openssl pkey -in ordinary.key -check -noout
    done
    fails_with 'key import' "${generate[@]}" -algorithm ML-DSA-44 -pkeyopt "name:$name" \
        -pkeyopt "hexseed:$(printf '%064d' 0)"
}

case_the_command_signs_attests_and_imports() { # provider host only-3.5
    local form
    seeded ML-DSA-87 32
    for size in 0 32768 32769 300001; do
        head -c $size "$DATA" >message
        manage sign "$NAME" --context site --allow-empty <message >signature
        ((size == 0)) || verifies message -pkeyopt context-string:site
    done
    for form in seed-only seed-priv; do
        native openssl pkey -in soft.key -provparam "ml-dsa.output_formats=$form" -aes128 -passout pass:word -out saved.key
        manage key import "$form-$$" saved.key --password-file <(echo word)
        manage key public "$form-$$" | cmp - soft.pub
        manage key delete "$form-$$" --yes
    done
    native openssl pkey -in soft.key -provparam ml-dsa.output_formats=priv-only -out expanded.key
    fails_with seed manage key import expanded expanded.key
    manage attest "$NAME" --nonce 0011223344556677 | native openssl x509 -noout -pubkey | cmp - soft.pub
}

case_an_older_openssl_is_told_what_it_needs() { # not-3.5
    local type needs="need Teasel's provider under OpenSSL 3.5"
    for type in mldsa44 mlkem768; do
        created $type
        fails_with "$needs" openssl pkey "${KEYFORM[@]/-keyform/-inform}" -in "teasel:$NAME" -pubout
    done
    [[ $FRONTEND == engine ]] && return
    key_files "$NAME"
    fails_with "$needs" openssl pkey "${LOAD[@]}" -in "$NAME.pem" -pubout
}

case_guide() { # provider 3.5 only-3.5
    # shellcheck source=tests/openssl/lib/guide.sh
    source "$SUITE/lib/guide.sh"
    configure provider
    in_tee PRIVATE_CALLS follow post-quantum >guide.log
    grep 'ignature type: mldsa65' guide.log
    grep 'group: X25519MLKEM768' guide.log
    grep 'Signature Verified Successfully' guide.log
}
