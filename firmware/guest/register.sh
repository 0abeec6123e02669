#!/bin/sh
# Records unpacked packages as installed, so that dpkg on the board can add and upgrade others.
# Usage: register.sh ROOT PACKAGE...
set -eu
database=$1/var/lib/dpkg
shift
mkdir -p "$database/info" "$database/updates"
echo 1 >"$database/info/format"

for package; do
    name=$(dpkg-deb --show --showformat "\${binary:Package}" "$package")
    [ "$(dpkg-deb --field "$package" Multi-Arch)" = same ] || name=${name%:*}
    dpkg-deb --fsys-tarfile "$package" | tar -t | sed 's,^\./$,/.,; s,^\.,,; s,/$,,' \
        >"$database/info/$name.list"
    { echo 'Status: install ok installed'; dpkg-deb --field "$package"; echo; } >>"$database/status"
done
