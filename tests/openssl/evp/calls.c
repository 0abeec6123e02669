// How many TEE calls operations cost, and the front ends' own counters.
#include <openssl/rand.h>

#include "operations.h"

// Runs `statement` twice, so that connecting is not counted.
#define REPORT(name, statement)                                    \
	for (unsigned warm = 0; warm < 2; warm++) {                \
		unsigned before = tally[CALLS];                    \
		statement;                                         \
		if (warm)                                          \
			printf("%s %u\n", name, tally[CALLS] - before); \
	}

CASE(a_short_digest_is_one_call, "quick modes")
{
	const size_t lengths[] = { 0, 1, KIB, 16 * KIB };

	EACH(len, lengths) {
		unsigned before = tally[CALLS];
		trying("%zu bytes", *len);
		check_a_digest(*len);
		CHECK(tally[CALLS] == before + 1);
	}
}

CASE(counters_match_the_witness, "modes +p256")
{
	use_tee(false);
	EVP_PKEY *native = fixture_key("p256"), *key = open_stored("p256");

	check_a_signature(key, native);
	CHECK(counter("stored") > 0 && counter("digest") == 0);
	check_a_digest(100);
	check_a_digest(LONG_INPUT);
	CHECK(counter("digest") == 2 && counter("cipher") == 0);
	CHECK(counter("calls") == tally[CALLS]);
	CHECK(counter("shared_calls") == tally[SHARED_CALLS]);
	CHECK(counter("copy_calls") == tally[COPY_CALLS]);
	EVP_PKEY_free(key);
	EVP_PKEY_free(native);
}

CASE(short_inputs_stay_local, "")
{
	uint8_t output[256];

	setenv("TEASEL_LOCAL_BELOW", "256", 1);
	use_tee(true);
	EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_cbc(), noise(32), noise(16), true);
	cipher_update(context, output, noise(240), 240);
	sha256(noise(255), 255);
	CHECK(tally[CALLS] == 0);
	IN_TEE(CIPHER_BYTES, cipher_update(context, output, noise(256), 256));
	check_a_digest(256);
	EVP_CIPHER_CTX_free(context);
}

// A stream that crosses the size changes hands between OpenSSL and the TEE.
static void mixed_sizes(void)
{
	const EVP_CIPHER *ciphers[] = { EVP_aes_256_cbc(), EVP_aes_128_ctr(), EVP_aes_128_gcm() };
	const size_t lengths[] = { 300, 7, 500, 40, 333 };
	uint8_t output[600];

	EACH(cipher, ciphers) {
		const uint8_t *key = noise(32);
		EVP_CIPHER_CTX *context = cipher_begin(*cipher, key, key, true);
		EACH(len, lengths) {
			size_t written = cipher_update(context, output, noise(*len), *len);
			NOTE(output, written);
		}
		expect_tally(1000);
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(streams_cross_the_local_size, "")
{
	setenv("TEASEL_LOCAL_BELOW", "256", 1);
	agree(CIPHER_BYTES, mixed_sizes);
}

// Prints a line for each operation, for comparing the front ends.
CASE(per_operation, "helper")
{
	static uint8_t output[LONG_INPUT];
	const uint8_t *input = noise(LONG_INPUT);
	struct scheme pss = { .md = "sha256", .padding = RSA_PKCS1_PSS_PADDING, .salt = 32 };
	struct scheme oaep = { .padding = RSA_PKCS1_OAEP_PADDING };

	use_tee(false);
	EVP_PKEY *rsa = open_stored("rsa2048"), *p256 = open_stored("p256"), *peer = fixture_key("peer");
	EVP_PKEY *ed25519 = open_stored("ed25519"), *hmac = open_stored("hmac");
	struct bytes sealed = rsa_crypt(rsa, oaep, true, hex("0102"));
	REPORT("open", EVP_PKEY_free(open_stored("p256")));
	REPORT("rsa-sign", CHECK(sign(rsa, SHA256_SCHEME, input, 100).len));
	REPORT("rsa-pss", CHECK(sign(rsa, pss, input, 100).len));
	REPORT("rsa-oaep", CHECK(rsa_crypt(rsa, oaep, false, sealed).len));
	REPORT("ecdsa", CHECK(sign(p256, SHA256_SCHEME, input, 100).len));
	REPORT("ecdh", CHECK(derive(p256, peer).len));
	REPORT("ed25519", CHECK(sign(ed25519, (struct scheme){ 0 }, input, 100).len));
	REPORT("stored-hmac", CHECK(sign(hmac, SHA256_SCHEME, input, 100).len));

	use_tee(true);
	EVP_CIPHER_CTX *cbc = cipher_begin(EVP_aes_256_cbc(), input, input, true);
	EVP_CIPHER_CTX *gcm = cipher_begin(EVP_aes_256_gcm(), input, NULL, true);
	REPORT("short-digest", sha256(input, 16 * KIB));
	REPORT("long-digest", sha256(input, LONG_INPUT));
	REPORT("cbc", cipher_update(cbc, output, input, 3 * BUFFERED));
	REPORT("gcm-record", gcm_record(gcm, input, input, 1000));
	REPORT("random", OK(RAND_bytes(output, 32)));
}
