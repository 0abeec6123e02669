#!/bin/sh
# Makes every key that an image is signed with, in the current directory. Usage: keys.sh BITS
# NXP's cst finds the key of crts/NAME_crt.pem at keys/NAME_key.pem.
set -eu
bits=$1
mkdir crts
mkdir -m 700 keys

# certify NAME IS-CA [OPTION...]. Neither the boot ROM nor U-Boot looks at the dates.
certify() {
    name=$1 is_ca=$2
    shift 2
    openssl req -config /dev/null -x509 -newkey "rsa:$bits" -noenc -sha256 -days 3650 \
        -subj "/CN=$name" -addext "basicConstraints = CA:$is_ca" \
        -set_serial "0x7$(openssl rand -hex 3)" \
        -keyout "keys/${name}_key.pem" -out "crts/${name}_crt.pem" "$@"
}

# The fuses hold the hash of four super root keys. The first is used, and the others are spares.
for number in 1 2 3 4; do
    certify "srk$number" true
done
srktool --hab_ver 4 --digest sha256 --fuse_format 1 \
    --table crts/srk_table.bin --efuses crts/srk_fuses.bin \
    --certs crts/srk1_crt.pem,crts/srk2_crt.pem,crts/srk3_crt.pem,crts/srk4_crt.pem
for name in csf img; do
    certify "$name" false -CA crts/srk1_crt.pem -CAkey keys/srk1_key.pem
done

certify fit false
openssl genrsa -out keys/ta_key.pem "$bits"
openssl rsa -in keys/ta_key.pem -pubout -out crts/ta.pub
