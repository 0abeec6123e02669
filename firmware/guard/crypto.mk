# OP-TEE includes every core/drivers/crypto/*/crypto.mk, after the platform's configuration.

ifeq ($(PLATFORM),imx)
core-platform-subdirs += core/drivers/crypto/teasel-guard

# Only the i.MX7's registers are known here.
CFG_TEASEL_GUARD := $(if $(filter y,$(CFG_MX7)),y,n)

# Where the CAAM does no cryptography, it seeds Fortuna and then rests: no call waits for a job,
# and Linux may stop its clock. Before 4.1 its driver has no such mode.
ifeq ($(CFG_NXP_CAAM)-$(CFG_CRYPTO_DRIVER),y-n)
override CFG_WITH_SOFTWARE_PRNG := y
ifeq ($(findstring crypto_rng_init,$(file <core/drivers/crypto/caam/caam_rng.c)),)
CFG_TEASEL_SEED_FORTUNA := y
endif
endif
endif
