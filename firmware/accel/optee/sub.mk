srcs-y += arithmetic.c
srcs-$(CFG_CRYPTO_RSA) += rsa.c
srcs-$(CFG_CRYPTO_ECC) += ecc.c
srcs-$(_CFG_CORE_LTC_EC25519) += curve25519.c
srcs-y += aes.c aes_cbc_a32.S aes_neon_a32.S
srcs-y += sha.c sha256_a32.S sha512_a32.S
ifeq ($(CFG_CRYPTO_GCM),y)
srcs-y += gcm.c ../../../arch/arm/crypto/ghash-ce-core_a32.S
endif

cflags-y += -Wall -Wextra -Werror -munaligned-access

# LibTomCrypt's structures depend on its own configuration.
cppflags-rsa.c-y += $(cppflags-libtomcrypt-core)
cppflags-curve25519.c-y += $(cppflags-libtomcrypt-core)

# The fix for CVE-2026-45614, which 4.10.0 itself lacks, adds an operation on public keys.
ifneq ($(findstring *validate,$(file <core/include/crypto/crypto_impl.h)),)
cppflags-ecc.c-y += -DTEASEL_CORE_VALIDATES_POINTS
endif

# Only the teasel_ symbols of the Rust library stay global: its own memcpy and
# compiler helpers must not replace those of the core. Its attributes declare
# short enums, which the linker objects to although none crosses the boundary.
teasel-object := $(sub-dir-out)/teasel_accel.o
libdeps += $(teasel-object)
cleanfiles += $(teasel-object)
$(teasel-object): $(sub-dir)/libteasel_accel_ffi.a
	@$(cmd-echo-silent) '  LD      $@'
	$(q)mkdir -p $(@D)
	$(q)$(LDcore) -r -z noexecstack -u teasel_rsa_public -o $@ $<
	$(q)$(OBJCOPYcore) --wildcard --keep-global-symbol='teasel_*' \
		--remove-section='.llvm*' --remove-section=.ARM.attributes $@
