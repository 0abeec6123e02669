#!/bin/bash
# Makes the suite's keys and certificates on the host, where that is quick.
# Usage: fixtures.sh DIRECTORY
set -euo pipefail
here=$(realpath "$(dirname "$0")")
mkdir -p "$1"
cd "$1"

generate() {
    openssl genpkey -quiet -out "$1.key" -algorithm "$2" ${3:+-pkeyopt "$3"}
}

# published NAME ALGORITHM SECRET: wraps the 32 bytes of an RFC's example as PKCS#8.
published() {
    local der=302e020100300506032b65${2}04220420$3
    basenc --decode --base16 <<<"${der^^}" | openssl pkey -inform der -out "$1.key"
}

for bits in 1024 2048 3072 4096; do
    generate "rsa$bits" RSA "rsa_keygen_bits:$bits"
done
for name in p256:P-256 p384:P-384 p521:P-521 secp256k1:secp256k1 peer:P-256 ca:P-256; do
    generate "${name%:*}" EC "ec_paramgen_curve:${name#*:}"
done
generate other-ed25519 ED25519
generate ed448 ED448
published ed25519 70 4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb
published x25519 6e 77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a
openssl asn1parse -genconf "$here/rsa-oaep.asn1" -noout -out /dev/stdout |
    openssl pkey -inform der -out rsa-oaep.key

for secret in aes128:16 aes256:32 hmac:32; do
    openssl rand -out "${secret%:*}.bin" "${secret#*:}"
done
openssl rand -out data 300001

openssl req -x509 -key ca.key -subj /CN=ca -days 3650 -out ca.crt
for name in rsa2048 rsa3072 p256 p384 ed25519 other-ed25519 peer; do
    openssl req -x509 -CA ca.crt -CAkey ca.key -key "$name.key" -subj "/CN=$name" -days 3650 \
        -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1 \
        -out "$name.crt"
    openssl pkey -in "$name.key" -pubout -out "$name.pub"
done

# pss NAME LINE...: the numbers of rsa2048 as a key of the type rsassaPss, and its certificate.
pss() {
    local numbers
    numbers=$(openssl rsa -in rsa2048.key -traditional -outform der | basenc --base16 -w 0)
    printf '%s\n' asn1=SEQUENCE:key '[key]' v=INT:0 a=SEQUENCE:algorithm "k=FORMAT:HEX,OCT:$numbers" \
        '[algorithm]' o=OID:rsassaPss "${@:2}" >"$1.asn1"
    openssl asn1parse -genconf "$1.asn1" -noout -out /dev/stdout | openssl pkey -inform der -out "$1.key"
    openssl req -x509 -CA ca.crt -CAkey ca.key -key "$1.key" -subj "/CN=$1" -days 3650 \
        -addext basicConstraints=CA:FALSE -out "$1.crt"
}
pss pss
pss pss-sha384 p=SEQUENCE:limits '[limits]' h=EXP:0,SEQUENCE:hash m=EXP:1,SEQUENCE:mask s=EXP:2,INT:48 \
    '[hash]' o=OID:sha384 '[mask]' o=OID:mgf1 h=SEQUENCE:hash
# Cases run as several users.
chmod a+r ./*
