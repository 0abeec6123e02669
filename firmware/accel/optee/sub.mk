srcs-y += arithmetic.c properties.c
srcs-$(CFG_CRYPTO_RSA) += rsa.c
srcs-$(CFG_CRYPTO_ECC) += ecc.c
srcs-$(_CFG_CORE_LTC_EC25519) += curve25519.c
srcs-y += aes.c aes_neon_a32.S aes_serial_a32.S
srcs-y += sha.c sha256_a32.S sha512_a32.S
ifeq ($(CFG_CRYPTO_GCM),y)
srcs-y += gcm.c ../../../arch/arm/crypto/ghash-ce-core_a32.S
endif

# The linker sends the core's calls of these to our __wrap_ functions. That needs no patch, and the
# compiler checks each against the core's own declaration.
teasel-replaced := crypto_acipher_gen_rsa_key \
	crypto_acipher_rsanopad_encrypt crypto_acipher_rsanopad_decrypt \
	crypto_acipher_ed25519_sign crypto_acipher_ed25519_verify tweetnacl_crypto_sign_keypair \
	tweetnacl_crypto_scalarmult tweetnacl_crypto_scalarmult_base \
	internal_aes_gcm_set_key internal_aes_gcm_ghash_update internal_aes_gcm_update_payload_blocks

# These two reach into the core's threads and memory, as they are in the version that was tested.
ifeq ($(CFG_OPTEE_REVISION_MAJOR).$(CFG_OPTEE_REVISION_MINOR)-$(CFG_WITH_USER_TA),4.10-y)
srcs-$(CFG_REE_FS_TA) += ta_cache.c
srcs-y += call_path.c
teasel-replaced += thread_get_id thread_get_tsd vm_check_access_rights phys_to_virt
teasel-replaced += $(if $(filter y,$(CFG_REE_FS_TA)),shdr_load_pub_key)
endif
ldflags-external += $(addprefix --wrap=,$(teasel-replaced))

cflags-y += -Wall -Wextra -Werror -munaligned-access

# LibTomCrypt's structures depend on its own configuration.
cppflags-rsa.c-y += $(cppflags-libtomcrypt-core)
cppflags-curve25519.c-y += $(cppflags-libtomcrypt-core)

# The fix for CVE-2026-45614, which 4.10.0 itself lacks, adds an operation on public keys.
ifneq ($(findstring *validate,$(file <core/include/crypto/crypto_impl.h)),)
cppflags-ecc.c-y += -DTEASEL_CORE_VALIDATES_POINTS
endif

# Before 3.21, Ed25519 verifies with a key pair.
ifeq ($(findstring struct ed25519_public_key,$(file <core/include/crypto/crypto.h)),)
cppflags-curve25519.c-y += -Ded25519_public_key=ed25519_keypair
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
