#!/bin/sh
# Builds a 32-bit Arm kernel. Usage: build.sh SOURCE CONFIG OUT
# OUT gets zImage, the full configuration, and the sources that i.MX7 device trees include.
set -eu
source=$1 fragment=$2 out=$3

export ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf-
export KBUILD_BUILD_USER=teasel KBUILD_BUILD_HOST=teasel
cd "$source"

# Interrupt at the first byte received, so that the UART's ageing timer never runs. QEMU leaves the
# interrupt raised if that timer fires while the driver empties the FIFO, and the board hangs.
sed -i 's/^#define RXTL_DEFAULT .*/#define RXTL_DEFAULT 1/' drivers/tty/serial/imx.c
grep -qx '#define RXTL_DEFAULT 1' drivers/tty/serial/imx.c

make KCONFIG_ALLCONFIG="$fragment" allnoconfig
if grep '^CONFIG_' "$fragment" | grep -vxFf .config; then
    echo "Kconfig dropped the options above" >&2
    exit 1
fi
make -j"$(nproc)" zImage

mkdir -p "$out/dts"
cp arch/arm/boot/zImage "$out"
cp .config "$out/config"
cp arch/arm/boot/dts/imx7* "$out/dts"
cp -RL include/dt-bindings "$out/dts"
