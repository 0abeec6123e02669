#!/bin/sh
# Runs measure-3 with the emulated board's OpenSSL 3.5, on a key that it makes if need be.
# Usage: measure-3.5.sh native-3|provider lattice-TYPE 0
set -eu
name=${2#lattice-}
[ -e "keys/$name.key" ] || openssl35 genpkey -algorithm "$name" -out "keys/$name.key"
./install-key.sh teasel "$name" >&2
# That script names the loader and libraries of OpenSSL 3.5, and then its program.
exec sh -c "$(sed 's|[^ ]*/bin/openssl |./measure-3 |' /usr/bin/openssl35)" sh "$@"
