// The TEE fails under a running program. The witness plays the faults that no shipped TA can have.
#include "operations.h"

CASE(a_dead_ta_is_reopened, "quick modes +p256")
{
	uint8_t output[64];
	int len;

	use_tee(false);
	EVP_PKEY *native = fixture_key("p256"), *key = open_stored("p256");
	check_a_signature(key, native);
	use_tee(true);
	EVP_MD_CTX *stream = digest_begin(EVP_sha256(), noise(LONG_INPUT), LONG_INPUT);
	EVP_CIPHER_CTX *message = cipher_begin(EVP_aes_128_gcm(), noise(16), noise(12), true);
	cipher_update(message, output, noise(20), 20);
	cipher_update(message, output, noise(20), 20);

	tally[PANICS]++;
	trying("a stream whose TA has died");
	CHECK(EVP_DigestFinal_ex(stream, output, NULL) <= 0);
	CHECK(error_says("TA died"));
	trying("a stream that has failed before");
	CHECK(EVP_DigestFinal_ex(stream, output, NULL) <= 0);
	CHECK(EVP_CipherUpdate(message, output, &len, noise(20), 20) <= 0);
	CHECK(EVP_CipherFinal_ex(message, output, &len) <= 0);
	ERR_clear_error();
	EVP_MD_CTX_free(stream);

	trying("the next operations");
	IN_TEE(CIPHER_BYTES, gcm_record(message, noise(12), noise(20), 20));
	check_a_digest(LONG_INPUT);
	use_tee(false);
	check_a_signature(key, native);
	EVP_CIPHER_CTX_free(message);
	EVP_PKEY_free(key);
	EVP_PKEY_free(native);
}

CASE(a_failed_step_cannot_be_retried_into_a_wrong_answer, "")
{
	const EVP_CIPHER *ciphers[] = { EVP_aes_128_ctr(), EVP_aes_128_cbc() };
	uint8_t output[256];
	int len;

	check_a_digest(100);
	EVP_MD_CTX *digest = digest_begin(EVP_sha256(), noise(100), 100);
	tally[PANICS]++;
	CHECK(EVP_DigestFinal_ex(digest, output, NULL) <= 0);
	check_a_digest(100);
	CHECK(EVP_DigestFinal_ex(digest, output, NULL) <= 0);
	EVP_MD_CTX_free(digest);

	EACH(cipher, ciphers) {
		EVP_CIPHER_CTX *context = cipher_begin(*cipher, noise(16), noise(16), true);
		cipher_update(context, output, noise(21), 21);
		tally[PANICS]++;
		for (int attempt = 0; attempt < 3; attempt++)
			CHECK(EVP_CipherUpdate(context, output, &len, noise(100), 100) <= 0);
		OK(EVP_CipherInit_ex(context, NULL, NULL, NULL, noise(16), -1));
		IN_TEE(CIPHER_BYTES, cipher_update(context, output, noise(100), 100));
		EVP_CIPHER_CTX_free(context);
	}
	ERR_clear_error();
}

CASE(supplicant_restart, "board +p256")
{
	use_tee(false);
	EVP_PKEY *native = fixture_key("p256"), *key = open_stored("p256");

	check_a_signature(key, native);
	CHECK(system("supplicant stop") == 0);
	use_tee(true);
	trying("a digest, whose TA only the supplicant can load");
	CHECK(EVP_Digest("abc", 3, (uint8_t[32]){ 0 }, NULL, EVP_sha256(), NULL) <= 0);
	CHECK(error_says("tee-supplicant"));

	CHECK(system("supplicant start") == 0);
	check_a_digest(100);
	use_tee(false);
	check_a_signature(key, native);
	check_a_signature(open_stored("p256"), native);
}

CASE(shared_memory_fails_at_the_start, "quick")
{
	tally[REFUSE_SHARED_MEMORY] = 1;
	check_a_digest(100);
	check_a_digest(LONG_INPUT);
	CHECK(tally[SHARED_CALLS] == 0 && counter("fallbacks") > 0);
}

CASE(shared_memory_fails_midway, "")
{
	IN_TEE(SHARED_CALLS, check_a_digest(100));
	tally[REFUSE_SHARED_MEMORY] = 1;
	check_a_digest(LONG_INPUT);
	// A new session needs new buffers.
	tally[PANICS]++;
	CHECK(EVP_Digest("abc", 3, (uint8_t[32]){ 0 }, NULL, EVP_sha256(), NULL) <= 0);
	IN_TEE(COPY_CALLS, check_a_digest(LONG_INPUT));
}
