#!/bin/sh
# Writes the SD card of an i.MX7 SABRE board. Usage: card.sh CARD U-BOOT FIT ROOT
# The store comes last, so that the first 384 MiB can be replaced without touching it.
set -eu
card=$1 u_boot=$2 fit=$3 root=$4
PATH=$PATH:/usr/sbin:/sbin

# put FILE FROM TO, in KiB
put() {
    size=$(stat --format %s "$1") room=$((($3 - $2) << 10))
    if [ "$size" -gt "$room" ]; then
        echo "${1##*/} has $size bytes, and the card has room for $room" >&2
        exit 1
    fi
    dd if="$1" of="$card" bs=1M seek="$2"K oflag=seek_bytes conv=notrunc status=none
}

truncate --size 512M "$card"
# U-Boot reads partition 1 by the sectors in firmware/u-boot/sabre.config.
printf '%s\n' 'start=4MiB, size=12MiB, type=da' 'start=16MiB, size=368MiB' 'start=384MiB' |
    sfdisk --quiet "$card"

# The boot ROM looks 1 KiB into the card.
put "$u_boot" 1 $((4 << 10))
put "$fit" $((4 << 10)) $((16 << 10))
put "$root" $((16 << 10)) $((384 << 10))
# Linux 6.1 cannot mount a journal with checksums whose last block a power cut left half written.
mkfs.ext4 -q -F -O ^metadata_csum -b 4096 -i 4096 -L store -E offset=$((384 << 20)),nodiscard "$card" 128M
