// Whatever needs only the public half of a stored key works as it does with an ordinary key.
#include <openssl/cms.h>
#include <openssl/ec.h>
#include <openssl/pem.h>

#include "operations.h"

static const uint8_t message[] = "meter 7 reads 42";

// A key of the same type and curve.
static EVP_PKEY *key_like(EVP_PKEY *model)
{
	EVP_PKEY_CTX *generator = EVP_PKEY_CTX_new(model, NULL);
	EVP_PKEY *key = NULL;

	OK(EVP_PKEY_keygen_init(generator));
	OK(EVP_PKEY_keygen(generator, &key));
	EVP_PKEY_CTX_free(generator);
	return key;
}

// OpenSSL keeps the very key in the certificate, and not a copy of its public half.
static X509 *certificate_for(EVP_PKEY *key)
{
	X509 *certificate = X509_new();

	X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
	X509_gmtime_adj(X509_getm_notAfter(certificate), 60);
	OK(X509_set_pubkey(certificate, key));
	IN_TEE(PRIVATE_CALLS, OK(X509_sign(certificate, key, EVP_sha256())));
	return certificate;
}

CASE(as_the_peer, "3.5 +p256 +x25519")
{
	const char *names[] = { "p256", "x25519" };

	EACH(name, names) {
		trying("%s", *name);
		EVP_PKEY *key = open_stored(*name), *native = fixture_key(*name);
		EVP_PKEY *other = key_like(native);
		unsigned calls = tally[CALLS];
		struct bytes expected = derive(native, other), got = derive(other, key);

		CHECK(expected.len && tally[CALLS] == calls);
		SAME(got.data, got.len, expected.data, expected.len);
		// OpenSSL now has a copy of the public half, which must not stand in for the key.
		IN_TEE(PRIVATE_CALLS, got = derive(key, other));
		SAME(got.data, got.len, expected.data, expected.len);
		EVP_PKEY_free(other);
		EVP_PKEY_free(native);
		EVP_PKEY_free(key);
	}
}

static void check_opens(CMS_ContentInfo *sealed, EVP_PKEY *key)
{
	BIO *output = BIO_new(BIO_s_mem());
	// OpenSSL 1.1.1 decrypts one object only once.
	CMS_ContentInfo *copy = ASN1_item_dup(ASN1_ITEM_rptr(CMS_ContentInfo), sealed);
	char *text;

	OK(CMS_decrypt(copy, key, NULL, NULL, output, CMS_BINARY));
	long len = BIO_get_mem_data(output, &text);
	SAME(text, len, message, sizeof message);
	CMS_ContentInfo_free(copy);
	BIO_free(output);
}

CASE(inside_a_new_certificate, "3.5 +rsa2048 +p256")
{
	const char *names[] = { "rsa2048", "p256" };

	EACH(name, names) {
		trying("%s", *name);
		EVP_PKEY *key = open_stored(*name), *native = fixture_key(*name);
		X509 *certificate = certificate_for(key);
		STACK_OF(X509) *readers = sk_X509_new_null();
		BIO *input = BIO_new_mem_buf(message, sizeof message);
		unsigned calls = tally[PRIVATE_CALLS];

		OK(X509_verify(certificate, X509_get0_pubkey(certificate)));
		OK(X509_check_private_key(certificate, native));
		sk_X509_push(readers, certificate);
		CMS_ContentInfo *sealed = CMS_encrypt(readers, input, EVP_aes_128_cbc(), CMS_BINARY);
		CHECK(sealed && tally[PRIVATE_CALLS] == calls);
		check_opens(sealed, native);
		IN_TEE(PRIVATE_CALLS, check_opens(sealed, key));
		check_a_signature(key, native);

		CMS_ContentInfo_free(sealed);
		BIO_free(input);
		sk_X509_pop_free(readers, X509_free);
		EVP_PKEY_free(native);
		EVP_PKEY_free(key);
	}
}

CASE(as_an_rsa_object, "3.5 +rsa2048")
{
	const char *names[] = { "rsa2048", "rsa2048?type=rsa-pss" };
	EVP_PKEY *native = fixture_key("rsa2048");
	const RSA *expected = EVP_PKEY_get0_RSA(native);

	EACH(name, names) {
		trying("%s", *name);
		EVP_PKEY *key = open_stored(*name);
		X509 *certificate = certificate_for(key);
		const RSA *rsa = EVP_PKEY_get0_RSA(X509_get0_pubkey(certificate));

		CHECK(rsa && !RSA_get0_d(rsa));
		CHECK(!BN_cmp(RSA_get0_n(rsa), RSA_get0_n(expected)));
		CHECK(!BN_cmp(RSA_get0_e(rsa), RSA_get0_e(expected)));
		X509_free(certificate);
		X509_free(certificate_for(key));
		EVP_PKEY_free(key);
	}
	EVP_PKEY_free(native);
}

CASE(as_an_ec_object, "3.5 +p256")
{
	EVP_PKEY *key = open_stored("p256"), *native = fixture_key("p256");
	const EC_KEY *ec = EVP_PKEY_get0_EC_KEY(key), *expected = EVP_PKEY_get0_EC_KEY(native);

	CHECK(ec && !EC_KEY_get0_private_key(ec));
	CHECK(!EC_POINT_cmp(EC_KEY_get0_group(ec), EC_KEY_get0_public_key(ec),
			    EC_KEY_get0_public_key(expected), NULL));
	check_a_signature(key, native);
	EVP_PKEY_free(native);
	EVP_PKEY_free(key);
}

CASE(compared_checked_and_written, "3.5 +rsa2048 +p256 +ed25519 +x25519")
{
	const char *names[] = { "rsa2048", "p256", "ed25519", "x25519" };

	EACH(name, names) {
		trying("%s", *name);
		EVP_PKEY *key = open_stored(*name), *native = fixture_key(*name);
		struct bytes got, expected;

		CHECK(EVP_PKEY_cmp(key, native) == 1 && EVP_PKEY_cmp(native, key) == 1);
		CHECK(EVP_PKEY_id(key) == EVP_PKEY_id(native));
		CHECK(EVP_PKEY_size(key) == EVP_PKEY_size(native));
		CHECK(EVP_PKEY_security_bits(key) == EVP_PKEY_security_bits(native));
		OK(got.len = i2d_PUBKEY(key, &(uint8_t *){ got.data }));
		OK(expected.len = i2d_PUBKEY(native, &(uint8_t *){ expected.data }));
		SAME(got.data, got.len, expected.data, expected.len);
		// The forms of each type's own, which RSA and EC have.
		if (name < names + 2) {
			CHECK(i2d_PublicKey(key, NULL) > 0);
			got.len = i2d_PublicKey(key, &(uint8_t *){ got.data });
			expected.len = i2d_PublicKey(native, &(uint8_t *){ expected.data });
			SAME(got.data, got.len, expected.data, expected.len);
		}

		EVP_PKEY_CTX *ours = EVP_PKEY_CTX_new(key, NULL), *usual = EVP_PKEY_CTX_new(native, NULL);
		CHECK(EVP_PKEY_public_check(ours) == EVP_PKEY_public_check(usual));
		ERR_clear_error();
		EVP_PKEY_CTX_free(usual);
		EVP_PKEY_CTX_free(ours);
		EVP_PKEY_free(native);
		EVP_PKEY_free(key);
	}
}
