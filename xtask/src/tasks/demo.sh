#!/bin/sh
# Runs on the board. Any result that differs from native OpenSSL's ends it with an error.
set -eu
cd "$(mktemp -d)"
export TEASEL_CALL_LOG="$PWD/calls"

heading() { printf '\n== %s\n' "$1"; }
fail() { echo "FAILED: $1" >&2; exit 1; }

# Shows a command and runs it, leaving its standard output in "out".
show() {
    echo "\$ $*"
    : >calls
    "$@" >out 2>err || fail "$(cat err)"
}

# OpenSSL carries on in software when an engine does not load, so the engine's log must show that
# the TEE did the work.
in_tee() {
    grep -q "$1" calls || fail "the TEE did not do this"
    echo "    ok: $2 ($(tail -n 1 calls | cut -d ' ' -f 4-))"
}

heading "$(openssl version), unmodified, on an emulated i.MX7 with OP-TEE"
head -c 1000000 /dev/urandom >data
key=$(openssl rand -hex 32) iv=$(openssl rand -hex 16)
openssl genrsa -out rsa.pem 2048 2>/dev/null
openssl dgst -sha256 data >native.digest
openssl enc -aes-256-cbc -K "$key" -iv "$iv" -in data >native.ciphertext
openssl dgst -sha256 -sign rsa.pem data >native.signature

for transfer in shared copy; do
    heading "Hash, encrypt and sign 1 MB inside the TEE, with TEASEL_TRANSFER=$transfer"
    export TEASEL_TRANSFER=$transfer

    show openssl dgst -engine teasel -sha256 data
    cat out
    cmp out native.digest || fail "the digests differ"
    in_tee "op=digest.* ${transfer}_calls=[1-9]" "same digest as native OpenSSL"

    show openssl enc -engine teasel -aes-256-cbc -K "$key" -iv "$iv" -in data
    cmp out native.ciphertext || fail "the ciphertexts differ"
    in_tee "op=encrypt.* ${transfer}_calls=[1-9]" "same ciphertext as native OpenSSL"

    show openssl dgst -engine teasel -sha256 -sign rsa.pem data
    cmp out native.signature || fail "the signatures differ"
    in_tee "class=rsa op=sign" "same RSA-2048 signature as native OpenSSL"
done
unset TEASEL_TRANSFER

heading "Serve TLS with a key that Linux never sees"
export OPENSSL_CONF=/etc/teasel/engine.cnf
show teasel key create gateway --type p256
show teasel key list
cat out
show openssl req -x509 -engine teasel -keyform engine -key teasel:gateway \
    -subj /CN=localhost -out gateway.crt
in_tee "class=stored op=sign" "the certificate was signed in the TEE"

set -- openssl s_server -engine teasel -keyform engine -key teasel:gateway \
    -cert gateway.crt -accept 127.0.0.1:4433 -www
echo "\$ $* &"
"$@" >server.log 2>&1 &
timeout 120 sh -c 'until grep -q ACCEPT server.log; do sleep 0.2; done' || fail "$(cat server.log)"
unset OPENSSL_CONF
show curl --silent --show-error --cacert gateway.crt https://localhost:4433/
grep '^New, ' out
in_tee "class=stored op=sign" "curl verified a handshake signed in the TEE"

heading "A post-quantum handshake under $(openssl35 version | cut -d ' ' -f 1-2)"
export OPENSSL_CONF=/etc/teasel/provider.cnf
show teasel key create lattice --type mldsa65
show openssl35 req -x509 -key teasel:lattice -subj /CN=localhost -out lattice.crt
set -- openssl35 s_server -key teasel:lattice -cert lattice.crt -accept 127.0.0.1:4434 -www
echo "\$ $* &"
"$@" >lattice.log 2>&1 &
timeout 120 sh -c 'until grep -q ACCEPT lattice.log; do sleep 0.2; done' || fail "$(cat lattice.log)"
unset OPENSSL_CONF
show openssl35 s_client -connect localhost:4434 -CAfile lattice.crt -verify_return_error -brief </dev/null
grep 'ignature type: mldsa65' err || fail "the signature is not ML-DSA"
grep 'group: X25519MLKEM768' err || fail "the key exchange is not hybrid"
in_tee "class=stored op=sign" "the handshake was signed with ML-DSA-65 in the TEE"

heading "Done. For a shell on this board: cargo xtask run"
