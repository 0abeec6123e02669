/*
 * The NEON routines. Call them only between enabling and disabling the unit.
 * They overwrite any of its registers, which the core's C code never uses.
 */
#ifndef TEASEL_NEON_H
#define TEASEL_NEON_H

#include <compiler.h>
#include <kernel/thread.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Linux's interrupts are masked while NEON is enabled. This much input takes
 * about 150,000 instructions in the slowest mode, and then they are let in.
 */
#define NEON_STRETCH_BYTES	4096

#define AES_BLOCK		16
#define AES_BATCH		8
#define AES_MAX_ROUNDS		14

/* Each round key as eight masks, one for each bit of its bytes */
struct aes_sliced_key {
	uint8_t planes[AES_MAX_ROUNDS + 1][8][AES_BLOCK] __aligned(8);
	size_t rounds;
};

/* The round keys as aes_serial_a32.S adds them */
struct aes_tower_key {
	uint8_t keys[AES_MAX_ROUNDS + 1][AES_BLOCK];
	size_t inner_rounds;
};

struct aes_batch {
	uint32_t blocks[AES_BATCH][4] __aligned(8);
};

void teasel_clear_registers(void);

/* OP-TEE would hand what is left in the registers to the next TA that uses them */
static inline void neon_disable(uint32_t exceptions)
{
	teasel_clear_registers();
	thread_kernel_disable_vfp(exceptions);
}

/* The S-box of each byte */
uint32_t teasel_aes_sub_word(uint32_t word);

void teasel_aes_tower_key(struct aes_tower_key *key, const void *schedule,
			  size_t rounds);
/* CBC encryption at any alignment. @count is at least 1 */
void teasel_aes_chain(const struct aes_tower_key *key, void *out,
		      const void *in, size_t count, void *iv);

void teasel_aes_slice_key(struct aes_sliced_key *key, const void *schedule,
			  size_t rounds);
void teasel_aes_encrypt_batch(const struct aes_sliced_key *key,
			      struct aes_batch *out,
			      const struct aes_batch *in);
void teasel_aes_decrypt_batch(const struct aes_sliced_key *key,
			      struct aes_batch *out,
			      const struct aes_batch *in);

/* These take any alignment, and read each block once. A copy is not empty */
void teasel_copy_blocks(void *out, const void *in, size_t count);
void teasel_xor_blocks(void *out, const void *a, const void *b, size_t count);

/* @count is at least 1 */
void teasel_sha256_blocks(uint32_t state[8], const void *in, size_t count);
void teasel_sha512_blocks(uint64_t state[8], const void *in, size_t count);

#endif /* TEASEL_NEON_H */
