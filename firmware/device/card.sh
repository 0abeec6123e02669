#!/bin/sh
# Writes the SD card of an i.MX7 SABRE board. Run under fakeroot.
# Usage: card.sh CARD U-BOOT BOOT-DIRECTORY ROOT-DIRECTORY
set -eu
card=$1 u_boot=$2 boot=$3 root=$4
PATH=$PATH:/usr/sbin:/sbin

truncate --size 512M "$card"
printf '%s\n' 'start=4MiB, size=28MiB, bootable' 'start=32MiB' | sfdisk --quiet "$card"

# The boot ROM looks 1 KiB into the card.
dd if="$u_boot" of="$card" bs=1k seek=1 conv=notrunc status=none
mkfs.ext2 -q -F -b 4096 -L boot -d "$boot" -E offset=$((4 << 20)),nodiscard "$card" 28M
# Linux 6.1 cannot mount a journal with checksums whose last block a power cut left half written.
mkfs.ext4 -q -F -O ^metadata_csum -b 4096 -L root -d "$root" -E offset=$((32 << 20)),nodiscard "$card" 480M
