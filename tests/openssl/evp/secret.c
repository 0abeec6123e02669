// Stored AES and HMAC keys, against native OpenSSL with the bytes that were imported.
#include "operations.h"

static uint8_t ours[LONG_INPUT + 32], theirs[LONG_INPUT + 32];

// Frees the context. GCM's tag follows the text.
static size_t encrypt_all(EVP_CIPHER_CTX *context, uint8_t *output, const uint8_t *input, size_t len)
{
	size_t written = cipher_in_pieces(context, output, input, len);

	written += cipher_final(context, output + written);
	if (EVP_CIPHER_CTX_mode(context) == EVP_CIPH_GCM_MODE)
		OK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, output + written));
	EVP_CIPHER_CTX_free(context);
	return written;
}

static void check_mode(const char *key_name, const char *mode, size_t len)
{
	struct bytes key = fixture_secret(key_name);
	const uint8_t *iv = noise(16), *input = noise(len);
	size_t tag_len = strcmp(mode, "gcm") ? 0 : 16, got, expected;
	char name[32], key_field[64] = { 0 };

	trying("%s with %s, %zu bytes", mode, key_name, len);
	snprintf(name, sizeof name, "aes-%zu-%s", 8 * key.len, mode);
	use_tee(false);
	expected = encrypt_all(cipher_begin(EVP_get_cipherbyname(name), key.data, iv, true), theirs, input, len);

	use_tee(true);
	snprintf(name, sizeof name, "teasel-aes-%s", mode);
	strcpy(key_field, key_name);
	const EVP_CIPHER *cipher = cipher_named(name);
	IN_TEE(KEYS_BYTES, got = encrypt_all(cipher_begin(cipher, key_field, iv, true), ours, input, len));
	SAME(ours, got + tag_len, theirs, expected + tag_len);

	EVP_CIPHER_CTX *context = cipher_begin(cipher, key_field, iv, false);
	if (tag_len)
		OK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, 16, theirs + expected));
	IN_TEE(KEYS_BYTES, got = cipher_in_pieces(context, ours, theirs, expected));
	got += cipher_final(context, ours + got);
	SAME(ours, got, input, len);
	EVP_CIPHER_CTX_free(context);
}

CASE(aes, "quick modes +aes128 +aes256")
{
	const char *modes[] = { "ecb", "cbc", "ctr", "gcm" };

	EACH(mode, modes) {
		check_mode("aes128", *mode, 16 + any_length(4 * KIB));
		check_mode("aes256", *mode, LONG_INPUT);
	}
}

CASE(aes_needs_an_aes_key, "+p256")
{
	const char names[][64] = { "never-made", "p256" };
	int len;

	use_tee(true);
	EACH(name, names) {
		EVP_CIPHER_CTX *context = cipher_begin(cipher_named("teasel-aes-ctr"), NULL, NULL, true);
		CHECK(EVP_CipherInit_ex(context, NULL, NULL, (const uint8_t *)*name, noise(16), -1) <= 0 ||
		      EVP_CipherUpdate(context, ours, &len, noise(32), 32) <= 0);
		CHECK(error_says(*name));
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(hmac, "quick modes +hmac")
{
	const struct scheme schemes[] = { { .md = "sha1" }, { .md = "sha256" }, { .md = "sha512" } };
	const size_t lengths[] = { 0, 100, LONG_INPUT };
	struct bytes secret = fixture_secret("hmac"), got, expected;

	use_tee(false);
	EVP_PKEY *native = EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, NULL, secret.data, secret.len);
	EVP_PKEY *key = open_stored("hmac");
	CHECK(key);
	EACH(scheme, schemes) {
		EACH(len, lengths) {
			const uint8_t *message = noise(*len);
			trying("%s, %zu bytes", scheme->md, *len);
			CHECK((expected = sign(native, *scheme, message, *len)).len);
			IN_TEE(KEYS_CALLS, got = sign(key, *scheme, message, *len));
			SAME(got.data, got.len, expected.data, expected.len);
		}
	}
	EVP_PKEY_free(key);
	EVP_PKEY_free(native);
}

CASE(no_stored_key_has_raw_bytes, "+hmac +ed25519 +x25519")
{
	const char *names[] = { "hmac", "ed25519", "x25519" };

	EACH(name, names) {
		EVP_PKEY *key = open_stored(*name);
		size_t len = sizeof ours;

		trying("%s", *name);
		CHECK(key && EVP_PKEY_get_raw_private_key(key, ours, &len) <= 0);
		CHECK(!EVP_PKEY_get0_hmac(key, &len));
		ERR_clear_error();
		EVP_PKEY_free(key);
	}
}
