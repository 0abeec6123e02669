#!/bin/sh
# Packs the modules that Debian's kernel needs to reach the root and the TEE.
# Usage: initrd.sh UNPACKED-PACKAGES OUT
set -eu
packages=$1 out=$2
tree=$out/initrd
mkdir -p "$tree/dev" "$tree/root" "$tree/modules"
cp "$packages/usr/bin/busybox" "$(dirname "$0")/init" "$tree"

# Numbered in the order of their dependencies. Some are built in, depending on the kernel.
number=10
for module in virtio_blk squashfs overlay crc16 mbcache jbd2 crc32c_generic ext4 tee optee; do
    find "$packages" -name "$module.ko.xz" -exec xz -dc {} + >"$tree/modules/$number-$module.ko"
    number=$((number + 1))
done
find "$tree/modules" -empty -delete

(cd "$tree" && find . | cpio --quiet --create --format newc --owner 0:0) >"$out/initrd.cpio"
rm -r "$tree"
