#!/bin/sh
# Lays out a Debian root that boots with systemd and has no Teasel yet, and writes its initramfs.
# Usage: root.sh ROOT PACKAGES KERNEL CARD-INITRAMFS INITRAMFS
set -eu
root=$1 packages=$2 kernel=$3 card_initramfs=$4 initramfs=$5
umask 022
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$0")

for name in bin sbin lib; do
    mkdir -p "$root/usr/$name"
    ln -s "usr/$name" "$root/$name"
done
for package in "$packages"/*.deb; do
    dpkg-deb --fsys-tarfile "$package" |
        tar -x -C "$root" --keep-directory-symlink --no-same-owner \
            --exclude ./usr/share/doc --exclude ./usr/share/man --exclude ./usr/share/locale
done
"$here/../guest/register.sh" "$root" "$packages"/*.deb
tar -C "$here/root" --mode=a+rX,go-w -c . | tar -C "$root" -x --no-same-owner

# udev loads the driver of every device in the device tree, and QEMU lacks many of those.
release=$(ls "$kernel/lib/modules")
modprobe --dirname "$kernel" --set-version "$release" --config /dev/null --show-depends --all \
    optee crc32c_generic ext4 overlay autofs4 dm-crypt xts ecb algif_skcipher >"$root/modules"
mkdir -p "$root/lib/modules/$release"
awk '$1 == "insmod" { print $2 }' "$root/modules" | while read -r module; do
    cp "$module" "$root/lib/modules/$release"
done
rm "$root/modules"
cp "$kernel/lib/modules/$release"/modules.builtin* "$kernel/lib/modules/$release/modules.order" \
    "$root/lib/modules/$release"
depmod --basedir "$root" "$release"

# Linux unpacks one archive over the other.
mkdir "$root/initramfs"
install "$here/init" "$root/initramfs"
{
    cat "$card_initramfs"
    echo init | cpio --quiet --create --format newc --owner 0:0 --directory "$root/initramfs" | gzip
} >"$initramfs"
rm -r "$root/initramfs"

# What the packages' installation scripts would have done.
cd "$root"
mkdir -p dev proc run sys tmp
chmod 1777 tmp var/tmp
: >etc/machine-id
ln -s mawk usr/bin/awk
cd etc/systemd/system
mkdir -p multi-user.target.wants sysinit.target.wants
ln -s /lib/systemd/system/tee-supplicant.service multi-user.target.wants
ln -s ../board-agent.service sysinit.target.wants
ln -s /lib/systemd/system/multi-user.target default.target
for unit in getty.target serial-getty@.service systemd-firstboot.service ldconfig.service \
    systemd-hwdb-update.service systemd-journal-catalog-update.service timers.target e2scrub_reap.service; do
    ln -s /dev/null "$unit"
done
