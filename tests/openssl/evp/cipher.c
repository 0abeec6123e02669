// AES in ECB, CBC and CTR.
#include "operations.h"

#define KEY_128 "2b7e151628aed2a6abf7158809cf4f3c"
#define KEY_192 "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b"
#define KEY_256 "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4"
#define IV "000102030405060708090a0b0c0d0e0f"
#define COUNTER "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"
#define PLAINTEXT "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"

// The first two blocks of each example in NIST SP 800-38A, appendix F.
static const struct cipher {
	const char *name, *key, *iv, *ciphertext;
} ciphers[] = {
	{ "aes-128-ecb", KEY_128, IV, "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf" },
	{ "aes-192-ecb", KEY_192, IV, "bd334f1d6e45f25ff712a214571fa5cc974104846d0ad3ad7734ecb3ecee4eef" },
	{ "aes-256-ecb", KEY_256, IV, "f3eed1bdb5d2a03c064b5a7e3db181f8591ccb10d410ed26dc5ba74a31362870" },
	{ "aes-128-cbc", KEY_128, IV, "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2" },
	{ "aes-192-cbc", KEY_192, IV, "4f021db243bc633d7178183a9fa071e8b4d9ada9ad7dedf4e5e738763f69145a" },
	{ "aes-256-cbc", KEY_256, IV, "f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d" },
	{ "aes-128-ctr", KEY_128, COUNTER, "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff" },
	{ "aes-192-ctr", KEY_192, COUNTER, "1abc932417521ca24f2b0459fe7e6e0b090339ec0aa6faefd5ccc2c6f4ce8e94" },
	{ "aes-256-ctr", KEY_256, COUNTER, "601ec313775789a5b7a7f504bbf3d228f443e3ca4d62b59aca84e990cacaf5c5" },
};

static uint8_t output[NOISE_LEN + 64], back[NOISE_LEN + 64];

#define EACH_CIPHER_BOTH_WAYS(cipher, encrypt) \
	EACH(cipher, ciphers) for (int encrypt = 0; encrypt < 2; encrypt++)

static EVP_CIPHER_CTX *begin(const struct cipher *cipher, const uint8_t *key, const uint8_t *iv,
			     bool encrypt)
{
	trying("%s, encrypt = %d", cipher->name, encrypt);
	return cipher_begin(EVP_get_cipherbyname(cipher->name), key, iv, encrypt);
}

static EVP_CIPHER_CTX *begin_unpadded(const struct cipher *cipher, bool encrypt)
{
	const uint8_t *key = noise(32);
	EVP_CIPHER_CTX *context = begin(cipher, key, noise(16), encrypt);

	OK(EVP_CIPHER_CTX_set_padding(context, 0));
	return context;
}

static void note_update(EVP_CIPHER_CTX *context, size_t len)
{
	size_t written = cipher_update(context, output, noise(len), len);

	NOTE(&written, sizeof written);
	NOTE(output, written);
	// CTR may have the last few bytes' keystream in hand.
	expect_tally(written / 16 * 16);
}

CASE(known_answers, "quick modes")
{
	use_tee(true);
	EACH_CIPHER_BOTH_WAYS(cipher, encrypt) {
		struct bytes texts[] = { hex(PLAINTEXT), hex(cipher->ciphertext) };
		EVP_CIPHER_CTX *context = begin(cipher, hex(cipher->key).data, hex(cipher->iv).data, encrypt);
		size_t len;

		OK(EVP_CIPHER_CTX_set_padding(context, 0));
		IN_TEE(CIPHER_BYTES, len = cipher_update(context, output, texts[!encrypt].data, 32));
		SAME(output, len, texts[encrypt].data, 32);
		EVP_CIPHER_CTX_free(context);
	}
}

// The ciphertext equals native OpenSSL's, so decrypting it covers the other direction too.
static void random_splits(void)
{
	for (size_t round = 0; round < 4 * COUNT(ciphers); round++) {
		const struct cipher *cipher = &ciphers[round % COUNT(ciphers)];
		size_t len = round % 8 ? any_length(70 * KIB) : 260 * KIB + below(32);
		const uint8_t *key = noise(32), *iv = noise(16), *input = noise(len);
		uint8_t *unaligned = output + below(16);

		EVP_CIPHER_CTX *context = begin(cipher, key, iv, true);
		size_t sealed = cipher_in_pieces(context, unaligned, input, len);
		sealed += cipher_final(context, unaligned + sealed);
		NOTE(unaligned, sealed);
		EVP_CIPHER_CTX_free(context);

		context = begin(cipher, key, iv, false);
		size_t opened = cipher_in_pieces(context, back + 1, unaligned, sealed);
		opened += cipher_final(context, back + 1 + opened);
		SAME(back + 1, opened, input, len);
		EVP_CIPHER_CTX_free(context);
		expect_tally(2 * len);
	}
}

CASE(random_splits, "quick modes")
{
	agree(CIPHER_BYTES, random_splits);
}

static void in_place(void)
{
	EACH_CIPHER_BOTH_WAYS(cipher, encrypt) {
		EVP_CIPHER_CTX *context = begin_unpadded(cipher, encrypt);
		size_t lengths[] = { 16, strstr(cipher->name, "256") ? 129 * KIB : 4 * KIB, 48 };

		EACH(len, lengths) {
			uint8_t *buffer = memcpy(output + 3, noise(*len), *len);
			CHECK(cipher_update(context, buffer, buffer, *len) == *len);
			NOTE(buffer, *len);
			expect_tally(*len);
		}
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(in_place, "modes")
{
	agree(CIPHER_BYTES, in_place);
}

static void copies(void)
{
	EACH_CIPHER_BOTH_WAYS(cipher, encrypt) {
		EVP_CIPHER_CTX *source = begin_unpadded(cipher, encrypt), *copy = EVP_CIPHER_CTX_new();

		note_update(source, 37);
		OK(EVP_CIPHER_CTX_copy(copy, source));
		note_update(source, 50);
		EVP_CIPHER_CTX_free(source);
		note_update(copy, 70);
		EVP_CIPHER_CTX_free(copy);
	}
}

CASE(copy, "quick")
{
	agree(CIPHER_BYTES, copies);
}

static void inits(void)
{
	EACH_CIPHER_BOTH_WAYS(cipher, encrypt) {
		for (int key_first = 0; key_first < 2; key_first++) {
			EVP_CIPHER_CTX *context = begin(cipher, NULL, NULL, encrypt);
			const uint8_t *key = noise(32), *iv = noise(16);

			OK(EVP_CipherInit_ex(context, NULL, NULL, key_first ? key : NULL, key_first ? NULL : iv, -1));
			OK(EVP_CipherInit_ex(context, NULL, NULL, key_first ? NULL : key, key_first ? iv : NULL, -1));
			note_update(context, 37);
			// Only an IV, only a key, neither, then everything and the other direction.
			OK(EVP_CipherInit_ex(context, NULL, NULL, NULL, noise(16), -1));
			note_update(context, 37);
			OK(EVP_CipherInit_ex(context, NULL, NULL, noise(32), NULL, -1));
			note_update(context, 37);
			OK(EVP_CipherInit_ex(context, NULL, NULL, NULL, NULL, -1));
			note_update(context, 37);
			OK(EVP_CipherInit_ex(context, EVP_get_cipherbyname(cipher->name), NULL, key, iv, !encrypt));
			note_update(context, 37);
			EVP_CIPHER_CTX_free(context);
		}
	}
}

CASE(init_in_any_order, "")
{
	agree(CIPHER_BYTES, inits);
}

// Naming the cipher again turns padding back on. Leaving it out does not.
static void padding_after_init(void)
{
	EACH(cipher, ciphers) {
		EVP_CIPHER_CTX *context = begin_unpadded(cipher, true);
		const EVP_CIPHER *again[] = { NULL, EVP_get_cipherbyname(cipher->name) };

		EACH(named, again) {
			const uint8_t *key = noise(32);

			OK(EVP_CipherInit_ex(context, *named, NULL, key, noise(16), -1));
			note_update(context, 32);
			size_t len = cipher_final(context, output);
			NOTE(&len, sizeof len);
			NOTE(output, len);
			CHECK(*named || len == 0);
		}
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(padding_after_another_init, "")
{
	agree(CIPHER_BYTES, padding_after_init);
}

static void counter_carries(void)
{
	const char *counters[] = { "000000000000000000000000fffffffe",
				   "0000000000000000fffffffffffffffe",
				   "fffffffffffffffffffffffffffffffe" };

	EACH(start, counters) {
		EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_ctr(), noise(32), hex(*start).data, true);
		trying("counter %s", *start);
		note_update(context, 200);
		note_update(context, 1);
		note_update(context, 30);
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(counter_carries, "quick")
{
	agree(CIPHER_BYTES, counter_carries);
}

static void bad_endings(void)
{
	const uint8_t *key = noise(32), *iv = noise(16);
	EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_cbc(), key, iv, true);
	uint8_t zeroes[32] = { 0 };
	int len;

	OK(EVP_CIPHER_CTX_set_padding(context, 0));
	CHECK(cipher_update(context, back, zeroes, sizeof zeroes) == sizeof zeroes);
	note_update(context, 21);
	trying("half a block without padding");
	CHECK(EVP_CipherFinal_ex(context, output, &len) <= 0);
	EVP_CIPHER_CTX_free(context);

	context = cipher_begin(EVP_aes_256_cbc(), key, iv, false);
	cipher_update(context, output, back, sizeof zeroes);
	trying("zeroes where padding belongs");
	CHECK(EVP_CipherFinal_ex(context, output, &len) <= 0);
	EVP_CIPHER_CTX_free(context);
}

CASE(bad_endings_fail, "")
{
	agree(CIPHER_BYTES, bad_endings);
}

// PKCS#8 and CMS carry the IV in the algorithm's parameters.
static void parameters(void)
{
	const uint8_t *key = noise(32);
	EVP_CIPHER_CTX *writer = cipher_begin(EVP_aes_256_cbc(), key, noise(16), true);
	EVP_CIPHER_CTX *reader = cipher_begin(EVP_aes_256_cbc(), NULL, NULL, true);
	ASN1_TYPE *encoded = ASN1_TYPE_new();

	OK(EVP_CIPHER_param_to_asn1(writer, encoded));
	OK(EVP_CIPHER_asn1_to_param(reader, encoded));
	OK(EVP_CipherInit_ex(reader, NULL, NULL, key, NULL, -1));
	note_update(reader, 64);
	ASN1_TYPE_free(encoded);
	EVP_CIPHER_CTX_free(reader);
	EVP_CIPHER_CTX_free(writer);
}

CASE(asn1_parameters, "")
{
	agree(CIPHER_BYTES, parameters);
}
