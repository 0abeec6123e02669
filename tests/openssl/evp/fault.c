// The TEE fails under a running program. The witness plays the faults that no shipped TA can have.
#include "operations.h"

CASE(a_failed_step_cannot_be_retried_into_a_wrong_answer, "quick")
{
	const EVP_CIPHER *ciphers[] = { EVP_aes_128_ctr(), EVP_aes_128_cbc(), EVP_aes_128_gcm() };
	uint8_t output[256];
	int len;

	check_a_digest(100);
	EVP_MD_CTX *digest = digest_begin(EVP_sha256(), noise(100), 100);
	tally[PANICS]++;
	CHECK(EVP_DigestFinal_ex(digest, output, NULL) <= 0);
	CHECK(error_says("TA died"));
	check_a_digest(100);
	CHECK(EVP_DigestFinal_ex(digest, output, NULL) <= 0);
	EVP_MD_CTX_free(digest);

	EACH(cipher, ciphers) {
		EVP_CIPHER_CTX *context = cipher_begin(*cipher, noise(16), noise(16), true);
		cipher_update(context, output, noise(21), 21);
		tally[PANICS]++;
		for (int attempt = 0; attempt < 3; attempt++)
			CHECK(EVP_CipherUpdate(context, output, &len, noise(100), 100) <= 0);
		CHECK(EVP_CIPHER_mode(*cipher) != EVP_CIPH_GCM_MODE || EVP_CipherFinal_ex(context, output, &len) <= 0);
		OK(EVP_CipherInit_ex(context, NULL, NULL, NULL, noise(16), -1));
		IN_TEE(CIPHER_BYTES, cipher_update(context, output, noise(100), 100));
		EVP_CIPHER_CTX_free(context);
	}
	ERR_clear_error();
}

CASE(a_fallback_to_copying_is_counted, "")
{
	tally[REFUSE_SHARED_MEMORY] = 1;
	check_a_digest(100);
	CHECK(tally[SHARED_CALLS] == 0 && counter("fallbacks") > 0);
}
