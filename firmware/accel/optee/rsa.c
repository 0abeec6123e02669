/* RSA, through LibTomCrypt's table of arithmetic and the weak key generator. */

#include <assert.h>
#include <crypto/crypto.h>
#include <crypto/crypto_impl.h>
#include <initcall.h>
#include <mbedtls/bignum.h>
#include <string.h>
#include <string_ext.h>
#include <tomcrypt_private.h>

#include "arithmetic.h"

static_assert(sizeof(mbedtls_mpi_uint) == sizeof(uint32_t));

static struct teasel_span limbs_of(const void *bignum)
{
	const mbedtls_mpi *mpi = bignum;

	if (!mpi)
		return (struct teasel_span){ };
	return (struct teasel_span){ mpi->MBEDTLS_PRIVATE(p),
				     mpi->MBEDTLS_PRIVATE(n) };
}

/* Copies the input, once, to the width of the modulus */
static bool load_block(struct teasel_rsa_call *call, const uint8_t *in,
		       size_t len)
{
	for (; len > call->len; len--)
		if (*in++)
			return false;
	memcpy(call->block + call->len - len, in, len);
	return true;
}

static int exptmod(const unsigned char *in, unsigned long inlen,
		   unsigned char *out, unsigned long *outlen, int which,
		   const rsa_key *key)
{
	bool is_private = which == PK_PRIVATE && key->type == PK_PRIVATE;
	enum teasel_status status = TEASEL_UNSUPPORTED;
	struct teasel_rsa_call call = {
		.n = limbs_of(key->N),
		.e = limbs_of(key->e),
		.d = limbs_of(key->d),
		.p = limbs_of(key->p),
		.q = limbs_of(key->q),
		.dp = limbs_of(key->dP),
		.dq = limbs_of(key->dQ),
		.q_inverse = limbs_of(key->qP),
		.len = mbedtls_mpi_size(key->N),
	};

	if (!in || !out || call.len > sizeof(call.block) || call.len > *outlen) {
		status = TEASEL_UNSUPPORTED;
	} else if (!load_block(&call, in, inlen)) {
		status = TEASEL_REJECTED;
	} else if (is_private) {
		status = teasel_rsa_private(&call);
	} else if (which == PK_PUBLIC) {
		status = teasel_rsa_public(&call);
	}
	teasel_wipe_stack();

	if (status == TEASEL_OK) {
		memcpy(out, call.block, call.len);
		*outlen = call.len;
	}
	memzero_explicit(call.block, sizeof(call.block));

	switch (status) {
	case TEASEL_OK:
		return CRYPT_OK;
	case TEASEL_UNSUPPORTED:
		return rsa_exptmod(in, inlen, out, outlen, which, key);
	case TEASEL_REJECTED:
		return CRYPT_PK_INVALID_SIZE;
	default:
		return CRYPT_ERROR;
	}
}

static TEE_Result install_exptmod(void)
{
	ltc_mp.rsa_me = exptmod;
	return TEE_SUCCESS;
}
service_init(install_exptmod);

static int store(struct bignum *to, const uint32_t *limbs, size_t bits)
{
	return mbedtls_mpi_read_binary_le((mbedtls_mpi *)to,
					  (const uint8_t *)limbs,
					  ROUNDUP_DIV(bits, 8));
}

TEE_Result crypto_acipher_gen_rsa_key(struct rsa_keypair *key, size_t key_size)
{
	struct teasel_span e = limbs_of(key->e);
	struct teasel_rsa_pair pair = { };
	size_t half = ROUNDUP_DIV(key_size, 2);
	enum teasel_status status = teasel_rsa_generate(&pair, key_size, &e);
	TEE_Result res = TEE_SUCCESS;

	teasel_wipe_stack();
	if (status == TEASEL_UNSUPPORTED)
		res = sw_crypto_acipher_gen_rsa_key(key, key_size);
	else if (status != TEASEL_OK)
		res = TEE_ERROR_BAD_PARAMETERS;
	else if (store(key->n, pair.n, key_size) ||
		 store(key->d, pair.d, key_size) ||
		 store(key->p, pair.p, half) || store(key->q, pair.q, half) ||
		 store(key->dp, pair.dp, half) ||
		 store(key->dq, pair.dq, half) ||
		 store(key->qp, pair.q_inverse, half))
		res = TEE_ERROR_OUT_OF_MEMORY;

	memzero_explicit(&pair, sizeof(pair));
	return res;
}
