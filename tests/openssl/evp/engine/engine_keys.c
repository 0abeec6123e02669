// Keys through the interfaces that only the engine serves: RSA, EC_KEY, and an explicit ENGINE.
#include <openssl/ec.h>
#include <openssl/pem.h>

#include "../operations.h"
#include "frontend.h"

typedef int rsa_operation(int, const unsigned char *, unsigned char *, RSA *, int);

// `there` runs on `from` and `back` on `to`; together they must give the message again.
static void round_trip(rsa_operation *there, RSA *from, rsa_operation *back, RSA *to, int padding)
{
	uint8_t message[512] = { 0 }, buffer[512];
	int len = padding == RSA_NO_PADDING ? RSA_size(from) : 11;

	memcpy(message + 1, noise(len - 1), len - 1);
	memcpy(buffer, message, len);
	CHECK(there(len, buffer, buffer, from, padding) == RSA_size(from));
	int back_len = back(RSA_size(from), buffer, buffer, to, padding);
	SAME(buffer, back_len, message, len);
}

static void check_paddings(RSA *ours, RSA *native)
{
	// X9.31 negates about half of all signatures.
	int signing[] = { RSA_PKCS1_PADDING, RSA_NO_PADDING,   RSA_X931_PADDING, RSA_X931_PADDING,
			  RSA_X931_PADDING,  RSA_X931_PADDING, RSA_X931_PADDING, RSA_X931_PADDING };
	int encrypting[] = { RSA_PKCS1_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_NO_PADDING };

	EACH(padding, signing) {
		trying("signing with padding %d", *padding);
		IN_TEE(PRIVATE_CALLS,
		       round_trip(RSA_private_encrypt, ours, RSA_public_decrypt, native, *padding));
		IN_TEE(KEYS_CALLS,
		       round_trip(RSA_private_encrypt, native, RSA_public_decrypt, ours, *padding));
	}
	EACH(padding, encrypting) {
		trying("encrypting with padding %d", *padding);
		IN_TEE(KEYS_CALLS,
		       round_trip(RSA_public_encrypt, ours, RSA_private_decrypt, native, *padding));
		IN_TEE(PRIVATE_CALLS,
		       round_trip(RSA_public_encrypt, native, RSA_private_decrypt, ours, *padding));
	}
}

CASE(rsa_paddings, "+rsa1024")
{
	EVP_PKEY *native = fixture_key("rsa1024"), *stored = open_stored("rsa1024");
	RSA *whole = EVP_PKEY_get0_RSA(native), *without_factors = RSA_new_method(engine);

	check_paddings(EVP_PKEY_get0_RSA(stored), whole);
	OK(RSA_set0_key(without_factors, BN_dup(RSA_get0_n(whole)), BN_dup(RSA_get0_e(whole)),
			BN_dup(RSA_get0_d(whole))));
	check_paddings(without_factors, whole);
	RSA_free(without_factors);
	EVP_PKEY_free(stored);
	EVP_PKEY_free(native);
}

CASE(rsa_keys_that_the_tee_cannot_make, "slow")
{
	struct {
		int bits, primes, exponent;
	} shapes[] = { { 512, 2, RSA_F4 }, { 1032, 2, RSA_F4 }, { 1024, 2, 3 }, { 1024, 3, RSA_F4 } };
	BIGNUM *exponent = BN_new();

	load();
	EACH(shape, shapes) {
		RSA *rsa = RSA_new_method(engine);
		unsigned before = tally[CALLS];

		trying("%d bits, %d primes, exponent %d", shape->bits, shape->primes, shape->exponent);
		OK(BN_set_word(exponent, shape->exponent));
		OK(RSA_generate_multi_prime_key(rsa, shape->bits, shape->primes, exponent, NULL));
		CHECK(tally[CALLS] == before && RSA_bits(rsa) == shape->bits);
		CHECK(RSA_get_multi_prime_extra_count(rsa) == shape->primes - 2);
		OK(RSA_check_key(rsa));
		round_trip(RSA_private_encrypt, rsa, RSA_public_decrypt, rsa, RSA_PKCS1_PADDING);
		RSA_free(rsa);
	}
	BN_free(exponent);
}

static bool ecdsa_agrees(EC_KEY *signer, EC_KEY *verifier, int digest_len)
{
	const uint8_t *digest = noise(digest_len);
	ECDSA_SIG *signature = ECDSA_do_sign(digest, digest_len, signer);

	CHECK(signature);
	int verdict = ECDSA_do_verify(digest, digest_len, signature, verifier);
	ECDSA_SIG_free(signature);
	return verdict == 1;
}

CASE(ec_key_objects, "+p256")
{
	EVP_PKEY *native_key = fixture_key("p256"), *stored = open_stored("p256");
	EC_KEY *native = EVP_PKEY_get0_EC_KEY(native_key);
	EC_KEY *copy = EC_KEY_dup(EVP_PKEY_get0_EC_KEY(stored));

	trying("a copy that outlives its source, with digests of any length");
	CHECK(EC_KEY_copy(copy, EVP_PKEY_get0_EC_KEY(stored)));
	EVP_PKEY_free(stored);
	int lengths[] = { 0, 1, 32, 200 };
	EACH(len, lengths) {
		IN_TEE(PRIVATE_CALLS, CHECK(ecdsa_agrees(copy, native, *len)));
		IN_TEE(KEYS_CALLS, CHECK(ecdsa_agrees(native, copy, *len)));
	}

	trying("another key in the same object");
	OK(EC_KEY_generate_key(copy));
	CHECK(ecdsa_agrees(copy, copy, 32) && !ecdsa_agrees(copy, native, 32));

	trying("a scalar without its point");
	EC_KEY *bare = EC_KEY_new_method(engine);
	OK(EC_KEY_set_group(bare, EC_KEY_get0_group(native)));
	OK(EC_KEY_set_private_key(bare, EC_KEY_get0_private_key(native)));
	IN_TEE(PRIVATE_CALLS, CHECK(ecdsa_agrees(bare, native, 32)));

	EC_KEY_free(bare);
	EC_KEY_free(copy);
	EVP_PKEY_free(native_key);
}

static EVP_PKEY *read_reference(const char *name)
{
	char path[64];

	snprintf(path, sizeof path, "%s.engine", name);
	FILE *file = fopen(path, "r");
	CHECK(file);
	EVP_PKEY *key = PEM_read_PrivateKey(file, NULL, NULL, NULL);
	CHECK(fclose(file) == 0 && key);
	return key;
}

// key_files.decoded_below_evp writes the files, which are of version 1.
CASE(markers_in_other_encodings, "helper")
{
	const char *names[] = { "rsa2048", "p256" };

	EACH(name, names) {
		use_tee(false);
		EVP_PKEY *native = fixture_key(*name), *inert = read_reference(*name);
		uint8_t der[2048], *end = der;
		int len = i2d_PrivateKey(inert, &end), type = EVP_PKEY_id(inert);
		const uint8_t *start = der;

		OK(ENGINE_ctrl_cmd_string(engine, "LOCAL", "all", 0));
		use_tee(true);
		trying("%s in the traditional form, which is opened as it is read", *name);
		EVP_PKEY *key;
		IN_TEE(KEYS_CALLS, CHECK(key = d2i_PrivateKey(type, NULL, &start, len)));
		check_a_signature(key, native);

		trying("%s decoded below EVP, which is opened when it is used", *name);
		EVP_PKEY *low_level = EVP_PKEY_new();
		start = der;
		OK(EVP_PKEY_assign(low_level, type,
				   type == EVP_PKEY_RSA ? (void *)d2i_RSAPrivateKey(NULL, &start, len) :
							  (void *)d2i_ECPrivateKey(NULL, &start, len)));
		check_a_signature(low_level, native);

		EVP_PKEY *all[] = { native, inert, key, low_level };
		EACH(one, all)
			EVP_PKEY_free(*one);
	}
}

// Returns no bytes on failure.
static struct bytes sign_through(ENGINE *through, EVP_PKEY *key, const EVP_MD *md)
{
	struct bytes result = { .len = sizeof result.data };
	EVP_MD_CTX *context = EVP_MD_CTX_new();

	OK(EVP_DigestSignInit(context, NULL, md, through, key));
	if (EVP_DigestSign(context, result.data, &result.len, (const uint8_t *)"abc", 3) <= 0)
		result.len = 0;
	EVP_MD_CTX_free(context);
	return result;
}

CASE(a_named_engine_serves_every_key, "+ed25519 +hmac")
{
	struct bytes secret = fixture_secret("hmac");
	EVP_PKEY *hmac = EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, NULL, secret.data, secret.len);
	EVP_PKEY *ed25519 = fixture_key("ed25519"), *ed448 = fixture_key("ed448");
	EVP_PKEY *stored_hmac = open_stored("hmac"), *stored_ed25519 = open_stored("ed25519");
	struct {
		EVP_PKEY *key, *native;
		const EVP_MD *md;
	} rows[] = {
		{ hmac, hmac, EVP_md5() },   { hmac, hmac, EVP_sha256() }, { stored_hmac, hmac, EVP_sha256() },
		{ ed25519, ed25519, NULL },  { stored_ed25519, ed25519, NULL }, { ed448, ed448, NULL },
	};

	EACH(row, rows) {
		trying("row %d", (int)(row - rows));
		struct bytes ours = sign_through(engine, row->key, row->md);
		struct bytes expected = sign_through(NULL, row->native, row->md);
		CHECK(expected.len > 0);
		SAME(ours.data, ours.len, expected.data, expected.len);
	}

	trying("the public half of a key that is open");
	EVP_PKEY *public = ENGINE_load_public_key(engine, "ed25519", NULL, NULL);
	CHECK(public && sign_through(engine, public, NULL).len == 0);

	EVP_PKEY *all[] = { hmac, ed25519, ed448, stored_hmac, stored_ed25519, public };
	EACH(one, all)
		EVP_PKEY_free(*one);
}
