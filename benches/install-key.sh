#!/bin/sh
# Gives Teasel or the PKCS#11 TA the key keys/NAME.key, unless it has it already.
# Usage: install-key.sh teasel|pkcs11 NAME
set -eu
holder=$1 name=$2
[ ! -e "/tmp/$holder-$name" ] || exit 0

token() {
    pkcs11-tool --module libckteec.so.0 --slot-index 0 "$@"
}

if [ "$holder" = teasel ]; then
    teasel key import "$name" "keys/$name.key"
else
    if [ ! -e /tmp/token ]; then
        token --init-token --label peer --so-pin 1234
        token --init-pin --login --so-pin 1234 --pin 1234
        touch /tmp/token
    fi
    id=$(printf %s "$name" | xxd -p)
    openssl pkey -in "keys/$name.key" -outform der -out /tmp/privkey
    openssl pkey -in "keys/$name.key" -outform der -pubout -out /tmp/pubkey
    for type in privkey pubkey; do
        token --login --pin 1234 --write-object "/tmp/$type" --type "$type" --label "$name" \
            --id "$id" --usage-sign --usage-decrypt --usage-derive
    done
fi
touch "/tmp/$holder-$name"
