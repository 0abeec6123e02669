#!/bin/sh
# Turns the emulated board's Debian into a device's, and packs it.
# Usage: root.sh IMAGE TREE DEBIAN KERNEL PACKAGE... -- DIRECTORY...
# TREE's files are linked to those of DEBIAN and KERNEL, so they are replaced and never written to.
set -eu
image=$1 tree=$2 debian=$3 kernel=$4
shift 4
umask 022
firmware=$(dirname "$0")/..

cp -al "$debian" "$tree"
cp -al "$kernel/lib/modules" "$tree/usr/lib"
rm -r "${tree:?}/opt" "$tree/usr/bin/openssl35"
ln -s ../bin/busybox "$tree/usr/sbin/init"
ln -s ../bin/busybox "$tree/usr/sbin/modprobe"
ln -s ../run/resolv.conf "$tree/etc/resolv.conf"
cp --remove-destination "$firmware/guest/root/etc/hosts" "$tree/etc"
cp --remove-destination "$debian/var/lib/dpkg/status" "$tree/var/lib/dpkg"

while [ "$1" != -- ]; do
    dpkg-deb --extract "$1" "$tree"
    "$firmware/guest/register.sh" "$tree" "$1"
    shift
done
shift

# The checkout's modes depend on its owner's umask.
tar -C "$firmware/device/root" --mode=a+rX,go-w -c . | tar -C "$tree" -x --no-same-owner
for directory; do
    cp -RT --remove-destination "$directory/" "$tree"
done
if [ -d "$tree/etc/inittab.d" ]; then
    awk 1 "$tree/etc/inittab" "$tree"/etc/inittab.d/* >"$tree/etc/inittab.new"
    mv "$tree/etc/inittab.new" "$tree/etc/inittab"
fi

unset SOURCE_DATE_EPOCH
mksquashfs "$tree" "$image" -all-root -root-mode 755 -no-xattrs -no-progress -comp lz4 \
    -mkfs-time 0 -all-time 0 -exit-on-error
