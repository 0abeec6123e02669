/* The modes of AES, behind the core's crypto_accel_aes_*() interface. */

#include <assert.h>
#include <crypto/crypto_accel.h>
#include <kernel/thread.h>
#include <string.h>
#include <string_ext.h>
#include <util.h>

#include "aes.h"

#define SCHEDULE_LEN	((AES_MAX_ROUNDS + 1) * AES_BLOCK)
#define STRETCH_BLOCKS	((size_t)NEON_STRETCH_BYTES / AES_BLOCK)

/* The core is built without builtins, which would make each of these a call */
#define COPY_BLOCK(to, from)	__builtin_memcpy((to), (from), AES_BLOCK)

/* The assembly knows these layouts */
static_assert(offsetof(struct aes_sliced_key, rounds) == 15 * 128);
static_assert(offsetof(struct aes_tower_key, inner_rounds) == 15 * 16);

void teasel_aes_run(aes_step *step, void *out, const void *in,
		    const void *schedule, size_t rounds, size_t count,
		    void *chain)
{
	uint32_t exceptions = thread_kernel_enable_vfp();
	struct aes_run run;

	run.chain = chain;
	memset(&run.input, 0, sizeof(run.input));
	teasel_aes_slice_key(&run.key, schedule, rounds);

	for (size_t done = 0; done < count; done += AES_BATCH) {
		size_t offset = done * AES_BLOCK;

		if (offset && !(offset % NEON_STRETCH_BYTES)) {
			neon_disable(exceptions);
			exceptions = thread_kernel_enable_vfp();
		}
		step(&run, (uint8_t *)out + offset,
		     (const uint8_t *)in + offset,
		     MIN(count - done, (size_t)AES_BATCH));
	}
	neon_disable(exceptions);
	memzero_explicit(&run, sizeof(run));
}

/* Continues the @given words of a key to @total. A word's first byte is lowest */
static void expand_key(uint32_t *words, size_t given, size_t total)
{
	uint32_t exceptions = thread_kernel_enable_vfp();
	uint32_t word = words[given - 1];
	uint32_t constant = 1;
	size_t phase = 0;

	for (size_t n = given; n < total; n++) {
		if (!phase) {
			word = teasel_aes_sub_word(word >> 8 | word << 24) ^
			       constant;
			constant = constant == 0x80 ? 0x1b : constant << 1;
		} else if (phase == 4 && given == 8) {
			word = teasel_aes_sub_word(word);
		}
		word ^= words[n - given];
		words[n] = word;
		phase = phase + 1 == given ? 0 : phase + 1;
	}
	neon_disable(exceptions);
}

/* Decryption runs the rounds backwards, so it takes the same schedule */
TEE_Result crypto_accel_aes_expand_keys(const void *key, size_t key_len,
					void *enc_key, void *dec_key,
					size_t expanded_key_len,
					unsigned int *round_count)
{
	if (!key || !enc_key || expanded_key_len < SCHEDULE_LEN ||
	    (key_len != 16 && key_len != 24 && key_len != 32))
		return TEE_ERROR_BAD_PARAMETERS;

	*round_count = key_len / 4 + 6;
	memcpy(enc_key, key, key_len);
	expand_key(enc_key, key_len / 4, 4 * (*round_count + 1));
	if (dec_key)
		memcpy(dec_key, enc_key, SCHEDULE_LEN);
	return TEE_SUCCESS;
}

static void ecb_encrypt_step(struct aes_run *run, uint8_t *out,
			     const uint8_t *in, size_t count)
{
	teasel_copy_blocks(&run->input, in, count);
	teasel_aes_encrypt_batch(&run->key, &run->output, &run->input);
	teasel_copy_blocks(out, &run->output, count);
}

void crypto_accel_aes_ecb_enc(void *out, const void *in, const void *key,
			      unsigned int round_count,
			      unsigned int block_count)
{
	/* Single blocks feed chains, such as CMAC's and the random generator's */
	if (block_count == 1) {
		uint32_t chain[4] = { };

		crypto_accel_aes_cbc_enc(out, in, key, round_count, 1, chain);
		memzero_explicit(chain, sizeof(chain));
	} else {
		teasel_aes_run(ecb_encrypt_step, out, in, key, round_count,
			       block_count, NULL);
	}
}

static void ecb_decrypt_step(struct aes_run *run, uint8_t *out,
			     const uint8_t *in, size_t count)
{
	teasel_copy_blocks(&run->input, in, count);
	teasel_aes_decrypt_batch(&run->key, &run->output, &run->input);
	teasel_copy_blocks(out, &run->output, count);
}

void crypto_accel_aes_ecb_dec(void *out, const void *in, const void *key,
			      unsigned int round_count,
			      unsigned int block_count)
{
	teasel_aes_run(ecb_decrypt_step, out, in, key, round_count, block_count,
		       NULL);
}

void crypto_accel_aes_cbc_enc(void *out, const void *in, const void *key,
			      unsigned int round_count,
			      unsigned int block_count, void *iv)
{
	struct aes_tower_key tower;

	for (size_t done = 0; done < block_count; done += STRETCH_BLOCKS) {
		uint32_t exceptions = thread_kernel_enable_vfp();
		size_t offset = done * AES_BLOCK;

		if (!done)
			teasel_aes_tower_key(&tower, key, round_count);
		teasel_aes_chain(&tower, (uint8_t *)out + offset,
				 (const uint8_t *)in + offset,
				 MIN(block_count - done, STRETCH_BLOCKS), iv);
		neon_disable(exceptions);
	}
	memzero_explicit(&tower, sizeof(tower));
}

static void cbc_decrypt_step(struct aes_run *run, uint8_t *out,
			     const uint8_t *in, size_t count)
{
	teasel_copy_blocks(&run->input, in, count);
	teasel_aes_decrypt_batch(&run->key, &run->output, &run->input);
	teasel_xor_blocks(out, &run->output, run->chain, 1);
	teasel_xor_blocks(out + AES_BLOCK, run->output.blocks[1], &run->input,
			  count - 1);
	COPY_BLOCK(run->chain, run->input.blocks[count - 1]);
}

void crypto_accel_aes_cbc_dec(void *out, const void *in, const void *key,
			      unsigned int round_count,
			      unsigned int block_count, void *iv)
{
	teasel_aes_run(cbc_decrypt_step, out, in, key, round_count, block_count,
		       iv);
}

static void ctr_step(struct aes_run *run, uint8_t *out, const uint8_t *in,
		     size_t count)
{
	uint32_t *counter = run->chain;

	for (size_t n = 0; n < count; n++) {
		COPY_BLOCK(run->input.blocks[n], counter);
		for (size_t word = 4; word--;) {
			uint32_t next = __builtin_bswap32(counter[word]) + 1;

			counter[word] = __builtin_bswap32(next);
			if (next)
				break;
		}
	}
	teasel_aes_encrypt_batch(&run->key, &run->output, &run->input);
	teasel_xor_blocks(out, in, &run->output, count);
}

void crypto_accel_aes_ctr_be_enc(void *out, const void *in, const void *key,
				 unsigned int round_count,
				 unsigned int block_count, void *iv)
{
	uint32_t counter[4] = { };

	COPY_BLOCK(counter, iv);
	teasel_aes_run(ctr_step, out, in, key, round_count, block_count,
		       counter);
	COPY_BLOCK(iv, counter);
}

/* Leaves the tweaks in the input batch, and the masked blocks in the other */
static void xts_mask(struct aes_run *run, const uint8_t *in, size_t count)
{
	uint64_t *tweak = run->chain;

	for (size_t n = 0; n < count; n++) {
		uint64_t overflow = -(tweak[1] >> 63);

		COPY_BLOCK(run->input.blocks[n], tweak);
		tweak[1] = tweak[1] << 1 | tweak[0] >> 63;
		tweak[0] = tweak[0] << 1 ^ (overflow & 0x87);
	}
	run->output = run->input;
	teasel_xor_blocks(&run->output, in, &run->input, count);
}

static void xts_encrypt_step(struct aes_run *run, uint8_t *out,
			     const uint8_t *in, size_t count)
{
	xts_mask(run, in, count);
	teasel_aes_encrypt_batch(&run->key, &run->output, &run->output);
	teasel_xor_blocks(out, &run->output, &run->input, count);
}

static void xts_decrypt_step(struct aes_run *run, uint8_t *out,
			     const uint8_t *in, size_t count)
{
	xts_mask(run, in, count);
	teasel_aes_decrypt_batch(&run->key, &run->output, &run->output);
	teasel_xor_blocks(out, &run->output, &run->input, count);
}

/* @tweak comes in plain, and goes out as the encrypted tweak that is next */
static void xts(aes_step *step, void *out, const void *in, const void *key1,
		size_t rounds, size_t count, const void *key2, void *tweak)
{
	uint64_t mask[2] = { };

	crypto_accel_aes_ecb_enc(mask, tweak, key2, rounds, 1);
	teasel_aes_run(step, out, in, key1, rounds, count, mask);
	COPY_BLOCK(tweak, mask);
	memzero_explicit(mask, sizeof(mask));
}

void crypto_accel_aes_xts_enc(void *out, const void *in, const void *key1,
			      unsigned int round_count,
			      unsigned int block_count, const void *key2,
			      void *tweak)
{
	xts(xts_encrypt_step, out, in, key1, round_count, block_count, key2,
	    tweak);
}

void crypto_accel_aes_xts_dec(void *out, const void *in, const void *key1,
			      unsigned int round_count,
			      unsigned int block_count, const void *key2,
			      void *tweak)
{
	xts(xts_decrypt_step, out, in, key1, round_count, block_count, key2,
	    tweak);
}
