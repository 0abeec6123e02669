/* The loop that feeds the bitsliced AES, for each mode to fill in. */
#ifndef TEASEL_AES_H
#define TEASEL_AES_H

#include "neon.h"

/*
 * Input and output may be the same memory, and the normal world may change
 * either at any time. So modes work in the batches here, read each input
 * block once, and write nothing but results.
 */
struct aes_run {
	struct aes_sliced_key key;
	struct aes_batch input;
	struct aes_batch output;
	/* The IV, counter or tweak, or the state of GCM */
	void *chain;
};

/* Handles 1 to AES_BATCH blocks, with NEON enabled */
typedef void aes_step(struct aes_run *run, uint8_t *out, const uint8_t *in,
		      size_t count);

void teasel_aes_run(aes_step *step, void *out, const void *in,
		    const void *schedule, size_t rounds, size_t count,
		    void *chain);

#endif /* TEASEL_AES_H */
