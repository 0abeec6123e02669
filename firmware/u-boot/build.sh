#!/bin/sh
# Builds U-Boot for the i.MX7 SABRE board. Usage: build.sh SOURCE CONFIG OUT
set -eu
source=$1 fragment=$2 out=$3

export CROSS_COMPILE=arm-linux-gnueabihf-
cd "$source"
make mx7dsabresd_defconfig
cat "$fragment" >>.config
make olddefconfig
make -j"$(nproc)"
cp u-boot-dtb.imx tools/mkimage "$out"
