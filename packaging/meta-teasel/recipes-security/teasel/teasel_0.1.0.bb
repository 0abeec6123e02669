SUMMARY = "Keys that never leave OP-TEE"
DESCRIPTION = "Trusted Applications that keep keys and secrets, an OpenSSL provider and a PKCS#11 \
               module that use them, the teasel command, and a tee-supplicant that loses no key."
SECTION = "security"
CVE_PRODUCT = "teasel"

# With those of optee-client, and of the crates that are linked in.
LICENSE = "Apache-2.0 & BSD-2-Clause & BSD-3-Clause & MIT"
LIC_FILES_CHKSUM = "\
    file://LICENSE;md5=3b83ef96387f14655fc854ddc3c6bd57 \
    file://../optee_client-4.5.0/LICENSE;md5=69663ab153298557a59c67a60a743e5b \
"

DEPENDS = "openssl openssl-native optee-os-tadevkit python3-cryptography-native"

require checkout.inc

# nooelint: oelint.vars.fileextrapaths,oelint.vars.outofcontext
FILESEXTRAPATHS:prepend := "${TEASEL_CHECKOUT}:"

# The supplicant's patch is for this release, whichever the rest of optee-client is.
# nooelint: oelint.vars.downloadfilename
SRC_URI = "${DEBIAN_MIRROR}/main/o/optee-client/optee-client_4.5.0.orig.tar.gz;name=client"
SRC_URI[client.sha256sum] = "ac6dc2c0c253ea228ea230e537211a45475771050faf4e66fe64321de3a0a652"

S = "${UNPACKDIR}/teasel"

inherit cargo features_check python3native

# It turns on this layer's changes to OP-TEE's recipes.
REQUIRED_DISTRO_FEATURES = "teasel"

TEASEL_DEV_KIT ?= "${STAGING_INCDIR}/optee/export-user_ta"
# The key that the firmware trusts. The default is OP-TEE's published one.
TEASEL_TA_KEY ?= "${TEASEL_DEV_KIT}/keys/default_ta.pem"
# Further options of `cargo xtask install`.
TEASEL_OPTIONS ?= ""

PACKAGECONFIG ??= ""
PACKAGECONFIG[production] = "--production"
PACKAGECONFIG[ta-arithmetic] = "--ta-arithmetic"

# Adds the checkout, and the crates that its lock files name, so that no list here can go stale.
# nooelint: oelint.task.noanonpython
python () {
    import re

    checkout = d.getVar("TEASEL_CHECKOUT")
    for name in sorted(os.listdir(checkout)):
        if name != "target" and not name.startswith("."):
            d.appendVar("SRC_URI", f" file://{name};subdir=teasel")

    crates = set()
    for lock in ("Cargo.lock", "tas/Cargo.lock"):
        path = os.path.join(checkout, lock)
        bb.parse.mark_dependency(d, path)
        with open(path) as file:
            crates.update(re.findall(r'name = "(.+)"\nversion = "(.+)"\nsource = .+\nchecksum = "(.+)"', file.read()))
    for name, version, checksum in sorted(crates):
        d.appendVar("SRC_URI", f" crate://crates.io/{name}/{version}")
        d.setVarFlag("SRC_URI", f"{name}-{version}.sha256sum", checksum)
}

do_compile[cleandirs] += "${B}/root"
do_compile[file-checksums] += "${@d.getVar('TEASEL_TA_KEY') + ':True' if not d.getVar('TEASEL_TA_KEY').startswith(d.getVar('TEASEL_DEV_KIT')) else ''}"
do_compile() {
    cargo build --frozen --manifest-path "${S}/Cargo.toml" --package xtask --target-dir "${B}/host"

    # The class has put a wrapper with LDFLAGS into CC, and those are not for TAs.
    export CC="${CC}" RUSTFLAGS="${RUSTFLAGS}" PYTHON3="${PYTHON}"
    # Python's cryptography loads OpenSSL's legacy provider.
    export OPENSSL_MODULES="${STAGING_LIBDIR_NATIVE}/ossl-modules"
    "${B}/host/debug/xtask" install --target "${RUST_HOST_SYS}" --sysroot "${STAGING_DIR_HOST}" \
        --dev-kit "${TEASEL_DEV_KIT}" --ta-key "${TEASEL_TA_KEY}" \
        --optee-client "${UNPACKDIR}/optee_client-4.5.0" \
        --build-dir "${B}/target" --destdir "${B}/root" \
        --without "engine,manual${@bb.utils.contains('DISTRO_FEATURES', 'systemd', '', ',systemd', d)}" \
        --bindir "${bindir}" --sbindir "${sbindir}" --libdir "${libdir}" --datadir "${datadir}" \
        --ta-dir "${nonarch_base_libdir}/optee_armtz" --systemd-dir "${systemd_system_unitdir}" \
        --udev-dir "${nonarch_base_libdir}/udev/rules.d" \
        ${PACKAGECONFIG_CONFARGS} ${TEASEL_OPTIONS}
}

do_install() {
    cp -R --no-preserve=ownership "${B}/root/." "${D}"
}

# The TAs are signed for one machine's firmware.
PACKAGE_ARCH = "${MACHINE_ARCH}"

PACKAGES =+ "${PN}-pkcs11 ${PN}-provider ${PN}-supplicant"

FILES:${PN} += "${nonarch_base_libdir}/optee_armtz ${systemd_system_unitdir}"
FILES:${PN}-pkcs11 += "${datadir}/p11-kit ${libdir}/pkcs11"
FILES:${PN}-provider += "${libdir}/ossl-modules ${sysconfdir}/teasel/provider.cnf"
FILES:${PN}-supplicant += "\
    ${libexecdir}/teasel \
    ${sbindir}/tee-supplicant \
    ${systemd_system_unitdir}/tee-supplicant* \
"

CONFFILES:${PN}-provider += "${sysconfdir}/teasel/provider.cnf"

# libteec is loaded at run time, so nothing else tells that it is needed.
RDEPENDS:${PN} += "optee-client"
RDEPENDS:${PN}-pkcs11 += "${PN}"
RDEPENDS:${PN}-provider += "${PN} openssl-conf"

# The files are stripped as in the build that is tested.
# nooelint: oelint.vars.insaneskip
INSANE_SKIP:${PN} += "already-stripped"
