# shellcheck shell=bash
# The key files of version 1, which Teasel reads and no longer writes.

hex_of() {
    od -An -v -tx1 | tr -d ' \n'
}

# armoured LABEL LINE...: the structure [top] that the lines describe, as PEM.
armoured() {
    printf '%s\n' 'asn1 = SEQUENCE:top' '[top]' "${@:2}" >structure.cnf
    native openssl asn1parse -genconf structure.cnf -noout -out structure.der
    echo "-----BEGIN $1-----"
    base64 -w 64 structure.der
    echo "-----END $1-----"
}

# version_1_files NAME...: writes NAME.engine and NAME.provider for stored RSA and P-256 keys.
version_1_files() {
    local name id marker modulus point algorithm public private
    for name; do
        id=$(manage key reference "$name" | sed /-----/d | base64 -d | hex_of)
        id=${id#*"$(printf %s "$name" | hex_of)0410"} && id=${id:0:32}
        marker=7ea5e14b5201${id:0:20}$(printf 'aa%.0s' {1..16})
        manage key public "$name" >public.pem
        if [[ $name == rsa* ]]; then
            modulus=$(native openssl rsa -pubin -in public.pem -noout -modulus)
            algorithm=('[algorithm]' 'a = OID:rsaEncryption' 'b = NULL')
            public=('b = BITWRAP,SEQUENCE:numbers' '[numbers]' "n = INT:0x${modulus#*=}" 'e = INT:65537')
            private=('v = INT:0' "${public[@]:2}" "d = INT:0x$marker" {p,q}' = INT:2' {dp,dq,i}' = INT:1')
        else
            point=$(sed /-----/d public.pem | base64 -d | tail -c 65 | hex_of)
            algorithm=('[algorithm]' 'a = OID:id-ecPublicKey' 'b = OID:prime256v1')
            public=("b = FORMAT:HEX,BITSTR:$point")
            private=('v = INT:1' "d = FORMAT:HEX,OCT:$marker" "p = EXPLICIT:1,FORMAT:HEX,BITSTR:$point")
        fi
        armoured 'PRIVATE KEY' 'v = INT:0' 'a = SEQUENCE:algorithm' 'k = OCTWRAP,SEQUENCE:key' \
            "${algorithm[@]}" '[key]' "${private[@]}" >"$name.engine"
        armoured 'TEASEL PRIVATE KEY' 'm = UTF8:Teasel key' 'v = INT:1' "n = UTF8:$name" \
            "i = FORMAT:HEX,OCT:$id" 'p = SEQUENCE:public' "${algorithm[@]}" \
            '[public]' 'a = SEQUENCE:algorithm' "${public[@]}" >"$name.provider"
    done
}
