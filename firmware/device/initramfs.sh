#!/bin/sh
# Packs the initramfs, which opens the root through dm-verity.
# Usage: initramfs.sh TOOLS KERNEL OUT
# TOOLS is a root with busybox and dmsetup, and KERNEL is what firmware/linux/debian.sh wrote.
set -eu
tools=$1 kernel=$2 out=$3
umask 022
PATH=$PATH:/usr/sbin:/sbin
init=$(dirname "$0")/init

tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
chmod 755 "$tree"
cd "$tree"
mkdir bin dev lib modules root
install "$init" "$tree"
cp "$tools/bin/busybox" "$tools/sbin/dmsetup" bin

# The libraries that the programs need, and those that these need in turn.
until [ "${known-}" = "$(ls lib)" ] && [ -n "${known-}" ]; do
    known=$(ls lib)
    for name in $(find bin lib -type f -exec arm-linux-gnueabihf-objdump -p {} + | sed -n 's/^ *NEEDED *//p'); do
        cp "$(find "$tools" -path "*/arm-linux-gnueabihf/$name")" lib
    done
done

# Numbered in the order in which they load.
modprobe --dirname "$kernel" --set-version "$(ls "$kernel/lib/modules")" --config /dev/null \
    --show-depends --all gpio-mxc sdhci-esdhc-imx sha256-arm dm-verity squashfs >list
awk '$1 == "insmod" && !seen[$2]++ { print ++count + 10, $2 }' list | while read -r number file; do
    cp "$file" "modules/$number-${file##*/}"
done
rm list

find . | sort | cpio --quiet --create --format newc --owner 0:0 | gzip -9n >"$out"
