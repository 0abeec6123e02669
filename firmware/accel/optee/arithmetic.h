/*
 * The Rust library in ../ffi, and what its callers share.
 *
 * Each pointer must be valid for the length it states, no two may overlap,
 * and none may point into memory that the normal world can change.
 */
#ifndef TEASEL_ARITHMETIC_H
#define TEASEL_ARITHMETIC_H

#include <compiler.h>
#include <stddef.h>
#include <stdint.h>

#define TEASEL_RSA_MAX_LIMBS	128
#define TEASEL_ECC_MAX_WIDTH	66

enum teasel_status {
	TEASEL_OK,
	/* An unusual key: the caller passes it on to OP-TEE's own code */
	TEASEL_UNSUPPORTED,
	TEASEL_REJECTED,
	TEASEL_FAULT,
};

/* @len counts elements: bytes, or 32-bit limbs from the lowest up */
struct teasel_span {
	const void *start;
	size_t len;
};

/* @block holds @len big-endian bytes, in and out */
struct teasel_rsa_call {
	struct teasel_span n, e, d, p, q, dp, dq, q_inverse;
	size_t len;
	uint8_t block[TEASEL_RSA_MAX_LIMBS * 4];
};

struct teasel_rsa_pair {
	uint32_t n[TEASEL_RSA_MAX_LIMBS];
	uint32_t d[TEASEL_RSA_MAX_LIMBS];
	uint32_t p[TEASEL_RSA_MAX_LIMBS / 2];
	uint32_t q[TEASEL_RSA_MAX_LIMBS / 2];
	uint32_t dp[TEASEL_RSA_MAX_LIMBS / 2];
	uint32_t dq[TEASEL_RSA_MAX_LIMBS / 2];
	uint32_t q_inverse[TEASEL_RSA_MAX_LIMBS / 2];
};

/*
 * @width selects the curve. Numbers are that many big-endian bytes, packed to
 * the front. @result is a signature, in or out, or a shared secret.
 */
struct teasel_ecc_call {
	size_t width;
	struct teasel_span digest;
	uint8_t private[TEASEL_ECC_MAX_WIDTH];
	uint8_t public[2 * TEASEL_ECC_MAX_WIDTH];
	uint8_t result[2 * TEASEL_ECC_MAX_WIDTH];
};

void teasel_sha1_block(uint32_t state[5], const uint32_t block[16]);

enum teasel_status teasel_rsa_public(struct teasel_rsa_call *call);
enum teasel_status teasel_rsa_private(struct teasel_rsa_call *call);
enum teasel_status teasel_rsa_generate(struct teasel_rsa_pair *pair,
				       size_t bits,
				       const struct teasel_span *e);

void teasel_ecc_init(void);
enum teasel_status teasel_ecc_generate(struct teasel_ecc_call *call);
enum teasel_status teasel_ecc_sign(struct teasel_ecc_call *call);
enum teasel_status teasel_ecc_validate(const struct teasel_ecc_call *call);
enum teasel_status teasel_ecc_verify(const struct teasel_ecc_call *call);
enum teasel_status teasel_ecc_agree(struct teasel_ecc_call *call);

void teasel_x25519(const uint8_t scalar[32], const uint8_t point[32],
		   uint8_t product[32]);
void teasel_ed25519_public(const uint8_t seed[32], uint8_t key[32]);
void teasel_ed25519_sign(const uint8_t seed[32],
			 const struct teasel_span *message,
			 uint8_t signature[64]);
enum teasel_status teasel_ed25519_verify(const uint8_t key[32],
					 const struct teasel_span *message,
					 const uint8_t signature[64]);

/* Clears what a call into the library has left below the caller's frame */
void teasel_wipe_stack(void);

/* Where a panic of the library ends */
void __noreturn teasel_abort(void);

#endif /* TEASEL_ARITHMETIC_H */
