require recipes-security/teasel/checkout.inc

# Teasel's tee-supplicant takes the place of this one, and keeps its unit and its user.
do_install[file-checksums] += "${TEASEL_CHECKOUT}/packaging/tee-supplicant.init:True"
do_install:append() {
    rm "${D}${sbindir}/tee-supplicant"
    rmdir --ignore-fail-on-non-empty "${D}${sbindir}"
    if [ -e "${D}${sysconfdir}/init.d/tee-supplicant" ]; then
        install -m 0755 "${TEASEL_CHECKOUT}/packaging/tee-supplicant.init" "${D}${sysconfdir}/init.d/tee-supplicant"
    fi
}

RDEPENDS:${PN}:append = " teasel-supplicant"
