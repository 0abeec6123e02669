# shellcheck shell=bash
# What only the provider has: URIs in every command, genpkey, decoders, and an order of providers.

# shellcheck source=tests/openssl/lib/version1.sh
source "$SUITE/lib/version1.sh"

CHOOSE=(-propquery '?provider=teasel')

# Both releases of OpenSSL 3 run these cases on one store.
new_name() {
    echo "$1-$$"
}

key_count() {
    manage key list --json | grep -o '"name"' | wc -l
}

# signs_as PUBLIC_KEY_FILE KEY [OPTION...]: KEY signs in the TEE, in one call besides opening it.
signs_as() {
    local before
    before=$(count PRIVATE_CALLS)
    head -c 100 "$DATA" >text
    openssl pkeyutl -sign -rawin -inkey "$2" "${@:3}" -in text -out signature
    (($(count PRIVATE_CALLS) == before + 1)) || die "no single signature in the TEE from: $*"
    native openssl pkeyutl -verify -rawin -pubin -inkey "$1" -in text -sigfile signature
}

case_pkey() { # provider 3.5 setups +rsa2048 +p256 +ed25519
    local name
    for name in rsa2048 p256 ed25519; do
        openssl pkey -in "teasel:$name" -pubout | cmp - "$FIXTURES/$name.pub"
        openssl pkey -in "teasel:$name" -text -noout >text.log
        grep -q "in the TEE, as teasel:$name" text.log
    done
    openssl pkey -pubin -in teasel:p256 | cmp - "$FIXTURES/p256.pub"
    openssl pkey -in teasel:p256 -check -noout | grep -q 'is valid'
}

case_pkeyutl() { # provider 3.5 +rsa2048 +p256 +ed25519 +x25519
    local name oaep=(rsa_padding_mode:oaep rsa_oaep_md:sha384 rsa_mgf1_md:sha1 rsa_oaep_label:0102)
    configure provider
    for name in rsa2048 p256 ed25519; do
        signs_as "$FIXTURES/$name.pub" "teasel:$name"
        openssl pkeyutl -verify -rawin -inkey "teasel:$name" -in text -sigfile signature
    done
    read -ra oaep <<<"${oaep[*]/#/-pkeyopt }"
    openssl pkeyutl -encrypt -pubin -inkey teasel:rsa2048 "${oaep[@]}" -in text -out sealed
    in_tee PRIVATE_CALLS openssl pkeyutl -decrypt -inkey teasel:rsa2048 "${oaep[@]}" -in sealed -out back
    cmp back text

    native openssl genpkey -algorithm X25519 -out other.key
    native openssl pkey -in other.key -pubout -out other.pub
    in_tee PRIVATE_CALLS openssl pkeyutl -derive -inkey teasel:x25519 -peerkey other.pub -out ours
    openssl pkeyutl -derive -inkey other.key -peerkey teasel:x25519 | cmp - ours
    fails_with . openssl pkeyutl -derive -inkey teasel:p256 -peerkey teasel:x25519
}

case_dgst_with_digests_that_the_tee_lacks() { # provider 3.5 +rsa2048 +p256
    local name
    configure provider
    for name in rsa2048 p256; do
        in_tee PRIVATE_CALLS openssl dgst -sha3-256 -sign "teasel:$name" -out signature "$DATA"
        native openssl dgst -sha3-256 -verify "$FIXTURES/$name.pub" -signature signature "$DATA"
    done
    fails_with 'does not offer.*teasel:rsa2048' \
        openssl dgst -sha3-256 -sigopt rsa_padding_mode:pss -sign teasel:rsa2048 "$DATA"
}

# A signature that ignored one of these would be a wrong answer.
case_newer_signature_options_are_refused() { # provider 3.5 +p256 +ed25519
    local sign=(openssl pkeyutl "${LOAD[@]}" -sign -rawin -in text)
    echo hello >text
    fails_with . "${sign[@]}" -inkey teasel:p256 -pkeyopt nonce-type:1
    fails_with . "${sign[@]}" -inkey teasel:ed25519 -pkeyopt instance:Ed25519ph
    (($(count PRIVATE_CALLS) == 0))
}

case_x509() { # provider 3.5 setups +rsa2048 +p256 +ed25519
    local name options
    native openssl req -new -key "$FIXTURES/peer.key" -subj /CN=leaf -out request
    for name in p256 ed25519 rsa2048 'rsa2048 -sigopt rsa_padding_mode:pss'; do
        read -ra options <<<"teasel:$name"
        in_tee PRIVATE_CALLS openssl req -x509 -subj /CN=root -key "${options[@]}" -out root.crt
        in_tee PRIVATE_CALLS openssl x509 -req -in request -CA root.crt -CAkey "${options[@]}" -out leaf.crt
        native openssl verify -check_ss_sig -CAfile root.crt leaf.crt
    done
    fails_with 'match' openssl x509 -req -in request -CA root.crt -CAkey teasel:p256
}

case_cms() { # provider 3.5 setups +rsa2048 +p256
    local name options
    head -c 5000 "$DATA" >text
    for name in p256 rsa2048 'rsa2048 -keyopt rsa_padding_mode:pss'; do
        read -ra options <<<"teasel:$name"
        in_tee PRIVATE_CALLS openssl cms -sign -binary -nodetach -in text -out signed \
            -signer "$FIXTURES/${name%% *}.crt" -inkey "${options[@]}"
        native openssl cms -verify -binary -in signed -CAfile "$CA" | cmp - text
    done
    for name in p256.crt rsa2048.crt 'rsa2048.crt -keyopt rsa_padding_mode:oaep'; do
        read -ra options <<<"$FIXTURES/$name"
        native openssl cms -encrypt -binary -aes256 -in text -out sealed -recip "${options[@]}"
        in_tee PRIVATE_CALLS openssl cms -decrypt -in sealed -out back -recip "${options[0]}" \
            -inkey "teasel:${name%%.*}"
        cmp back text
    done
}

case_storeutl() { # provider 3.5 +p256 +aes128
    configure provider
    openssl storeutl -noout teasel: >list.log
    grep -qx '[0-9]*: Name: teasel:p256' list.log
    grep -qx "Total found: $(key_count)" list.log
    openssl storeutl -noout -text teasel:p256 >key.log
    grep -qx '0: Pkey' key.log
    grep -q 'NIST CURVE: P-256' key.log
    openssl storeutl -certs teasel:p256 >certificates.log
    fails_with '' grep -v 'Total found: 0' certificates.log
    fails_with 'nowhere.*nothing is stored' openssl storeutl teasel:nowhere
    fails_with 'symmetric key' openssl pkey -in teasel:aes128 -pubout
}

case_genpkey() { # provider 3.5
    local type name options
    configure provider
    for type in 'rsa1024 RSA -pkeyopt rsa_keygen_bits:1024' 'p384 EC -pkeyopt group:P-384' \
        'ed25519 ED25519' 'x25519 X25519'; do
        read -ra options <<<"$type"
        name=$(new_name "${options[0]}")
        openssl genpkey "${CHOOSE[@]}" -algorithm "${options[@]:1}" -pkeyopt "name:$name" -out key.pem
        manage key reference "$name" | cmp - key.pem
        manage key list | grep -w "$name" | grep -w generated | grep -q " ${options[0]} "
        manage key public "$name" >key.pub
        [[ $type == x25519* ]] || signs_as key.pub key.pem
    done
    name=$(new_name request)
    openssl req -new "${CHOOSE[@]}" -newkey ec -pkeyopt group:P-256 -pkeyopt "name:$name" -noenc \
        -keyout key.pem -subj /CN=gateway -out request
    manage key public "$name" >key.pub
    native openssl req -verify -in request -noout -pubkey -out request.pub
    cmp request.pub key.pub
    openssl genpkey "${CHOOSE[@]}" -algorithm ED25519 -pkeyopt "name:$name-der" -outform der -out key.der
    manage key public "$name-der" >key.pub
    signs_as key.pub key.der
}

case_genpkey_stores_nothing_else() { # provider 3.5 +p256
    local before generate=(openssl genpkey "${LOAD[@]}" "${CHOOSE[@]}" -algorithm)
    before=$(key_count)
    "${generate[@]}" EC -pkeyopt group:P-256 -aes128 -pass pass:secret -out ordinary.key
    native openssl pkey -in ordinary.key -passin pass:secret -check -noout
    fails_with 'already in use' "${generate[@]}" ED25519 -pkeyopt name:p256
    fails_with 'P-256, P-384' "${generate[@]}" EC -pkeyopt group:secp256k1 -pkeyopt name:odd
    fails_with '65537' "${generate[@]}" RSA -pkeyopt rsa_keygen_pubexp:3 -pkeyopt name:odd
    fails_with 'a name is' "${generate[@]}" ED25519 -pkeyopt 'name:no good'
    # Without the query OpenSSL's own generator is chosen, and it must not make a key in software.
    fails_with 'name:odd' openssl genpkey "${LOAD[@]}" -algorithm ED25519 -pkeyopt name:odd
    (($(key_count) == before))
}

case_export_is_refused() { # provider 3.5 setups +rsa2048 +p256 +ed25519
    local attempt words
    key_files p256
    for attempt in 'pkey -in teasel:ed25519' 'pkey -outform der -in teasel:rsa2048' 'ec -in p256.pem' \
        'rsa -traditional -in teasel:rsa2048' 'ec -in teasel:p256' \
        'pkcs12 -export -nocerts -passout pass:secret -inkey teasel:p256'; do
        read -ra words <<<"$attempt"
        fails_with 'never leaves the TEE' openssl "${words[@]}"
        [[ ! -s failure.out ]]
    done
    # This goes through an RSA or EC_KEY object, so the words are OpenSSL's.
    for attempt in p256.pem teasel:rsa2048; do
        fails_with PEM_ASN1_write_bio openssl pkey -traditional -in "$attempt"
        [[ ! -s failure.out ]]
    done
}

case_markers_in_every_form() { # provider 3.5 +rsa2048 +p256
    local name file secret=(-passin pass:secret)
    for name in rsa2048 p256; do
        version_1_files "$name"
        mv "$name.engine" "$name.pem"
        native openssl pkey -in "$name.pem" -traditional -out traditional.pem
        native openssl pkey -in "$name.pem" -traditional -aes128 -passout pass:secret -out locked.pem
        native openssl pkey -in "$name.pem" -outform der -out traditional.der
        native openssl pkcs8 -topk8 -in "$name.pem" -nocrypt -outform der -out pkcs8.der
        native openssl pkcs8 -topk8 -in "$name.pem" -iter 1 -passout pass:secret -out encrypted.pem
        native openssl pkcs12 -export -nocerts -inkey "$name.pem" -iter 1 -passout pass:secret -out bundle.p12
        { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$name.pem"; } >windows.pem
        { echo 'Bag Attributes' && cat "$FIXTURES/$name.crt" "$name.pem"; } >combined.pem
        configure provider
        for file in {traditional,locked,encrypted,windows,combined}.pem {traditional,pkcs8}.der bundle.p12; do
            signs_as "$FIXTURES/$name.pub" "$file" "${secret[@]}"
        done
        signs_as "$FIXTURES/$name.pub" "$name.pem" -propquery '?provider=default'
        signs_as "$FIXTURES/$name.pub" /dev/stdin < <(cat "$name.pem")
    done
}

# Runs work of every class with these options, and prints what is the same on each run.
ordinary_work() {
    local key=$FIXTURES/rsa2048.key
    openssl dgst "$@" -sha256 "$DATA"
    openssl mac "$@" -digest sha256 -macopt key:secret -in "$DATA" HMAC
    openssl enc "$@" -aes-128-cbc -pbkdf2 -iter 1 -nosalt -pass pass:secret -in "$DATA" | cksum
    openssl dgst "$@" -sha256 -hex -sign "$key" "$DATA"
    openssl pkey "$@" -in "$key" -text
    openssl rand "$@" 16 | wc -c
    openssl genpkey "$@" -quiet -algorithm RSA -pkeyopt rsa_keygen_bits:1024 | head -n 1
}

case_order_changes_nothing() { # provider 3.5 +p256
    ordinary_work -provider default >expected
    not_in_tee CALLS ordinary_work -provider teasel -provider default >first
    not_in_tee CALLS ordinary_work -provider default -provider teasel >last
    cmp first expected
    cmp last expected
    key_files p256
    version_1_files p256
    local file
    for file in p256.{pem,engine}; do
        signs_as "$FIXTURES/p256.pub" "$file" -provider teasel -provider default
        signs_as "$FIXTURES/p256.pub" "$file" -provider default -provider teasel
    done
}

case_enc_with_a_stored_key_object() { # provider 3.5 only-3.5 +aes256
    local iv=(-iv 000102030405060708090a0b0c0d0e0f)
    configure provider
    native openssl enc -aes-256-cbc -K "$(hex_of <"$FIXTURES/aes256.bin")" "${iv[@]}" -in "$DATA" -out expected
    in_tee KEYS_BYTES openssl enc -teasel-aes-cbc -skeymgmt TEASEL-AES -skeyopt name:aes256 "${iv[@]}" \
        -in "$DATA" -out sealed
    cmp sealed expected
    in_tee KEYS_BYTES openssl enc -d "${CHOOSE[@]}" -aes-256-cbc -skeymgmt AES -skeyopt name:aes256 "${iv[@]}" \
        -in sealed -out back
    cmp back "$DATA"
}

case_a_query_chooses_the_tee() { # provider 3.5
    local only=("${LOAD[@]}" -propquery provider=teasel) mac=(-macopt key:secret -in "$DATA" HMAC)
    in_tee DIGEST_BYTES openssl mac "${only[@]}" -digest sha512 "${mac[@]}" >ours
    openssl mac -digest sha512 "${mac[@]}" | cmp - ours
    not_in_tee CALLS openssl mac "${only[@]}" -digest sha3-256 "${mac[@]}" >ours
    openssl mac -digest sha3-256 "${mac[@]}" | cmp - ours
    # Alone, the provider needs no query.
    OPENSSL_CONF=/dev/null in_tee DIGEST_BYTES openssl mac -provider teasel -digest sha1 "${mac[@]}" >ours
    openssl mac -digest sha1 "${mac[@]}" | cmp - ours
}

case_no_tls_group_is_lost() { # provider 3.5 setups +p256
    local group groups=(X25519 X448 P-256 P-384 P-521 ffdhe2048) all
    if [[ $(openssl version) != 'OpenSSL 3.0'* ]]; then
        groups+=(X25519MLKEM768 SecP256r1MLKEM768)
        [[ $(openssl list -all-tls-groups) == "$(native openssl list -all-tls-groups)" ]]
    fi
    all=$(IFS=: && echo "${groups[*]}")
    s_server openssl s_server "${LOAD[@]}" -key teasel:p256 -cert "$FIXTURES/p256.crt" -groups "$all"
    for group in "${groups[@]}"; do
        handshake s_client 1.3 native openssl s_client -groups "$group"
    done
    s_client 1.3 openssl s_client "${LOAD[@]}" -groups X448:P-384
    s_client 1.3 openssl s_client -provider default -provider teasel
}

case_a_bad_setting_never_frees_the_marker() { # provider +p256
    version_1_files p256
    printf '%s\n' ".include $CONFIGS/provider.cnf" '[teasel_provider]' 'TRANSFER = pigeon' >bad.cnf
    OPENSSL_CONF=bad.cnf fails_with 'TRANSFER.*pigeon' openssl dgst -sha256 -sign p256.engine "$DATA"
}

case_readers() { # provider 3.5 +rsa2048 +p256
    key_files rsa2048 p256
    manage key create gone --type p256
    key_files gone
    version_1_files rsa2048 p256 gone
    manage key delete gone --yes
    local checker=()
    [[ $PLACE == board ]] || checker=(valgrind --quiet --error-exitcode=99 --leak-check=full
        --show-leak-kinds=definite --errors-for-leak-kinds=definite)
    "${checker[@]}" evp objects.read_key_files
}
