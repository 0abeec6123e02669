# shellcheck shell=bash disable=SC2034
# The token under test, which is Teasel's or SoftHSM's, and checks of what it computes.

PIN=1234
LIBRARIES=$(echo /usr/lib/*-linux-gnu*)
CONTROL=/usr/share/p11-kit/modules/control.module
URI="pkcs11:token=$TOKEN"

set_up_token() {
    if [[ $PLACE == board ]]; then
        export WITNESS_LIBRARY=libteec.so.1
        afterwards empty_the_store
    else
        export WITNESS_LIBRARY=$LIBRARIES/libteasel_soft_tee.so TEASEL_SOFT_STORE=$PWD/store
        export SOFTHSM2_CONF=$PWD/softhsm.conf
        mkdir softhsm
        echo "directories.tokendir = $PWD/softhsm" >"$SOFTHSM2_CONF"
    fi
    MODULE=$LIBRARIES/pkcs11/teasel.so SLOT=0
    if [[ $TOKEN == softhsm ]]; then
        MODULE=/usr/lib/softhsm/libsofthsm2.so
        SLOT=$(softhsm2-util --init-token --free --label softhsm --pin $PIN --so-pin 5678)
        SLOT=${SLOT##* }
        echo "module: $MODULE" >$CONTROL
        afterwards rm $CONTROL
    fi
    export MODULE SLOT TOKEN PIN
}

empty_the_store() {
    local name
    for name in $(manage key list --json | jq -r '.[].name'); do
        manage key delete "$name" --yes 2>/dev/null
    done
}

# Runs pkcs11-tool on the token.
tool() {
    pkcs11-tool --module "$MODULE" --token-label "$TOKEN" --login --pin $PIN "$@"
}

# keep NAME...: stores each of these fixtures, with any certificate, as the token's owner would.
keep() {
    local name id
    for name; do
        if [[ $TOKEN == teasel ]]; then
            manage key import "$name" "$FIXTURES/$name.key" --owner "${OWNER-root}"
            [[ ! -e $FIXTURES/$name.crt ]] || manage cert put "$name" "$FIXTURES/$name.crt"
        else
            id=$(printf %s "$name" | hex -)
            softhsm2-util --import "$FIXTURES/$name.key" --token softhsm --label "$name" --id "$id" --pin $PIN
            [[ -e $FIXTURES/$name.crt ]] || continue
            openssl x509 -in "$FIXTURES/$name.crt" -outform der -out certificate.der
            tool --write-object certificate.der --type cert --label "$name" --id "$id"
        fi >/dev/null
    done
}

# keep_with_chain NAME...: the same under Teasel, with an issuer between the key and the root.
keep_with_chain() {
    local name
    openssl req -x509 -CA "$CA" -CAkey "$FIXTURES/ca.key" -key "$FIXTURES/p384.key" -subj /CN=issuer \
        -addext basicConstraints=critical,CA:TRUE -out issuer.crt
    for name; do
        openssl req -x509 -CA issuer.crt -CAkey "$FIXTURES/p384.key" -key "$FIXTURES/$name.key" \
            -subj "/CN=$name" -addext basicConstraints=CA:FALSE | cat - issuer.crt >chain.pem
        manage key import "$name" "$FIXTURES/$name.key"
        manage cert put "$name" chain.pem
    done
}

# id_of LABEL: the ID of that private key, by which pkcs11-tool chooses a key.
id_of() {
    tool --list-objects --type privkey 2>/dev/null |
        awk -v label="$1" '$1 == "label:" { here = $2 == label } here && $1 == "ID:" { print $2 }'
}

# uses_key COMMAND...: the command succeeds, and under Teasel has the TEE use a private key.
uses_key() {
    on_token PRIVATE_CALLS "$@"
}

# on_token WORD COMMAND...: the same for any word of the tally.
on_token() {
    if [[ $TOKEN == teasel ]]; then in_tee "$@"; else not_in_tee "$@"; fi
}

hex() {
    basenc --base16 --wrap 0 "$@" | tr A-F a-f
}

unhex() {
    basenc --decode --base16 <<<"${1^^}"
}

# p256_of LABEL: that public key as PEM.
p256_of() {
    { unhex 3059301306072a8648ce3d020106082a8648ce3d030107034200 && replay public "$1" | tail -c 65; } |
        openssl pkey -pubin -inform der
}

# Turns an ECDSA signature from PKCS#11's form into OpenSSL's.
to_der() {
    local both half
    both=$(hex -)
    half=$((${#both} / 2))
    printf '%s\n' 'asn1 = SEQUENCE:s' '[s]' "r = INTEGER:0x${both:0:half}" "s = INTEGER:0x${both:half}" >der.cnf
    openssl asn1parse -genconf der.cnf -noout -out /dev/stdout
}

# verifies PUBLIC_KEY SIGNATURE [OPTION...]: whether OpenSSL accepts that signature of `message`.
verifies() {
    openssl dgst -sha256 -verify "$1" -signature "$2" "${@:3}" message >/dev/null
}

# is_request_of REQUEST PUBLIC_KEY
is_request_of() {
    openssl req -in "$1" -noout -pubkey | cmp - "$2"
    # Its status does not show the verdict in every release.
    [[ $(openssl req -in "$1" -noout -verify 2>&1) == *'verify OK'* ]]
}

# Writes `message` and its `digest`, and that as PKCS#1 v1.5 wraps it, `digest-info`.
write_message() {
    echo 'reading 42' >message
    openssl dgst -sha256 -binary message >digest
    { unhex 3031300d060960864801650304020105000420 && cat digest; } >digest-info
}

# section GUIDE HEADING: prints what lies under that heading of the guide.
section() {
    awk -v heading="$2" '
        /^```/ { fenced = !fenced }
        !fenced && /^#+ / { inside = substr($0, index($0, " ") + 1) == heading }
        inside' "$SUITE/guides/$1.md"
}

# Runs the commands of such a section.
follow_section() {
    section "$@" >"$SUITE/guides/section.md"
    follow section
}
