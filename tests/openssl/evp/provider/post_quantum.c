// ML-DSA and ML-KEM through the calls that OpenSSL's commands do not make.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../operations.h"

#define SIGNATURE_LEN 2420

typedef int message_init(EVP_PKEY_CTX *, EVP_SIGNATURE *, const OSSL_PARAM *);

static EVP_PKEY *generate(const char *algorithm)
{
	char name[32];
	EVP_PKEY *key = NULL;

	load();
	snprintf(name, sizeof name, "%s-%d", algorithm, getpid());
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, "provider=teasel");
	OK(EVP_PKEY_keygen_init(context));
	OK(EVP_PKEY_CTX_ctrl_str(context, "name", name));
	OK(EVP_PKEY_generate(context, &key));
	EVP_PKEY_CTX_free(context);
	return key;
}

static EVP_PKEY *native_public_half(EVP_PKEY *key)
{
	uint8_t bytes[2048];
	size_t len = sizeof bytes;

	OK(EVP_PKEY_get_raw_public_key(key, bytes, &len));
	return EVP_PKEY_new_raw_public_key_ex(NULL, EVP_PKEY_get0_type_name(key), "provider=default", bytes, len);
}

CASE(a_message_is_signed_by_a_copy_of_the_context, "host only-3.5")
{
	message_init *sign_init = dlsym(RTLD_DEFAULT, "EVP_PKEY_sign_message_init");
	message_init *verify_init = dlsym(RTLD_DEFAULT, "EVP_PKEY_verify_message_init");
	OSSL_PARAM params[] = { OSSL_PARAM_octet_string("context-string", "site", 4), OSSL_PARAM_END };
	EVP_PKEY *key = generate("ML-DSA-44"), *public = native_public_half(key);
	EVP_SIGNATURE *algorithms[] = { NULL, EVP_SIGNATURE_fetch(NULL, "ML-DSA-44", "provider=teasel") };
	uint8_t signature[SIGNATURE_LEN];

	CHECK(algorithms[1]);
	EACH(algorithm, algorithms) {
		size_t len = 0, message_len = any_length(100 * KIB);
		const uint8_t *message = noise(message_len);
		EVP_PKEY_CTX *first = EVP_PKEY_CTX_new(key, NULL), *check = EVP_PKEY_CTX_new(public, NULL);

		OK(sign_init(first, *algorithm, params));
		EVP_PKEY_CTX *context = EVP_PKEY_CTX_dup(first);
		EVP_PKEY_CTX_free(first);
		OK(EVP_PKEY_sign(context, NULL, &len, message, message_len));
		CHECK(len-- == SIGNATURE_LEN);
		CHECK(EVP_PKEY_sign(context, signature, &len, message, message_len) <= 0);
		CHECK(error_says("2420 are needed"));
		len = SIGNATURE_LEN;
		IN_TEE(PRIVATE_CALLS, OK(EVP_PKEY_sign(context, signature, &len, message, message_len)));
		OK(verify_init(check, NULL, params));
		OK(EVP_PKEY_verify(check, signature, len, message, message_len));
		EVP_PKEY_CTX_free(context);
		EVP_PKEY_CTX_free(check);
	}
}

CASE(a_secret_is_decapsulated_in_place, "host only-3.5")
{
	EVP_PKEY *key = generate("ML-KEM-768"), *public = native_public_half(key);
	EVP_PKEY_CTX *sender = EVP_PKEY_CTX_new(public, NULL), *own = EVP_PKEY_CTX_new(key, NULL);
	uint8_t buffer[1088], secret[32];
	size_t len = sizeof buffer, secret_len = sizeof secret, room = 0;

	OK(EVP_PKEY_encapsulate_init(sender, NULL));
	OK(EVP_PKEY_encapsulate(sender, buffer, &len, secret, &secret_len));
	OK(EVP_PKEY_decapsulate_init(own, NULL));
	OK(EVP_PKEY_decapsulate(own, NULL, &room, buffer, len));
	CHECK(room-- == sizeof secret);
	CHECK(EVP_PKEY_decapsulate(own, buffer, &room, buffer, len) <= 0);
	CHECK(error_says("32 are needed"));
	room = sizeof buffer;
	IN_TEE(PRIVATE_CALLS, OK(EVP_PKEY_decapsulate(own, buffer, &room, buffer, len)));
	SAME(buffer, room, secret, secret_len);
}
