// What rests on the verdict on PKCS#1 v1.5 padding, and what must not show it.
#include <openssl/cms.h>

#include "operations.h"

// A certificate of the same size of key, whose longer issuer sorts it after `ours`.
static X509 *another_reader(X509 *ours)
{
	X509 *other = X509_dup(ours);
	X509_NAME *issuer = X509_NAME_new();
	EVP_PKEY *key = EVP_PKEY_new(), *model = fixture_key("rsa2048"), *signer = fixture_key("ca");
	RSA *whole = EVP_PKEY_get1_RSA(model), *rsa = RSA_new();
	BIGNUM *exponent = BN_new();

	OK(BN_set_word(exponent, 65539));
	OK(RSA_set0_key(rsa, BN_dup(RSA_get0_n(whole)), exponent, NULL));
	OK(EVP_PKEY_assign_RSA(key, rsa));
	OK(X509_NAME_add_entry_by_txt(issuer, "CN", MBSTRING_ASC,
				      (const uint8_t *)"an authority with a long name", -1, -1, 0));
	OK(X509_set_issuer_name(other, issuer));
	OK(X509_set_pubkey(other, key));
	OK(X509_sign(other, signer, EVP_sha256()));
	X509_NAME_free(issuer);
	RSA_free(whole);
	EVP_PKEY *all[] = { key, model, signer };
	EACH(one, all)
		EVP_PKEY_free(*one);
	return other;
}

// Without a certificate OpenSSL tries every recipient, and keeps the last that decrypts.
static bool opens(struct bytes der, EVP_PKEY *key, bool key_first)
{
	CMS_ContentInfo *message = d2i_CMS_ContentInfo(NULL, &(const uint8_t *){ der.data }, der.len);
	BIO *output = BIO_new(BIO_s_mem());
	char text[64];

	CHECK(message);
	bool opened = (!key_first || CMS_decrypt_set1_pkey(message, key, NULL)) &&
		      CMS_decrypt(message, key_first ? NULL : key, NULL, NULL, output, CMS_BINARY) &&
		      BIO_read(output, text, sizeof text) == 6 && !memcmp(text, "update", 6);
	CMS_ContentInfo_free(message);
	BIO_free(output);
	ERR_clear_error();
	return opened;
}

CASE(cms_for_two_readers, "3.5 +rsa2048")
{
	use_tee(false);
	STACK_OF(X509) *readers = sk_X509_new_null();
	EVP_PKEY *native = fixture_key("rsa2048"), *stored = open_stored("rsa2048");
	BIO *text = BIO_new_mem_buf("update", 6);
	struct bytes der;

	OK(sk_X509_push(readers, fixture_certificate("rsa2048")));
	OK(sk_X509_push(readers, another_reader(sk_X509_value(readers, 0))));
	CMS_ContentInfo *message = CMS_encrypt(readers, text, EVP_aes_256_cbc(), CMS_BINARY);
	CHECK(message && (der.len = i2d_CMS_ContentInfo(message, NULL)) <= sizeof der.data);
	OK(i2d_CMS_ContentInfo(message, &(uint8_t *){ der.data }));

	for (int key_first = 0; key_first < 2; key_first++) {
		bool opened;
		trying("with the key set %s", key_first ? "beforehand" : "in the same call");
		IN_TEE(PRIVATE_CALLS, opened = opens(der, stored, key_first));
		CHECK(opened == opens(der, native, key_first));
	}

	CMS_ContentInfo_free(message);
	BIO_free(text);
	sk_X509_pop_free(readers, X509_free);
	EVP_PKEY_free(stored);
	EVP_PKEY_free(native);
}

// Decrypts as libssl does. 1.1.1's asks for the raw block, and checks it by itself.
static struct bytes premaster(EVP_PKEY *key, struct bytes sealed)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	struct bytes secret = { .len = sizeof secret.data };

	OK(EVP_PKEY_decrypt_init(context));
#if OPENSSL_VERSION_NUMBER < 0x30000000
	OK(EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING));
#else
	unsigned version = 0x0303;
	OSSL_PARAM params[] = { OSSL_PARAM_uint("tls-client-version", &version), OSSL_PARAM_END };
	OK(EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_WITH_TLS_PADDING));
	OK(EVP_PKEY_CTX_set_params(context, params));
#endif
	OK(EVP_PKEY_decrypt(context, secret.data, &secret.len, sealed.data, sealed.len));
	CHECK(ERR_peek_error() == 0);
	EVP_PKEY_CTX_free(context);
	return secret;
}

CASE(tls_key_exchange_gives_no_verdict, "3.5 +rsa2048")
{
	use_tee(false);
	EVP_PKEY *native = fixture_key("rsa2048"), *stored = open_stored("rsa2048");
	struct scheme raw = { .padding = RSA_NO_PADDING };
	struct bytes block = { 256, { 0, 2 } }, good, bad;

	memset(block.data + 2, 3, 254);
	block.data[256 - 49] = 0;
	IN_TEE(PRIVATE_CALLS, good = premaster(stored, rsa_crypt(native, raw, true, block)));
	SAME(good.data + good.len - 48, 48, block.data + 256 - 48, 48);
	block.data[1] = 1;
	IN_TEE(PRIVATE_CALLS, bad = premaster(stored, rsa_crypt(native, raw, true, block)));
	CHECK(bad.len == good.len && memcmp(bad.data, good.data, good.len) != 0);
	EVP_PKEY_free(stored);
	EVP_PKEY_free(native);
}
