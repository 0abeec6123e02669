// The engine's C header and control commands.
#include <teasel.h>

#include "../operations.h"
#include "frontend.h"

CASE(asked_for_by_argument, "quick")
{
	const uint8_t *input = noise(1000);
	uint8_t digest[32];

	load();
	struct bytes expected = sha256(input, 1000);
	CHECK(tally[CALLS] == 0);
	IN_TEE(DIGEST_CALLS, OK(EVP_Digest(input, 1000, digest, NULL, EVP_sha256(), engine)));
	SAME(digest, sizeof digest, expected.data, expected.len);

	trying("registering all engines, as the openssl command does");
	OK(ENGINE_register_all_complete());
	sha256(input, 1000);
	CHECK(tally[CALLS] == 1);
}

CASE(settings_by_control_command, "")
{
	IN_TEE(SHARED_CALLS, check_a_digest(100));
	OK(ENGINE_ctrl_cmd_string(engine, "TRANSFER", "copy", 0));
	IN_TEE(COPY_CALLS, check_a_digest(100));

	CHECK(ENGINE_ctrl_cmd_string(engine, "TRANSFER", "pigeon", 0) <= 0);
	CHECK(error_says("pigeon"));
	IN_TEE(COPY_CALLS, check_a_digest(100));

	OK(ENGINE_ctrl_cmd_string(engine, "LOCAL", "digest", 0));
	sha256(noise(100), 100);
	CHECK(tally[CALLS] == 3);
}

CASE(a_registered_buffer_is_not_staged, "quick")
{
	size_t len = 256 * KIB;
	uint8_t *buffer = malloc(len), *expected = malloc(len);
	const uint8_t *key = noise(32);

	memcpy(buffer, noise(len), len);
	use_tee(false);
	EVP_CIPHER_CTX *native = cipher_begin(EVP_aes_256_cbc(), key, key, true);
	cipher_update(native, expected, buffer, len);
	struct bytes digest = sha256(expected, len);

	use_tee(true);
	EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_cbc(), key, key, true);
	OK(ENGINE_ctrl(engine, TEASEL_CMD_REGISTER_BUFFER, len, buffer, NULL));
	IN_TEE(CIPHER_BYTES, cipher_update(context, buffer, buffer, len));
	SAME(buffer, len, expected, len);
	uint64_t after_cipher = counter("zero_copy_calls");
	SAME(sha256(buffer, len).data, 32, digest.data, digest.len);
	uint64_t after_digest = counter("zero_copy_calls");
	CHECK(after_cipher > 0 && after_digest > after_cipher);

	OK(ENGINE_ctrl(engine, TEASEL_CMD_UNREGISTER_BUFFER, 0, buffer, NULL));
	IN_TEE(DIGEST_BYTES, SAME(sha256(buffer, len).data, 32, digest.data, digest.len));
	CHECK(counter("zero_copy_calls") == after_digest);
	CHECK(ENGINE_ctrl(engine, TEASEL_CMD_UNREGISTER_BUFFER, 0, buffer, NULL) <= 0);
	EVP_CIPHER_CTX_free(native);
	EVP_CIPHER_CTX_free(context);
	free(buffer);
	free(expected);
}

CASE(an_address_may_be_mapped_anew, "")
{
	size_t len = 128 * KIB;
	uint8_t *buffer = NULL;

	for (int round = 0; round < 2; round++) {
		const uint8_t *input = noise(len);
		buffer = mmap(buffer, len, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | (round ? MAP_FIXED : 0), -1, 0);
		CHECK(buffer != MAP_FAILED);
		memcpy(buffer, input, len);
		use_tee(false);
		struct bytes expected = sha256(input, len);
		use_tee(true);
		IN_TEE(DIGEST_BYTES, SAME(sha256(buffer, len).data, 32, expected.data, 32));
	}
}

CASE(bad_arguments_are_refused, "")
{
	struct teasel_counter unknown = { "sheep", 0 };

	load();
	CHECK(ENGINE_ctrl(engine, TEASEL_CMD_GET_COUNTER, 0, &unknown, NULL) <= 0);
	CHECK(error_says("sheep"));
	CHECK(ENGINE_ctrl(engine, TEASEL_CMD_GET_COUNTER, 0, NULL, NULL) <= 0);
	CHECK(ENGINE_ctrl(engine, TEASEL_CMD_REGISTER_BUFFER, 16, NULL, NULL) <= 0);
	CHECK(ENGINE_ctrl(engine, TEASEL_CMD_REGISTER_BUFFER, -1, &unknown, NULL) <= 0);
	CHECK(!ENGINE_load_private_key(engine, NULL, NULL, NULL));
	check_a_digest(100);
}

CASE(public_keys, "+rsa2048 +p256 +ed25519 +x25519")
{
	const char *uris[] = { "teasel:rsa2048", "teasel:p256", "teasel:ed25519", "teasel:x25519" };

	load();
	EACH(uri, uris) {
		EVP_PKEY *public, *native = fixture_key(strchr(*uri, ':') + 1);
		trying("%s", *uri);
		IN_TEE(KEYS_CALLS, CHECK(public = ENGINE_load_public_key(engine, *uri, NULL, NULL)));
		CHECK(EVP_PKEY_cmp(public, native) == 1);
		EVP_PKEY_free(public);
		EVP_PKEY_free(native);
	}
}

CASE(local_ciphers_are_reset_as_without_an_engine, "")
{
	const EVP_CIPHER *aes = EVP_aes_128_cbc();
	uint8_t output[32];

	load();
	OK(ENGINE_ctrl_cmd_string(engine, "LOCAL", "all", 0));
	use_tee(true);
	EVP_CIPHER_CTX *context = cipher_begin(aes, noise(16), noise(16), true);
	OK(EVP_CIPHER_CTX_set_padding(context, 0));
	OK(EVP_EncryptInit_ex(context, aes, NULL, noise(16), noise(16)));
	CHECK(cipher_final(context, output) == 16);

	OK(ENGINE_ctrl_cmd_string(engine, "LOCAL", "none", 0));
	OK(EVP_EncryptInit_ex(context, aes, NULL, noise(16), noise(16)));
	IN_TEE(CIPHER_BYTES, cipher_final(context, output));
	EVP_CIPHER_CTX_free(context);
}
