/* SHA-1 and SHA-2, behind the core's crypto_accel_sha*() interface. */

#include <crypto/crypto_accel.h>
#include <kernel/thread.h>
#include <util.h>

#include "arithmetic.h"
#include "neon.h"

static void compress(void *state, const uint8_t *in, size_t count,
		     size_t block_len)
{
	while (count) {
		size_t now = MIN(count, NEON_STRETCH_BYTES / block_len);
		uint32_t exceptions = thread_kernel_enable_vfp();

		if (block_len == 64)
			teasel_sha256_blocks(state, in, now);
		else
			teasel_sha512_blocks(state, in, now);
		neon_disable(exceptions);
		in += now * block_len;
		count -= now;
	}
}

void crypto_accel_sha1_compress(uint32_t state[5], const void *src,
				unsigned int block_count)
{
	for (const uint8_t *in = src; block_count--; in += 64) {
		uint32_t copy[16];

		__builtin_memcpy(copy, in, sizeof(copy));
		teasel_sha1_block(state, copy);
	}
}

void crypto_accel_sha256_compress(uint32_t state[8], const void *src,
				  unsigned int block_count)
{
	compress(state, src, block_count, 64);
}

/* OP-TEE 3.19 has no such interface for SHA-512, and keeps its own code */
#ifdef _CFG_CORE_LTC_SHA512_ACCEL
void crypto_accel_sha512_compress(uint64_t state[8], const void *src,
				  unsigned int block_count)
{
	compress(state, src, block_count, 128);
}
#endif
