// EVP_SKEY. This program is built for OpenSSL 3.0, so it looks up the functions of 3.5.
#include <dlfcn.h>
#include <openssl/provider.h>
#include <unistd.h>

#include "../operations.h"

typedef struct evp_skey_st EVP_SKEY;
#define ALL_PARTS 3

static EVP_SKEY *(*import)(OSSL_LIB_CTX *, const char *, const char *, int, const OSSL_PARAM *);
static EVP_SKEY *(*generate)(OSSL_LIB_CTX *, const char *, const char *, const OSSL_PARAM *);
static EVP_SKEY *(*import_raw)(OSSL_LIB_CTX *, const char *, uint8_t *, size_t, const char *);
static int (*raw_key)(const EVP_SKEY *, const uint8_t **, size_t *);
static const char *(*key_id)(const EVP_SKEY *), *(*provider_name)(const EVP_SKEY *);
static void (*release)(EVP_SKEY *);
static int (*cipher_init)(EVP_CIPHER_CTX *, const EVP_CIPHER *, EVP_SKEY *, const uint8_t *, size_t,
			  int, const OSSL_PARAM *);
static int (*mac_init)(EVP_MAC_CTX *, EVP_SKEY *, const OSSL_PARAM *);

static void look_up(void)
{
	CHECK(import = dlsym(RTLD_DEFAULT, "EVP_SKEY_import"));
	CHECK(generate = dlsym(RTLD_DEFAULT, "EVP_SKEY_generate"));
	CHECK(import_raw = dlsym(RTLD_DEFAULT, "EVP_SKEY_import_raw_key"));
	CHECK(raw_key = dlsym(RTLD_DEFAULT, "EVP_SKEY_get0_raw_key"));
	CHECK(key_id = dlsym(RTLD_DEFAULT, "EVP_SKEY_get0_key_id"));
	CHECK(provider_name = dlsym(RTLD_DEFAULT, "EVP_SKEY_get0_provider_name"));
	CHECK(release = dlsym(RTLD_DEFAULT, "EVP_SKEY_free"));
	CHECK(cipher_init = dlsym(RTLD_DEFAULT, "EVP_CipherInit_SKEY"));
	CHECK(mac_init = dlsym(RTLD_DEFAULT, "EVP_MAC_init_SKEY"));
}

static EVP_SKEY *stored(const char *type, char *name)
{
	OSSL_PARAM params[] = { OSSL_PARAM_utf8_string("name", name, strlen(name)), OSSL_PARAM_END };

	load();
	return import(NULL, type, "provider=teasel", ALL_PARTS, params);
}

// Returns no bytes if the cipher refuses the key.
static struct bytes run(const char *name, EVP_SKEY *key, bool encrypt, struct bytes input)
{
	EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, "provider=teasel");
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	struct bytes output = { 0 };

	CHECK(cipher && key);
	if (cipher_init(context, cipher, key, NULL, 0, encrypt, NULL) > 0) {
		size_t iv_len = EVP_CIPHER_get_iv_length(cipher);
		OK(cipher_init(context, NULL, NULL, (uint8_t[16]){ 7 }, iv_len, -1, NULL));
		output.len = cipher_update(context, output.data, input.data, input.len);
		output.len += cipher_final(context, output.data + output.len);
	}
	EVP_CIPHER_CTX_free(context);
	EVP_CIPHER_free(cipher);
	return output;
}

CASE(a_stored_aes_key_works_in_every_mode, "3.5 only-3.5 +aes256")
{
	const char *modes[] = { "ecb", "cbc", "ctr", "gcm" };
	struct bytes secret = fixture_secret("aes256"), text = hex("00112233445566778899aabbccddeeff0011");
	char usual[32], own[32];

	look_up();
	EVP_SKEY *key = stored("AES", "teasel:aes256");
	EVP_SKEY *raw = import_raw(NULL, "AES", secret.data, secret.len, "provider=teasel");
	EACH(mode, modes) {
		struct bytes expected, got;

		trying("%s", *mode);
		snprintf(usual, sizeof usual, "aes-256-%s", *mode);
		snprintf(own, sizeof own, "teasel-aes-%s", *mode);
		EVP_CIPHER_CTX *native =
			cipher_begin(EVP_get_cipherbyname(usual), secret.data, (uint8_t[16]){ 7 }, true);
		expected.len = cipher_update(native, expected.data, text.data, text.len);
		expected.len += cipher_final(native, expected.data + expected.len);
		EVP_CIPHER_CTX_free(native);

		IN_TEE(KEYS_CALLS, got = run(usual, key, true, text));
		SAME(got.data, got.len, expected.data, expected.len);
		IN_TEE(KEYS_CALLS, got = run(own, key, true, text));
		SAME(got.data, got.len, expected.data, expected.len);
		IN_TEE(CIPHER_CALLS, got = run(usual, raw, true, text));
		SAME(got.data, got.len, expected.data, expected.len);
	}
	struct bytes back = run("aes-256-cbc", key, false, run("aes-256-cbc", key, true, text));
	SAME(back.data, back.len, text.data, text.len);
	release(raw);
	release(key);
}

CASE(a_stored_key_stays_and_keeps_its_type, "3.5 only-3.5 +aes256 +hmac +p256")
{
	look_up();
	EVP_SKEY *key = stored("AES", "aes256"), *hmac = stored("GENERIC-SECRET", "hmac");

	CHECK(key && !strcmp(key_id(key), "teasel:aes256"));
	CHECK(!raw_key(key, &(const uint8_t *){ 0 }, &(size_t){ 0 }) && error_says("never leaves"));
	CHECK(!run("aes-128-cbc", key, true, hex("00")).len && error_says("not aes128"));
	CHECK(!run("teasel-aes-cbc", hmac, true, hex("00")).len && error_says("not AES"));
	CHECK(!stored("AES", "p256") && error_says("not an AES or HMAC key"));
	CHECK(!stored("AES", "nowhere") && error_says("nothing is stored"));
	release(hmac);
	release(key);
}

CASE(a_generated_key_is_stored, "3.5 only-3.5")
{
	char name[32];
	size_t len = 16;

	look_up();
	load();
	snprintf(name, sizeof name, "generated-aes-%d", getpid());
	OSSL_PARAM params[] = { OSSL_PARAM_utf8_string("name", name, strlen(name)),
				OSSL_PARAM_size_t("key-length", &len), OSSL_PARAM_END };
	CHECK(!generate(NULL, "TEASEL-AES", NULL, params + 1) && error_says("needs a name"));
	EVP_SKEY *made = generate(NULL, "TEASEL-AES", NULL, params), *opened = stored("AES", name);
	struct bytes back = run("aes-128-cbc", opened, false, run("aes-128-cbc", made, true, hex("2a")));
	SAME(back.data, back.len, "*", 1);
	release(opened);
	release(made);
}

CASE(a_stored_hmac_key_works_with_evp_mac, "3.5 only-3.5 +hmac")
{
	struct bytes secret = fixture_secret("hmac"), expected, got;
	OSSL_PARAM params[] = { OSSL_PARAM_utf8_string("digest", "SHA256", 6), OSSL_PARAM_END };
	OSSL_PARAM lacking[] = { OSSL_PARAM_utf8_string("digest", "SHA3-256", 8), OSSL_PARAM_END };
	const uint8_t *message = noise(100);

	look_up();
	CHECK(EVP_Q_mac(NULL, "HMAC", NULL, "SHA256", NULL, secret.data, secret.len, message, 100,
			expected.data, sizeof expected.data, &expected.len));
	EVP_SKEY *key = stored("GENERIC-SECRET", "hmac");
	EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", "provider=teasel");
	EVP_MAC_CTX *context = EVP_MAC_CTX_new(hmac);
	for (int again = 0; again < 2; again++) {
		OK(again ? EVP_MAC_init(context, NULL, 0, NULL) : mac_init(context, key, params));
		OK(EVP_MAC_update(context, message, 100));
		IN_TEE(KEYS_CALLS, OK(EVP_MAC_final(context, got.data, &got.len, sizeof got.data)));
		SAME(got.data, got.len, expected.data, expected.len);
	}
	CHECK(!mac_init(context, key, lacking) && error_says("works with SHA-1"));
	CHECK(!EVP_MAC_final(context, got.data, &got.len, sizeof got.data) && error_says("stored HMAC"));
	EVP_MAC_CTX_free(context);
	EVP_MAC_free(hmac);
	release(key);
}

CASE(ordinary_keys_stay_with_openssl_in_either_order, "3.5 only-3.5")
{
	look_up();
	OSSL_PROVIDER *first = OSSL_PROVIDER_load(NULL, "teasel");
	load();
	EVP_SKEY *key = import_raw(NULL, "AES", (uint8_t[16]){ 1 }, 16, NULL);

	CHECK(key && !strcmp(provider_name(key), "default"));
	release(key);
	OK(OSSL_PROVIDER_unload(first));
}
