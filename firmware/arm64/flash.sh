#!/bin/sh
# Builds the secure flash of QEMU's virt machine: Trusted Firmware-A, which starts Debian's own
# OP-TEE and then Debian's own kernel.
# Usage: flash.sh TF-A-SOURCE UNPACKED-PACKAGES OUT
set -eu
source=$1 packages=$2 out=$3
optee=$packages/usr/lib/optee/vexpress-qemu_armv8a

make -C "$source" -j"$(nproc)" CROSS_COMPILE=aarch64-linux-gnu- PLAT=qemu LOG_LEVEL=20 \
    QEMU_USE_GIC_DRIVER=QEMU_GICV3 SPD=opteed BL32_RAM_LOCATION=tdram \
    BL32="$optee/tee-header_v2.bin" BL32_EXTRA1="$optee/tee-pager_v2.bin" \
    BL32_EXTRA2="$optee/tee-pageable_v2.bin" \
    ARM_LINUX_KERNEL_AS_BL33=1 BL33="$(echo "$packages"/boot/vmlinuz-*)" bl1 fip

# The first stage looks for the package at 256 KiB.
cp "$source/build/qemu/release/bl1.bin" "$out/flash.bin"
dd if="$source/build/qemu/release/fip.bin" of="$out/flash.bin" bs=256k seek=1 status=none
