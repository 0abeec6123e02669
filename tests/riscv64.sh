#!/bin/bash
# Tries the front ends of a riscv64 build under qemu-user, and checks with the host's OpenSSL.
# Usage: riscv64.sh BUILD ROOT, as `cargo xtask soak riscv64` runs it.
set -euo pipefail
built=$1 root=$2 configuration=$(realpath "$(dirname "$0")/../crates/provider-ffi/provider.cnf")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export TEASEL_LIBRARY=$built/libteasel_soft_tee.so TEASEL_SOFT_STORE=$scratch/store

ln -s "$built/libteasel_provider.so" teasel.so
echo message >message
qemu-riscv64 "$built/teasel" key create gateway --type p256
qemu-riscv64 "$built/teasel" key public gateway >public.pem
OPENSSL_MODULES=$scratch OPENSSL_CONF=$configuration qemu-riscv64 "$root/usr/bin/openssl" \
    dgst -sha256 -sign teasel:gateway -out signature message
openssl dgst -sha256 -verify public.pem -signature signature message

# No release of Debian has OpenSSL 1.1.1 for riscv64, so nothing here can load the engine.
riscv64-linux-gnu-nm --dynamic --defined-only "$built/libteasel_engine.so" | grep -w bind_engine
