#!/bin/bash
# Unpacks a directory of Debian packages, and runs nothing of theirs.
# Usage: unpack.sh ROOT PACKAGES [OTHER_ROOT]
# The packages that OTHER_ROOT has are left out.
set -euo pipefail
umask 022
root=$1 packages=$2 other=${3-}

for name in bin sbin lib lib64; do
    mkdir -p "$root/usr/$name"
    ln -s "usr/$name" "$root/$name"
done
for package in "$packages"/*.deb; do
    name=${package##*/}
    if [[ $other ]] && grep -qxF "Package: ${name%%_*}" "$other/var/lib/dpkg/status"; then
        continue
    fi
    dpkg-deb --fsys-tarfile "$package" |
        tar -x -C "$root" --keep-directory-symlink --no-same-owner \
            --exclude=./usr/share/{doc,man,info,locale,perl}
done
