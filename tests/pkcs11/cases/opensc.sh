# shellcheck shell=bash
# OpenSC's pkcs11-tool.

case_self_test() { # bookworm trixie board quick control
    keep rsa2048 p256
    # SoftHSM's OAEP lacks SHA-256 and labels, which the test would use.
    [[ $TOKEN == teasel ]] ||
        echo 'slots.mechanisms = CKM_RSA_PKCS,CKM_RSA_X_509,CKM_SHA256_RSA_PKCS,CKM_ECDSA' >>"$SOFTHSM2_CONF"
    uses_key tool --test &>test.log || true
    cat test.log
    grep -qx 'No errors' test.log
    # It also says so when it finds nothing to test. It tests signatures only in hardware.
    grep -q 'RSA-PKCS: OK' test.log
    [[ $TOKEN == softhsm ]] || grep -q 'SHA256-RSA-PKCS: OK' test.log
}

# SoftHSM fails this.
case_fork() { # bookworm trixie board
    tool --test-fork
}

case_signatures() { # bookworm trixie board control
    local rsa pss=(-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest)
    keep rsa2048 p256
    write_message
    rsa=$(id_of rsa2048)
    uses_key tool --sign --id "$rsa" -m SHA256-RSA-PKCS -i message -o signature
    verifies "$FIXTURES/rsa2048.pub" signature
    uses_key tool --sign --id "$rsa" -m RSA-PKCS-PSS --hash-algorithm SHA256 -i digest -o signature
    verifies "$FIXTURES/rsa2048.pub" signature "${pss[@]}"
    uses_key tool --sign --id "$(id_of p256)" -m ECDSA -f openssl -i digest -o signature
    verifies "$FIXTURES/p256.pub" signature
}

case_long_message() { # bookworm trixie control
    keep rsa2048
    cp "$DATA" message
    uses_key tool --sign --id "$(id_of rsa2048)" -m SHA256-RSA-PKCS -i message -o signature
    verifies "$FIXTURES/rsa2048.pub" signature
}

case_other_curves() { # bookworm trixie control
    local key
    keep p384 p521 ed25519
    write_message
    for key in p384 p521; do
        uses_key tool --sign --id "$(id_of $key)" -m ECDSA -f openssl -i digest -o signature
        openssl pkey -in "$FIXTURES/$key.key" -pubout -out public.pem
        verifies public.pem signature
    done
    uses_key tool --sign --id "$(id_of ed25519)" -m EDDSA -i message -o signature
    openssl pkeyutl -sign -rawin -inkey "$FIXTURES/ed25519.key" -in message | cmp - signature
}

case_decryption() { # bookworm trixie control
    local encrypt=(openssl pkeyutl -encrypt -pubin -inkey "$FIXTURES/rsa2048.pub" -in message -out secret)
    keep rsa2048
    write_message
    "${encrypt[@]}"
    uses_key tool --decrypt --id "$(id_of rsa2048)" -m RSA-PKCS -i secret -o plain
    cmp plain message
    "${encrypt[@]}" -pkeyopt rsa_padding_mode:oaep
    uses_key tool --decrypt --id "$(id_of rsa2048)" -m RSA-PKCS-OAEP --hash-algorithm SHA-1 -i secret -o oaep
    cmp oaep message
}

case_generate_agree_and_delete() { # bookworm trixie board control
    tool --keypairgen --key-type EC:prime256v1 --usage-sign --usage-derive --label made --id 0a0b
    p256_of made >made.pub
    openssl pkey -pubin -in "$FIXTURES/peer.pub" -outform der -out peer.der
    uses_key tool --derive --id 0a0b -m ECDH1-DERIVE -i peer.der -o shared
    openssl pkeyutl -derive -inkey "$FIXTURES/peer.key" -peerkey made.pub | cmp - shared
    [[ $TOKEN == softhsm ]] || manage key public made | cmp - made.pub
    tool --delete-object --type pubkey --id 0a0b
    tool --delete-object --type privkey --id 0a0b
    tool --list-objects >objects
    [[ ! -s objects ]]
}

# The order in which Greengrass's and Foundries' instructions fill a token.
case_import_a_key_and_its_certificate() { # bookworm trixie control
    local key id=0
    write_message
    for key in rsa2048 p256; do
        id=$((id + 1))
        openssl pkey -in "$FIXTURES/$key.key" -outform der -out privkey.der
        openssl pkey -in "$FIXTURES/$key.key" -outform der -pubout -out pubkey.der
        openssl x509 -in "$FIXTURES/$key.crt" -outform der -out cert.der
        tool --write-object privkey.der --type privkey --usage-sign --label tls --id 0$id
        tool --write-object pubkey.der --type pubkey --usage-sign --label tls --id 0$id
        tool --write-object cert.der --type cert --label tls --id 0$id
        tool --read-object --type cert --id 0$id | cmp - cert.der
    done
    uses_key tool --sign --id 01 -m RSA-PKCS -i digest-info -o signature
    verifies "$FIXTURES/rsa2048.pub" signature
    uses_key tool --sign --id 02 -m ECDSA -f openssl -i digest -o signature
    verifies "$FIXTURES/p256.pub" signature
}

case_secret_as_data() { # bookworm trixie board
    echo 'hunter2' >password
    manage secret put broker <password
    afterwards manage secret delete broker --yes
    in_tee VAULT_CALLS tool --read-object --type data --label broker -o read
    cmp read password
}
