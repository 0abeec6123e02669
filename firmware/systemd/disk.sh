#!/bin/sh
# Writes the disk of a new device: the root's changes, the store, and three blank partitions.
# Usage: disk.sh DISK
set -eu
PATH=$PATH:/usr/sbin:/sbin

truncate --size 256M "$1"
sfdisk --quiet "$1" <<END
label: gpt
start=1MiB, size=63MiB, name=changes
start=64MiB, size=32MiB, name=store
start=96MiB, size=16MiB, name=data
start=112MiB, size=16MiB, name=spare
start=128MiB, size=16MiB, name=other
END
mkfs.ext4 -q -F -O ^metadata_csum -b 4096 -E offset=$((1 << 20)),nodiscard "$1" 63M
mkfs.ext4 -q -F -O ^metadata_csum -b 4096 -E offset=$((64 << 20)),nodiscard "$1" 32M
