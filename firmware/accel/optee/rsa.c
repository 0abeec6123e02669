/* RSA, through LibTomCrypt's table of arithmetic and the core's own functions. */

#include <assert.h>
#include <crypto/crypto.h>
#include <crypto/crypto_impl.h>
#include <initcall.h>
#include <mbedtls/bignum.h>
#include <string.h>
#include <string_ext.h>
#include <tomcrypt_private.h>

#include "arithmetic.h"
#include "replace.h"

/* Mbed TLS 2, in OP-TEE 3, does not hide its fields */
#ifndef MBEDTLS_PRIVATE
#define MBEDTLS_PRIVATE(field)	field
#endif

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

/*
 * Moves a number's leading zeroes, but for its last byte, to its end, and
 * counts them. They tell whether a plaintext is well padded, so neither
 * branches nor addresses depend on them.
 */
static size_t strip_zeroes(uint8_t *block, size_t len)
{
	uint32_t still_zero = 1;
	size_t zeroes = 0;

	for (size_t n = 0; n + 1 < len; n++) {
		still_zero &= ((uint32_t)block[n] - 1) >> 31;
		zeroes += still_zero;
	}
	for (size_t bit = 0; BIT(bit) < len; bit++) {
		uint32_t mask = -(zeroes >> bit & 1);

		asm ("" : "+r" (mask));
		for (size_t n = 0, from = BIT(bit); n < len; n++, from++) {
			uint8_t shifted = from < len ? block[from] : 0;

			block[n] ^= (block[n] ^ shifted) & mask;
		}
	}
	return zeroes;
}

/* OP-TEE's own version would hold the lock of the shared pool throughout */
static TEE_Result unpadded(const rsa_key *key, const uint8_t *src,
			   size_t src_len, uint8_t *dst, size_t *dst_len)
{
	uint8_t block[_CFG_CORE_LTC_BIGNUM_MAX_BITS / 8] = { };
	unsigned long len = sizeof(block);
	TEE_Result res = TEE_SUCCESS;
	size_t stripped = 0;

	switch (exptmod(src, src_len, block, &len, key->type, key)) {
	case CRYPT_OK:
		stripped = len - strip_zeroes(block, len);
		if (*dst_len < stripped)
			res = TEE_ERROR_SHORT_BUFFER;
		else
			memcpy(dst, block, MIN(*dst_len, (size_t)len));
		*dst_len = stripped;
		break;
	case CRYPT_PK_INVALID_SIZE:
		res = TEE_ERROR_BAD_PARAMETERS;
		break;
	default:
		res = TEE_ERROR_GENERIC;
	}
	memzero_explicit(block, sizeof(block));
	return res;
}

REPLACES(crypto_acipher_rsanopad_encrypt);
TEE_Result __wrap_crypto_acipher_rsanopad_encrypt(struct rsa_public_key *key,
						  const uint8_t *src,
						  size_t src_len, uint8_t *dst,
						  size_t *dst_len)
{
	rsa_key public = { .type = PK_PUBLIC, .e = key->e, .N = key->n };

	return unpadded(&public, src, src_len, dst, dst_len);
}

REPLACES(crypto_acipher_rsanopad_decrypt);
TEE_Result __wrap_crypto_acipher_rsanopad_decrypt(struct rsa_keypair *key,
						  const uint8_t *src,
						  size_t src_len, uint8_t *dst,
						  size_t *dst_len)
{
	rsa_key private = {
		.type = PK_PRIVATE, .e = key->e, .N = key->n, .d = key->d,
	};

	if (key->p && crypto_bignum_num_bytes(key->p)) {
		private.p = key->p;
		private.q = key->q;
		private.dP = key->dp;
		private.dQ = key->dq;
		private.qP = key->qp;
	}
	return unpadded(&private, src, src_len, dst, dst_len);
}

static int store(struct bignum *to, const uint32_t *limbs, size_t bits)
{
	return mbedtls_mpi_read_binary_le((mbedtls_mpi *)to,
					  (const uint8_t *)limbs,
					  ROUNDUP_DIV(bits, 8));
}

REPLACES(crypto_acipher_gen_rsa_key);
TEE_Result __wrap_crypto_acipher_gen_rsa_key(struct rsa_keypair *key,
					     size_t key_size)
{
	struct teasel_span e = limbs_of(key->e);
	struct teasel_rsa_pair pair = { };
	size_t half = ROUNDUP_DIV(key_size, 2);
	enum teasel_status status = teasel_rsa_generate(&pair, key_size, &e);
	TEE_Result res = TEE_SUCCESS;

	teasel_wipe_stack();
	if (status == TEASEL_UNSUPPORTED)
		res = __real_crypto_acipher_gen_rsa_key(key, key_size);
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
