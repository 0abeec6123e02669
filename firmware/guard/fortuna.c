/* Seeds Fortuna from the CAAM, where its driver does not. */

#include <crypto/crypto.h>
#include <initcall.h>
#include <kernel/panic.h>
#include <rng_support.h>
#include <string_ext.h>

/* Until this has run, Fortuna refuses to be read */
static TEE_Result seed_fortuna(void)
{
	uint8_t seed[64] = { };

	if (hw_get_random_bytes(seed, sizeof(seed)) ||
	    crypto_rng_init(seed, sizeof(seed)))
		panic("cannot seed the generator");
	memzero_explicit(seed, sizeof(seed));
	return TEE_SUCCESS;
}
service_init_late(seed_fortuna);
