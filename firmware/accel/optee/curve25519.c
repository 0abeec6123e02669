/* X25519 and pure Ed25519, in place of LibTomCrypt's. */

#include <crypto/crypto.h>
#include <stdlib.h>
#include <stdlib_ext.h>
#include <string.h>
#include <tomcrypt_private.h>

#include "arithmetic.h"
#include "replace.h"

#define KEY_LEN		32
#define SIGNATURE_LEN	64

REPLACES(tweetnacl_crypto_scalarmult);
int __wrap_tweetnacl_crypto_scalarmult(unsigned char *product,
				       const unsigned char *scalar,
				       const unsigned char *point)
{
	teasel_x25519(scalar, point, product);
	teasel_wipe_stack();
	return 0;
}

REPLACES(tweetnacl_crypto_scalarmult_base);
int __wrap_tweetnacl_crypto_scalarmult_base(unsigned char *product,
					    const unsigned char *scalar)
{
	static const unsigned char base[KEY_LEN] = { 9 };

	return __wrap_tweetnacl_crypto_scalarmult(product, scalar, base);
}

REPLACES(tweetnacl_crypto_sign_keypair);
int __wrap_tweetnacl_crypto_sign_keypair(prng_state *prng __unused,
					 int index __unused, unsigned char *key,
					 unsigned char *seed)
{
	if (crypto_rng_read(seed, KEY_LEN))
		return CRYPT_ERROR_READPRNG;
	teasel_ed25519_public(seed, key);
	teasel_wipe_stack();
	return 0;
}

/*
 * Signing reads the message twice. Were it to change in between, two
 * signatures could share a nonce, which gives the key away.
 */
static void *private_copy(const uint8_t *message, size_t len)
{
	void *copy = malloc(MAX(len, 1U));

	return copy ? memcpy(copy, message, len) : NULL;
}

REPLACES(crypto_acipher_ed25519_sign);
TEE_Result __wrap_crypto_acipher_ed25519_sign(struct ed25519_keypair *key,
					      const uint8_t *msg,
					      size_t msg_len, uint8_t *sig,
					      size_t *sig_len)
{
	uint8_t signature[SIGNATURE_LEN] = { };
	size_t room = *sig_len;
	void *copy = NULL;

	*sig_len = SIGNATURE_LEN;
	if (room < SIGNATURE_LEN)
		return TEE_ERROR_SHORT_BUFFER;
	copy = private_copy(msg, msg_len);
	if (!copy)
		return TEE_ERROR_OUT_OF_MEMORY;

	teasel_ed25519_sign(key->priv, &(struct teasel_span){ copy, msg_len },
			    signature);
	teasel_wipe_stack();
	free_wipe(copy);
	memcpy(sig, signature, SIGNATURE_LEN);
	return TEE_SUCCESS;
}

REPLACES(crypto_acipher_ed25519_verify);
TEE_Result __wrap_crypto_acipher_ed25519_verify(struct ed25519_public_key *key,
						const uint8_t *msg,
						size_t msg_len,
						const uint8_t *sig,
						size_t sig_len)
{
	enum teasel_status status = TEASEL_REJECTED;
	uint8_t signature[SIGNATURE_LEN] = { };
	void *copy = NULL;

	if (sig_len != SIGNATURE_LEN)
		return TEE_ERROR_BAD_PARAMETERS;
	copy = private_copy(msg, msg_len);
	if (!copy)
		return TEE_ERROR_OUT_OF_MEMORY;

	memcpy(signature, sig, SIGNATURE_LEN);
	status = teasel_ed25519_verify(key->pub,
				       &(struct teasel_span){ copy, msg_len },
				       signature);
	free_wipe(copy);
	return status == TEASEL_OK ? TEE_SUCCESS : TEE_ERROR_SIGNATURE_INVALID;
}
