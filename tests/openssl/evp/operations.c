#include "operations.h"

#include <openssl/pem.h>

EVP_MD_CTX *digest_begin(const EVP_MD *md, const uint8_t *input, size_t len)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();

	OK(EVP_DigestInit_ex(context, md, NULL));
	OK(EVP_DigestUpdate(context, input, len));
	return context;
}

struct bytes digest_end(EVP_MD_CTX *context)
{
	struct bytes digest;
	unsigned len;

	OK(EVP_DigestFinal_ex(context, digest.data, &len));
	EVP_MD_CTX_free(context);
	digest.len = len;
	return digest;
}

struct bytes sha256(const uint8_t *input, size_t len)
{
	return digest_end(digest_begin(EVP_sha256(), input, len));
}

void check_a_digest(size_t len)
{
	const uint8_t *input = noise(len);
	struct bytes expected, got;

	use_tee(false);
	expected = sha256(input, len);
	use_tee(true);
	IN_TEE(DIGEST_CALLS, got = sha256(input, len));
	SAME(got.data, got.len, expected.data, expected.len);
}

EVP_CIPHER_CTX *cipher_begin(const EVP_CIPHER *cipher, const void *key, const uint8_t *iv,
			     bool encrypt)
{
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

	CHECK(cipher);
	OK(EVP_CipherInit_ex(context, cipher, NULL, key, iv, encrypt));
	return context;
}

size_t cipher_update(EVP_CIPHER_CTX *context, uint8_t *output, const uint8_t *input, size_t len)
{
	int written;

	OK(EVP_CipherUpdate(context, output, &written, input, len));
	return written;
}

size_t cipher_in_pieces(EVP_CIPHER_CTX *context, uint8_t *output, const uint8_t *input, size_t len)
{
	size_t written = 0;

	for (size_t at = 0, pieces = 1 + below(5); pieces--;) {
		size_t piece = pieces ? any_length(len - at) : len - at;
		written += cipher_update(context, output ? output + written : NULL, input + at, piece);
		at += piece;
	}
	return written;
}

size_t cipher_final(EVP_CIPHER_CTX *context, uint8_t *output)
{
	int written;

	OK(EVP_CipherFinal_ex(context, output, &written));
	return written;
}

EVP_CIPHER_CTX *cipher_move(EVP_CIPHER_CTX *source)
{
	EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();

	OK(EVP_CIPHER_CTX_copy(copy, source));
	EVP_CIPHER_CTX_free(source);
	return copy;
}

struct bytes gcm_record(EVP_CIPHER_CTX *context, const uint8_t *nonce, const uint8_t *input,
			size_t len)
{
	struct bytes record = { .len = len + 16 };

	OK(EVP_CipherInit_ex(context, NULL, NULL, NULL, nonce, -1));
	cipher_update(context, NULL, (const uint8_t *)"\x17\3\3\0\0", 5);
	CHECK(cipher_update(context, record.data, input, len) == len);
	CHECK(cipher_final(context, record.data + len) == 0);
	OK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, record.data + len));
	return record;
}

FILE *fixture(const char *name, const char *extension)
{
	char path[1024];
	FILE *file;

	snprintf(path, sizeof path, "%s/%s.%s", getenv("FIXTURES"), name, extension);
	CHECK(file = fopen(path, "rb"));
	return file;
}

struct bytes fixture_secret(const char *name)
{
	FILE *file = fixture(name, "bin");
	struct bytes secret;

	secret.len = fread(secret.data, 1, sizeof secret.data, file);
	fclose(file);
	return secret;
}

X509 *fixture_certificate(const char *name)
{
	FILE *file = fixture(name, "crt");
	X509 *certificate = PEM_read_X509(file, NULL, NULL, NULL);

	CHECK(certificate);
	fclose(file);
	return certificate;
}

EVP_PKEY *fixture_key(const char *name)
{
	FILE *file = fixture(name, "key");
	EVP_PKEY *key = PEM_read_PrivateKey(file, NULL, NULL, NULL);

	CHECK(key);
	fclose(file);
	return key;
}

static const EVP_MD *md_of(const char *name)
{
	return name ? EVP_get_digestbyname(name) : NULL;
}

static void apply(EVP_PKEY_CTX *context, struct scheme scheme)
{
	if (scheme.padding)
		OK(EVP_PKEY_CTX_set_rsa_padding(context, scheme.padding));
	if (scheme.padding == RSA_PKCS1_PSS_PADDING)
		OK(EVP_PKEY_CTX_set_rsa_pss_saltlen(context, scheme.salt));
	if (scheme.padding == RSA_PKCS1_OAEP_PADDING && scheme.md)
		OK(EVP_PKEY_CTX_set_rsa_oaep_md(context, md_of(scheme.md)));
	if (scheme.mgf)
		OK(EVP_PKEY_CTX_set_rsa_mgf1_md(context, md_of(scheme.mgf)));
	if (scheme.label)
		OK(EVP_PKEY_CTX_set0_rsa_oaep_label(context, OPENSSL_strdup(scheme.label),
						    strlen(scheme.label)));
}

struct bytes sign(EVP_PKEY *key, struct scheme scheme, const uint8_t *message, size_t len)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	struct bytes signature = { .len = sizeof signature.data };
	EVP_PKEY_CTX *parameters;

	OK(EVP_DigestSignInit(context, &parameters, md_of(scheme.md), NULL, key));
	apply(parameters, scheme);
	if (EVP_DigestSign(context, signature.data, &signature.len, message, len) <= 0)
		signature.len = 0;
	EVP_MD_CTX_free(context);
	return signature;
}

bool verify(EVP_PKEY *key, struct scheme scheme, const uint8_t *message, size_t len,
	    struct bytes signature)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	EVP_PKEY_CTX *parameters;

	OK(EVP_DigestVerifyInit(context, &parameters, md_of(scheme.md), NULL, key));
	apply(parameters, scheme);
	int verdict = EVP_DigestVerify(context, signature.data, signature.len, message, len);
	EVP_MD_CTX_free(context);
	return verdict == 1;
}

struct bytes rsa_crypt(EVP_PKEY *key, struct scheme scheme, bool encrypt, struct bytes input)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	struct bytes output = { .len = sizeof output.data };

	OK(encrypt ? EVP_PKEY_encrypt_init(context) : EVP_PKEY_decrypt_init(context));
	apply(context, scheme);
	if ((encrypt ? EVP_PKEY_encrypt : EVP_PKEY_decrypt)(context, output.data, &output.len,
							    input.data, input.len) <= 0)
		output.len = 0;
	EVP_PKEY_CTX_free(context);
	return output;
}

struct bytes derive(EVP_PKEY *key, EVP_PKEY *peer)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	struct bytes secret = { 0 };

	OK(EVP_PKEY_derive_init(context));
	if (EVP_PKEY_derive_set_peer(context, peer) <= 0 ||
	    EVP_PKEY_derive(context, NULL, &secret.len) <= 0 ||
	    EVP_PKEY_derive(context, secret.data, &secret.len) <= 0)
		secret.len = 0;
	EVP_PKEY_CTX_free(context);
	return secret;
}

void check_a_signature(EVP_PKEY *key, EVP_PKEY *native)
{
	static const uint8_t message[] = "meter 7 reads 42";
	struct bytes signature;

	CHECK(key);
	IN_TEE(PRIVATE_CALLS, signature = sign(key, SHA256_SCHEME, message, sizeof message));
	CHECK(verify(native, SHA256_SCHEME, message, sizeof message, signature));
}
