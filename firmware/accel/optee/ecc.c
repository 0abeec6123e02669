/*
 * P-256, P-384 and P-521, as the core's ECC driver. Other curves, and calls
 * that only need an error code, go on to LibTomCrypt.
 */

#include <crypto/crypto.h>
#include <crypto/crypto_impl.h>
#include <initcall.h>
#include <kernel/panic.h>
#include <mbedtls/bignum.h>
#include <string.h>
#include <string_ext.h>
#include <util.h>

#include "arithmetic.h"

struct curve {
	uint32_t id;
	uint32_t ecdsa;
	size_t bits;
};

static const struct curve curves[] = {
	{ TEE_ECC_CURVE_NIST_P256, TEE_ALG_ECDSA_P256, 256 },
	{ TEE_ECC_CURVE_NIST_P384, TEE_ALG_ECDSA_P384, 384 },
	{ TEE_ECC_CURVE_NIST_P521, TEE_ALG_ECDSA_P521, 521 },
};

static const struct crypto_ecc_keypair_ops *stock_pair;
static const struct crypto_ecc_public_ops *stock_public;

/* Copies of those, so that any operation not replaced here stays */
static struct crypto_ecc_keypair_ops keypair_ops;
static struct crypto_ecc_public_ops public_ops;

static const struct curve *select_curve(struct teasel_ecc_call *call,
					uint32_t id)
{
	for (size_t n = 0; n < ARRAY_SIZE(curves); n++) {
		if (curves[n].id == id) {
			call->width = ROUNDUP_DIV(curves[n].bits, 8);
			return curves + n;
		}
	}
	return NULL;
}

static bool load(uint8_t *to, const struct bignum *from, size_t width)
{
	return !mbedtls_mpi_write_binary((const mbedtls_mpi *)from, to, width);
}

static bool load_point(struct teasel_ecc_call *call,
		       const struct ecc_public_key *key)
{
	return load(call->public, key->x, call->width) &&
	       load(call->public + call->width, key->y, call->width);
}

/* Copies as much of a digest as any curve looks at */
static void load_digest(struct teasel_ecc_call *call,
			uint8_t copy[TEASEL_ECC_MAX_WIDTH],
			const uint8_t *digest, size_t len)
{
	call->digest.start = copy;
	call->digest.len = MIN(len, call->width);
	memcpy(copy, digest, call->digest.len);
}

static void wipe(struct teasel_ecc_call *call)
{
	memzero_explicit(call, sizeof(*call));
	teasel_wipe_stack();
}

static TEE_Result generate(struct ecc_keypair *key, size_t bits)
{
	struct teasel_ecc_call call = { };
	const struct curve *curve = select_curve(&call, key->curve);
	TEE_Result res = TEE_SUCCESS;

	if (!curve || bits != curve->bits)
		return stock_pair->generate(key, bits);

	if (teasel_ecc_generate(&call) != TEASEL_OK)
		res = TEE_ERROR_BAD_PARAMETERS;
	else if (crypto_bignum_bin2bn(call.private, call.width, key->d) ||
		 crypto_bignum_bin2bn(call.public, call.width, key->x) ||
		 crypto_bignum_bin2bn(call.public + call.width, call.width,
				      key->y))
		res = TEE_ERROR_OUT_OF_MEMORY;
	wipe(&call);
	return res;
}

static TEE_Result sign(uint32_t algo, struct ecc_keypair *key,
		       const uint8_t *digest, size_t digest_len, uint8_t *sig,
		       size_t *sig_len)
{
	struct teasel_ecc_call call = { };
	const struct curve *curve = select_curve(&call, key->curve);
	enum teasel_status status = TEASEL_UNSUPPORTED;
	uint8_t copy[TEASEL_ECC_MAX_WIDTH] = { };

	if (curve && algo == curve->ecdsa && digest &&
	    *sig_len >= 2 * call.width &&
	    load(call.private, key->d, call.width)) {
		load_digest(&call, copy, digest, digest_len);
		status = teasel_ecc_sign(&call);
	}
	if (status == TEASEL_OK) {
		*sig_len = 2 * call.width;
		memcpy(sig, call.result, 2 * call.width);
	}
	wipe(&call);

	if (status == TEASEL_UNSUPPORTED)
		return stock_pair->sign(algo, key, digest, digest_len, sig,
					sig_len);
	return status == TEASEL_OK ? TEE_SUCCESS : TEE_ERROR_GENERIC;
}

static TEE_Result verify(uint32_t algo, struct ecc_public_key *key,
			 const uint8_t *digest, size_t digest_len,
			 const uint8_t *sig, size_t sig_len)
{
	struct teasel_ecc_call call = { };
	const struct curve *curve = select_curve(&call, key->curve);
	uint8_t copy[TEASEL_ECC_MAX_WIDTH] = { };

	if (!curve || algo != curve->ecdsa || !digest ||
	    sig_len != 2 * call.width || !load_point(&call, key))
		return stock_public->verify(algo, key, digest, digest_len, sig,
					    sig_len);

	load_digest(&call, copy, digest, digest_len);
	memcpy(call.result, sig, sig_len);
	if (teasel_ecc_verify(&call) != TEASEL_OK)
		return TEE_ERROR_SIGNATURE_INVALID;
	return TEE_SUCCESS;
}

static TEE_Result agree(struct ecc_keypair *key, struct ecc_public_key *peer,
			void *secret, unsigned long *secret_len)
{
	struct teasel_ecc_call call = { };
	enum teasel_status status = TEASEL_UNSUPPORTED;

	if (select_curve(&call, key->curve) && peer->curve == key->curve &&
	    *secret_len >= call.width &&
	    load(call.private, key->d, call.width))
		status = load_point(&call, peer) ? teasel_ecc_agree(&call) :
						   TEASEL_REJECTED;
	if (status == TEASEL_OK) {
		*secret_len = call.width;
		memcpy(secret, call.result, call.width);
	}
	wipe(&call);

	if (status == TEASEL_UNSUPPORTED)
		return stock_pair->shared_secret(key, peer, secret, secret_len);
	return status == TEASEL_OK ? TEE_SUCCESS : TEE_ERROR_BAD_PARAMETERS;
}

#ifdef TEASEL_CORE_VALIDATES_POINTS
/* These curves have prime order, so any point on one is in the right group */
static TEE_Result validate(struct ecc_public_key *key)
{
	struct teasel_ecc_call call = { };

	if (!select_curve(&call, key->curve))
		return stock_public->validate(key);
	if (!load_point(&call, key) || teasel_ecc_validate(&call) != TEASEL_OK)
		return TEE_ERROR_BAD_PARAMETERS;
	return TEE_SUCCESS;
}
#endif

TEE_Result drvcrypt_asym_alloc_ecc_keypair(struct ecc_keypair *key,
					   uint32_t type, size_t bits)
{
	TEE_Result res = crypto_asym_alloc_ecc_keypair(key, type, bits);

	if (!res && key->ops == stock_pair)
		key->ops = &keypair_ops;
	return res;
}

TEE_Result drvcrypt_asym_alloc_ecc_public_key(struct ecc_public_key *key,
					      uint32_t type, size_t bits)
{
	TEE_Result res = crypto_asym_alloc_ecc_public_key(key, type, bits);

	if (!res && key->ops == stock_public)
		key->ops = &public_ops;
	return res;
}

/* Before 3.20, only a key shows where LibTomCrypt's operations are */
static void find_stock_operations(void)
{
	struct ecc_public_key public = { };
	/* It is kept: no way of freeing it is common to all versions */
	static struct ecc_keypair pair;

	if (crypto_asym_alloc_ecc_keypair(&pair, TEE_TYPE_ECDSA_KEYPAIR, 256) ||
	    crypto_asym_alloc_ecc_public_key(&public, TEE_TYPE_ECDSA_PUBLIC_KEY,
					     256))
		panic();
	stock_pair = pair.ops;
	stock_public = public.ops;
	crypto_acipher_free_ecc_public_key(&public);
}

/* The last stage of boot runs on a thread's stack, which the tables need */
static TEE_Result install_curves(void)
{
	teasel_ecc_init();
	find_stock_operations();

	keypair_ops = *stock_pair;
	keypair_ops.generate = generate;
	keypair_ops.sign = sign;
	keypair_ops.shared_secret = agree;

	public_ops = *stock_public;
	public_ops.verify = verify;
#ifdef TEASEL_CORE_VALIDATES_POINTS
	public_ops.validate = validate;
#endif
	return TEE_SUCCESS;
}
boot_final(install_curves);
