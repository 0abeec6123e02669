#!/bin/bash
# Lays out the emulated board's root from Debian packages, running nothing of theirs on the host
# but a Python of the host's own architecture.
# Usage: assemble.sh ROOT TRIPLET BOOKWORM BULLSEYE TRIXIE HOST_PYTHON [PACKAGE...]
# The four after TRIPLET are directories of packages.
set -euo pipefail
umask 022
root=$1 triplet=$2 bookworm=$3 bullseye=$4 trixie=$5 host_python=$6
shift 6

# unpack DIRECTORY PACKAGE...
unpack() {
    local into=$1 name package
    shift
    for name in bin sbin lib; do
        mkdir -p "$into/usr/$name"
        ln -sfn "usr/$name" "$into/$name"
    done
    for package; do
        dpkg-deb --fsys-tarfile "$package" |
            tar -x -C "$into" --keep-directory-symlink --no-same-owner \
                --exclude=./usr/share/{doc,man,info,locale,perl}
    done
}

# wrap NAME LOADER PREFIX PROGRAM: runs another release's program with that release's libraries,
# which, unlike LD_LIBRARY_PATH, its children do not inherit.
wrap() {
    printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' \
        "$2" "$3/usr/lib/$triplet" "$3/$4" >"$root$1"
    chmod +x "$root$1"
}

unpack "$root" "$bookworm"/*.deb "$@"
"$(dirname "$0")/register.sh" "$root" "$bookworm"/*.deb "$bullseye"/libssl1.1_*.deb "$@"
loader=/lib/$(basename "$root"/usr/lib/ld-linux*)

# OpenSSL 1.1.1 and its PKCS#11 engine go beside 3.0. They share bookworm's openssl.cnf.
unpack "$root/opt/bullseye" "$bullseye"/*.deb
mv "$root/usr/bin/openssl" "$root/usr/bin/openssl3"
mv "$root/opt/bullseye/usr/bin/openssl" "$root/usr/bin"
mv "$root/opt/bullseye/usr/lib/$triplet"/{libssl.so.1.1,libcrypto.so.1.1,engines-1.1} \
    "$root/usr/lib/$triplet"

rm "$root/opt/bullseye/bin"
mkdir "$root/opt/bullseye/bin"
for program in sbin/nginx sbin/mosquitto bin/{curl,mosquitto_pub,mosquitto_sub,python3}; do
    wrap "/opt/bullseye/bin/${program#*/}" "$loader" /opt/bullseye "usr/$program"
done

unpack "$root/opt/trixie" "$trixie"/*.deb
wrap /usr/bin/openssl35 "/opt/trixie$loader" /opt/trixie usr/bin/openssl

# What the packages' installation scripts would have done. Python without its bytecode takes
# many seconds to start under emulation.
compile=(-m compileall -q -x '/(test|lib2to3|distutils|pydoc_data)/' --invalidation-mode unchecked-hash)
/usr/bin/python3 "${compile[@]}" -d /usr/lib/python3.11 "$root/usr/lib/python3.11"
unpack "$root/python" "$host_python"/*.deb
"$root/python/usr/bin/python3.9" "${compile[@]}" -d /opt/bullseye/usr/lib/python3.9 \
    "$root/opt/bullseye/usr/lib/python3.9"
rm -r "$root/python"

cd "$root"
ln -s mawk usr/bin/awk
ln -s which.debianutils usr/bin/which
for applet in nc vi xxd; do
    ln -s busybox "usr/bin/$applet"
done
ln -s /proc/mounts etc/mtab
ln -s var/lib/optee-client/data data
rm -rf var/run
ln -s /run var/run
mkdir -p dev proc sys run tmp mnt media root etc/teasel usr/lib/optee_armtz usr/local/bin \
    var/lib/optee-client/data var/lib/nginx var/log/nginx
chmod 1777 var/tmp
