# shellcheck shell=bash
# In new namespaces, makes a throwaway Debian system on an empty directory, and runs a case in it.
# Usage: enter.sh DIRECTORY LAYER[:LAYER...] ARGUMENTS_OF_START...
set -euo pipefail
mount -t tmpfs tmpfs "$1"
cd "$1"
mkdir upper work root
mount -t overlay overlay -o "lowerdir=$2,upperdir=upper,workdir=work" root
cd root

mount -t proc proc proc
mkdir -p dev/net
for device in null zero random urandom net/tun; do
    : >"dev/$device"
    mount --bind "/dev/$device" "dev/$device"
done
ln -s /proc/self/fd dev/fd

# What installing the packages would have done.
cp usr/share/base-passwd/passwd.master etc/passwd
cp usr/share/base-passwd/group.master etc/group
echo 'haproxy:*:900:900::/var/lib/haproxy:' >>etc/passwd
echo 'stunnel4:*:901:901::/run/stunnel4:' >>etc/passwd
printf '%s\n' 'haproxy:*:900:' 'stunnel4:*:901:' >>etc/group
ln -s mawk usr/bin/awk
rm -r var/run
ln -s /run var/run

# The only network is the loopback interface, so the guides' servers are all here.
echo '127.0.0.1 localhost gateway.example server.example' >etc/hosts
echo 'hosts: files' >etc/nsswitch.conf
exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
    "$(command -v unshare)" --root=. /bin/bash /suite/programs/start.sh "${@:3}"
