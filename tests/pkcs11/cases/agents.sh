# shellcheck shell=bash
# Replays of the calls that cloud agents make. The agents themselves are not run.

case_greengrass() { # bookworm board control
    keep rsa2048 p256
    write_message
    uses_key replay greengrass-sign rsa2048 <digest-info >signature
    verifies "$FIXTURES/rsa2048.pub" signature
    uses_key replay greengrass-sign p256 <digest >raw
    to_der <raw >signature
    verifies "$FIXTURES/p256.pub" signature
    openssl pkeyutl -encrypt -pubin -inkey "$FIXTURES/rsa2048.pub" -in message -out secret
    uses_key replay greengrass-decrypt rsa2048 <secret >plain
    cmp plain message
}

# signs_as LABEL PUBLIC_KEY
signs_as() {
    uses_key replay sign "$1" <digest >raw
    to_der <raw >signature
    verifies "$2" signature
}

# It renews an identity by making a key under another label, and moving that over the old one.
case_iot_edge_renews_its_identity() { # bookworm board control
    local round
    write_message
    fails_with 'no such key' replay public device-id
    replay generate-pair device-id p256
    p256_of device-id >old.pub
    signs_as device-id old.pub
    for round in 1 2; do
        replay generate-pair device-id-temp p256
        p256_of device-id-temp >"new-$round.pub"
        replay move-pair device-id-temp device-id
        fails_with 'no such key' replay public device-id-temp
        signs_as device-id "new-$round.pub"
    done
    replay delete-pair device-id
    tool --list-objects >objects
    [[ ! -s objects ]]
}

case_iot_edge_rsa() { # bookworm control
    write_message
    replay generate-pair aziot-edged-ca p256
    replay generate-pair aziot-edged-ca rsa2048
    tool --read-object --type pubkey --label aziot-edged-ca -o public.der
    [[ $(hex public.der) == *"$(replay public aziot-edged-ca | hex)"* ]]
    uses_key replay sign aziot-edged-ca <digest-info >signature
    verifies public.der signature
    # For TLS 1.3, OpenSSL pads the block, here with another key, and the token gets raw RSA.
    local pss=(-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest)
    openssl dgst -sha256 -sign "$FIXTURES/rsa2048.key" "${pss[@]}" message |
        openssl pkeyutl -verifyrecover -inkey "$FIXTURES/rsa2048.key" -pkeyopt rsa_padding_mode:none >block
    uses_key replay sign-raw aziot-edged-ca <block >signature
    verifies public.der signature "${pss[@]}"
}

case_iot_edge_hmac() { # bookworm board control
    local size
    write_message
    # A device's shared access key, and the key of an enrolment group.
    for size in 32 64; do
        head -c $size "$DATA" >key
        replay import-key device-id hmac <key
        on_token KEYS_CALLS replay hmac device-id <message >mac
        openssl dgst -sha256 -mac hmac -macopt "hexkey:$(hex key)" -binary message | cmp - mac
    done
    replay generate-key handle-validation-key hmac
    replay hmac handle-validation-key <message >own
    replay verify handle-validation-key "$(hex own)" <message
    fails_with 'wrong signature' replay verify handle-validation-key "$(hex mac)" <message
    replay delete-key device-id
    fails_with 'no such key' replay hmac device-id <message
}

case_iot_edge_aes() { # bookworm board control
    # Test case 16 of McGrew and Viega's specification of GCM.
    local iv=cafebabefacedbaddecaf888 aad=feedfacedeadbeeffeedfacedeadbeefabaddad2
    local plain=d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72
    plain+=1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39
    local sealed=522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa
    sealed+=8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f66276fc6ece0f4e1768cddf8853bb2d551b
    unhex $plain >message
    unhex feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308 | replay import-key known aes
    on_token KEYS_CALLS replay encrypt known $iv $aad <message >secret
    [[ $(hex secret) == "$sealed" ]]

    # A module's data is encrypted with whatever IV the module gives.
    replay generate-key iotedge_master_encryption_id aes
    for iv in $iv "$(head -c 16 "$DATA" | hex)" "$(head -c 32 "$DATA" | hex)"; do
        replay encrypt iotedge_master_encryption_id "$iv" $aad <message >secret
        replay decrypt iotedge_master_encryption_id "$iv" $aad <secret | cmp - message
    done
    fails_with C_Decrypt replay decrypt iotedge_master_encryption_id "$iv" 00 <secret
}
