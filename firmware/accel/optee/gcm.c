/*
 * The three functions that the core's AES-GCM leaves to its back end. GHASH is
 * OP-TEE's own routine for NEON without the 64-bit polynomial multiplier.
 */

#include <crypto/crypto_accel.h>
#include <crypto/internal_aes-gcm.h>
#include <io.h>
#include <kernel/thread.h>
#include <util.h>

#include "aes.h"
#include "replace.h"

/* Its header clashes with the GCM state of a core without crypto extensions */
void pmull_ghash_update_p8(int blocks, uint64_t digest[2], const void *src,
			   const uint64_t key[2], const void *head);

/* Hashes @head, if any, and then @count blocks. NEON must be enabled */
static void ghash(struct internal_aes_gcm_state *state, const void *head,
		  const void *data, size_t count)
{
	uint64_t digest[2] = {
		get_be64(state->hash_state + 8), get_be64(state->hash_state)
	};

	pmull_ghash_update_p8(count, digest, data, state->ghash_key.hash_subkey,
			      head);
	put_be64(state->hash_state, digest[1]);
	put_be64(state->hash_state + 8, digest[0]);
}

/* The routine works on reflected bits, and so wants H times x */
REPLACES(internal_aes_gcm_set_key);
void __wrap_internal_aes_gcm_set_key(struct internal_aes_gcm_state *state,
				     const struct internal_aes_gcm_key *key)
{
	uint64_t *h = state->ghash_key.hash_subkey;
	uint64_t high = 0;
	uint64_t low = 0;

	crypto_accel_aes_ecb_enc(h, state->ctr, key->data, key->rounds, 1);
	high = get_be64(h);
	low = get_be64(h + 1);
	h[0] = low << 1 | high >> 63;
	h[1] = (high << 1 | low >> 63) ^ (-(high >> 63) & 0xc2ULL << 56);
}

REPLACES(internal_aes_gcm_ghash_update);
void __wrap_internal_aes_gcm_ghash_update(struct internal_aes_gcm_state *state,
					  const void *head, const void *data,
					  size_t num_blocks)
{
	const uint8_t *in = data;

	while (head || num_blocks) {
		size_t count = MIN(num_blocks,
				   (size_t)NEON_STRETCH_BYTES / AES_BLOCK);
		uint32_t exceptions = thread_kernel_enable_vfp();

		ghash(state, head, in, count);
		neon_disable(exceptions);
		head = NULL;
		in += count * AES_BLOCK;
		num_blocks -= count;
	}
}

/* Leaves the next blocks of key stream in the output batch */
static void key_stream(struct aes_run *run, size_t count)
{
	struct internal_aes_gcm_state *state = run->chain;
	uint32_t counter[4];

	__builtin_memcpy(counter, state->ctr, AES_BLOCK);
	for (size_t n = 0; n < count; n++) {
		__builtin_memcpy(run->input.blocks[n], counter, AES_BLOCK);
		counter[3] = __builtin_bswap32(__builtin_bswap32(counter[3]) + 1);
	}
	__builtin_memcpy(state->ctr, counter, AES_BLOCK);
	teasel_aes_encrypt_batch(&run->key, &run->output, &run->input);
}

static void encrypt_step(struct aes_run *run, uint8_t *out, const uint8_t *in,
			 size_t count)
{
	key_stream(run, count);
	teasel_xor_blocks(&run->output, &run->output, in, count);
	ghash(run->chain, NULL, &run->output, count);
	teasel_copy_blocks(out, &run->output, count);
}

static void decrypt_step(struct aes_run *run, uint8_t *out, const uint8_t *in,
			 size_t count)
{
	key_stream(run, count);
	teasel_copy_blocks(&run->input, in, count);
	ghash(run->chain, NULL, &run->input, count);
	teasel_xor_blocks(out, &run->output, &run->input, count);
}

REPLACES(internal_aes_gcm_update_payload_blocks);
void
__wrap_internal_aes_gcm_update_payload_blocks(struct internal_aes_gcm_state *state,
					      const struct internal_aes_gcm_key *key,
					      TEE_OperationMode mode,
					      const void *src,
					      size_t num_blocks, void *dst)
{
	if (mode != TEE_MODE_ENCRYPT) {
		teasel_aes_run(decrypt_step, dst, src, key->data, key->rounds,
			       num_blocks, state);
		return;
	}

	/* When it encrypts, the core keeps one block of key stream in hand */
	internal_aes_gcm_dec_ctr(state);
	teasel_aes_run(encrypt_step, dst, src, key->data, key->rounds,
		       num_blocks, state);
	crypto_accel_aes_ecb_enc(state->buf_cryp, state->ctr, key->data,
				 key->rounds, 1);
	internal_aes_gcm_inc_ctr(state);
}
