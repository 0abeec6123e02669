#!/bin/sh
# Builds U-Boot for the i.MX7 SABRE board. Usage: build.sh SOURCE CONFIG OUT
# OUT gets the parts of a boot image, which lack only a key, and the tools that join them.
set -eu
source=$1 fragment=$2 out=$3

export CROSS_COMPILE=arm-linux-gnueabihf-
cd "$source"

# The board and HAB select the CAAM's driver, although neither needs it.
sed -i '/select FSL_CAAM/d' arch/arm/mach-imx/Kconfig arch/arm/mach-imx/mx7/Kconfig
# Its environment has scripts that search for something to boot.
sed -i 's/^#include <config_distro_bootcmd.h>/#define BOOTENV/' include/configs/mx7dsabresd.h

cat "$fragment" >>configs/mx7dsabresd_defconfig
make mx7dsabresd_defconfig
if grep '^CONFIG_' "$fragment" | grep -vxFf .config ||
    sed -n 's/^# \(CONFIG_.*\) is not set$/\1=y/p' "$fragment" | grep -xFf - .config; then
    echo "Kconfig overruled the options above" >&2
    exit 1
fi
make -j"$(nproc)"
cp u-boot-nodtb.bin u-boot.dtb tools/mkimage tools/fdt_add_pubkey tools/fit_check_sign "$out"
cp u-boot-dtb.cfgout "$out/imximage.cfg"
