#!/bin/sh
# Completes Debian's armhf kernel for the SABRE board with the four modules that Debian leaves out:
# two for the TEE, one for the CPU's frequency, and one for the expander that resets the Ethernet PHY.
# Usage: debian.sh PACKAGES OUT
# PACKAGES holds the kernel, its headers, kbuild and its source, unpacked. OUT gets zImage,
# imx7d-sdb.dtb and lib/modules.
set -eu
packages=$1 out=$2
umask 022
PATH=$PATH:/usr/sbin:/sbin

release=$(ls "$packages/lib/modules")
headers=$packages/usr/src/linux-headers-$release
sed -i "s,^include /usr/src,include $packages/usr/src," "$headers/Makefile"

mkdir "$packages/source"
cd "$packages/source"
tar -xf "$packages"/usr/src/linux-source-*.tar.xz --strip-components 1 --wildcards \
    --no-wildcards-match-slash '*/scripts/mod' '*/drivers/tee' \
    '*/drivers/gpio/gpio-74x164.c' '*/drivers/cpufreq/imx-cpufreq-dt.c' '*/drivers/cpufreq/cpufreq-dt.h'
ln -s "${headers%armmp}common/include" .

# build DIRECTORY [VARIABLE...]
build() {
    directory=$1
    shift
    make -C "$headers" M="$PWD/$directory" -j"$(nproc)" CROSS_COMPILE=arm-linux-gnueabihf- "$@"
}

# Debian's modpost takes the host's pointer size for the target's.
build scripts/mod MODPOST=/bin/true
cp scripts/mod/modpost "$headers/scripts/mod"

echo 'obj-m := tee/ gpio/gpio-74x164.o cpufreq/imx-cpufreq-dt.o' >drivers/Kbuild
build drivers CONFIG_TEE=m CONFIG_OPTEE=m

modules=$out/lib/modules/$release
mkdir -p "$modules/extra"
mv "$packages/lib/modules/$release"/kernel "$packages/lib/modules/$release"/modules.* "$modules"
for module in tee/tee tee/optee/optee gpio/gpio-74x164 cpufreq/imx-cpufreq-dt; do
    arm-linux-gnueabihf-objcopy --strip-debug "drivers/$module.ko" "$modules/extra/${module##*/}.ko"
done
# A gateway has no screen, camera or loudspeaker.
rm -r "$modules/kernel/sound" "$modules/kernel/drivers/gpu" "$modules/kernel/drivers/media"
depmod --basedir "$out" "$release"

cp "$packages/boot/vmlinuz-$release" "$out/zImage"
cp "$packages/usr/lib/linux-image-$release/imx7d-sdb.dtb" "$out"
