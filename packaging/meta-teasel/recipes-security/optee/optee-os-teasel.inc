require recipes-security/teasel/checkout.inc

# Teasel's TAs call this service.
EXTRA_OEMAKE:append = " CFG_SYSTEM_PTA=y"

do_patch[file-checksums] += "${TEASEL_CHECKOUT}/firmware/optee:True"
do_patch[postfuncs] += "teasel_apply_fixes"

teasel_apply_fixes[doc] = "Applies those of Teasel's fixes that this OP-TEE needs"
teasel_apply_fixes() {
    "${TEASEL_CHECKOUT}/firmware/optee/apply.sh" "${S}"
}
