# OP-TEE includes every core/drivers/crypto/*/crypto.mk, after the platform's configuration.

# The code here is for a Cortex-A7 that has no crypto driver, such as the CAAM's, in its place.
teasel-needs := $(arm32-platform-cpuarch)-$(CFG_WITH_VFP)-$(CFG_CRYPTOLIB_NAME)
teasel-rivals := $(CFG_CRYPTO_DRIVER) $(CFG_WITH_PAGER) $(CFG_SCTLR_ALIGNMENT_CHECK)
ifeq ($(teasel-needs)-$(filter y,$(teasel-rivals)),cortex-a7-y-tomcrypt-)
CFG_TEASEL_ACCEL ?= y
endif

ifeq ($(CFG_TEASEL_ACCEL),y)
core-platform-subdirs += core/drivers/crypto/teasel

$(call force,CFG_CORE_CRYPTO_AES_ACCEL,y)
$(call force,CFG_CORE_CRYPTO_SHA1_ACCEL,y)
$(call force,CFG_CORE_CRYPTO_SHA256_ACCEL,y)
$(call force,CFG_CORE_CRYPTO_SHA512_ACCEL,y)
$(call force,CFG_CRYPTO_DRV_ECC,y)

# OP-TEE 3.19 reads this file only after it has settled these.
override CFG_AES_GCM_TABLE_BASED := n
_CFG_CORE_LTC_AES_ACCEL := y
_CFG_CORE_LTC_SHA1_ACCEL := y
_CFG_CORE_LTC_SHA256_ACCEL := y

# Public-key arithmetic works on the thread's stack, not in the pool that all threads share.
# This is STACK_BYTES of src/lib.rs.
CFG_TEASEL_STACK := 40960
override CFG_STACK_THREAD_EXTRA := $(shell expr $(CFG_STACK_THREAD_EXTRA) + $(CFG_TEASEL_STACK))
endif
