// The provider's keys and generators, through the parts of OpenSSL 3 that no command reaches.
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/decoder.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <unistd.h>

#include "../operations.h"

static BIO *open_file(const char *name, const char *extension)
{
	char path[64];

	snprintf(path, sizeof path, "%s.%s", name, extension);
	BIO *file = BIO_new_file(path, "r");
	CHECK(file);
	return file;
}

static EVP_PKEY *by_pem(BIO *file)
{
	return PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);
}

static EVP_PKEY *by_decoder(BIO *file)
{
	EVP_PKEY *key = NULL;
	OSSL_DECODER_CTX *decoder =
		OSSL_DECODER_CTX_new_for_pkey(&key, NULL, NULL, NULL, EVP_PKEY_KEYPAIR, NULL, NULL);

	OK(OSSL_DECODER_from_bio(decoder, file));
	OSSL_DECODER_CTX_free(decoder);
	return key;
}

static EVP_PKEY *by_der(BIO *file)
{
	uint8_t *der;
	long len;

	OK(PEM_bytes_read_bio(&der, &len, NULL, PEM_STRING_PKCS8INF, file, NULL, NULL));
	EVP_PKEY *key = d2i_AutoPrivateKey(NULL, &(const uint8_t *){ der }, len);
	OPENSSL_free(der);
	return key;
}

static EVP_PKEY *by_pkcs8(BIO *file)
{
	PKCS8_PRIV_KEY_INFO *info = PEM_read_bio_PKCS8_PRIV_KEY_INFO(file, NULL, NULL, NULL);
	EVP_PKEY *key = EVP_PKCS82PKEY(info);

	PKCS8_PRIV_KEY_INFO_free(info);
	return key;
}

static void check_reader(EVP_PKEY *(*read)(BIO *), const char *name, const char *extension)
{
	BIO *file = open_file(name, extension);
	EVP_PKEY *key = read(file), *native = fixture_key(name);

	check_a_signature(key, native);
	EVP_PKEY_free(key);
	EVP_PKEY_free(native);
	BIO_free(file);
}

static void check_readers(void)
{
	const char *names[] = { "rsa2048", "p256" };
	EVP_PKEY *(*readers[])(BIO *) = { by_pem, by_decoder, by_der, by_pkcs8 };

	EACH(name, names) {
		EACH(reader, readers) {
			trying("reader %d on %s", (int)(reader - readers), *name);
			check_reader(*reader, *name, "pem");
			check_reader(*reader, *name, "engine");
		}
		check_reader(by_pem, *name, "provider");
		check_reader(by_decoder, *name, "provider");
	}

	trying("the deprecated readers, which must not sign in software with a marker");
	BIO *rsa_file = open_file("rsa2048", "engine"), *ec_file = open_file("p256", "engine");
	RSA *rsa = PEM_read_bio_RSAPrivateKey(rsa_file, NULL, NULL, NULL);
	EC_KEY *ec = PEM_read_bio_ECPrivateKey(ec_file, NULL, NULL, NULL);
	uint8_t output[256];
	CHECK(rsa && !RSA_get0_d(rsa) && !RSA_get0_p(rsa) && ec && !EC_KEY_get0_private_key(ec));
	CHECK(!RSA_sign(NID_sha256, noise(32), 32, output, &(unsigned){ 0 }, rsa));
	CHECK(error_says("missing private key"));
	CHECK(!ECDSA_do_sign(noise(32), 32, ec) && error_says("missing private key"));
	CHECK(i2d_RSAPrivateKey(rsa, NULL) <= 0 && i2d_ECPrivateKey(ec, NULL) <= 0);
	ERR_clear_error();
	RSA_free(rsa);
	EC_KEY_free(ec);
	BIO_free(rsa_file);
	BIO_free(ec_file);

	X509 *certificate = fixture_certificate("p256");
	for (size_t turn = 0; turn < 2 * COUNT(readers); turn++) {
		const char *kind = turn % 2 ? "engine" : "pem";
		trying("reader %zu on gone.%s, whose key is deleted", turn / 2, kind);
		BIO *file = open_file("gone", kind);
		EVP_PKEY *key = readers[turn / 2](file);
		EVP_MD_CTX *signer = EVP_MD_CTX_new();

		CHECK(key && EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) <= 0);
		CHECK(error_says("nothing is stored"));
		CHECK(!X509_check_private_key(certificate, key) && error_says("nothing is stored"));
		EVP_MD_CTX_free(signer);
		EVP_PKEY_free(key);
		BIO_free(file);
	}
	X509_free(certificate);
}

// provider.readers writes the files.
CASE(read_key_files, "helper")
{
	load();
	check_readers();
	use_tee(true);
	check_readers();
}

// fips.a_demand_is_named_as_the_cause writes the file.
CASE(read_a_key_file_under_fips, "helper")
{
	BIO *file = open_file("p256", "pem");

	load();
	OK(EVP_default_properties_enable_fips(NULL, true));
	CHECK(!by_pem(file) && error_says("not FIPS-validated"));
	BIO_free(file);
}

CASE(no_algorithm_claims_to_be_validated, "3.5")
{
	size_t count = 0;

	load();
	OSSL_PROVIDER *provider = OSSL_PROVIDER_load(NULL, "teasel");
	for (int operation = OSSL_OP_DIGEST; operation < OSSL_OP_ENCODER; operation++) {
		const OSSL_ALGORITHM *each = OSSL_PROVIDER_query_operation(provider, operation, &(int){ 0 });
		for (; each && each->algorithm_names; each++, count++)
			CHECK(!strcmp(each->property_definition, "provider=teasel"));
	}
	CHECK(count > 30);
	OK(OSSL_PROVIDER_unload(provider));
}

CASE(a_stored_key_gives_only_its_public_half, "3.5 +p256 +ed25519")
{
	EVP_PKEY *key = open_stored("p256"), *edwards = open_stored("ed25519");
	EVP_PKEY *native = fixture_key("p256"), *copy = EVP_PKEY_dup(key);
	OSSL_PARAM *parts = NULL;
	BIGNUM *scalar = NULL;
	struct bytes bytes = { .len = sizeof bytes.data };

	CHECK(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &parts) <= 0 && error_says("teasel:p256"));
	CHECK(!EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &scalar));
	CHECK(!EVP_PKEY_get_raw_private_key(edwards, bytes.data, &bytes.len));
	OK(EVP_PKEY_todata(key, EVP_PKEY_PUBLIC_KEY, &parts));
	CHECK(OSSL_PARAM_locate(parts, "pub") && !OSSL_PARAM_locate(parts, "priv"));

	OK(EVP_PKEY_get_octet_string_param(key, "pub", bytes.data, sizeof bytes.data, &bytes.len));
	CHECK(EVP_PKEY_set1_encoded_public_key(key, bytes.data, bytes.len) <= 0);
	CHECK(error_says("cannot be changed"));
	EVP_PKEY_free(key);
	check_a_signature(copy, native);

	OSSL_PARAM_free(parts);
	EVP_PKEY_free(copy);
	EVP_PKEY_free(native);
	EVP_PKEY_free(edwards);
}

CASE(a_generated_key_is_stored_and_written, "3.5")
{
	char name[32];
	EVP_PKEY *key = NULL;

	load();
	snprintf(name, sizeof name, "generated-%d", getpid());
	EVP_PKEY_CTX *generator = EVP_PKEY_CTX_new_from_name(NULL, "EC", "provider=teasel");
	OSSL_PARAM params[] = { OSSL_PARAM_utf8_string("group", "P-256", 5),
				OSSL_PARAM_utf8_string("name", name, strlen(name)), OSSL_PARAM_END };
	OK(EVP_PKEY_keygen_init(generator));
	OK(EVP_PKEY_CTX_set_params(generator, params));
	OK(EVP_PKEY_generate(generator, &key));

	BIO *file = BIO_new(BIO_s_mem());
	OK(PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL));
	EVP_PKEY *read = by_pem(file), *opened = open_stored(name);
	check_a_signature(read, opened);

	EVP_PKEY_free(opened);
	EVP_PKEY_free(read);
	EVP_PKEY_free(key);
	BIO_free(file);
	EVP_PKEY_CTX_free(generator);
}

CASE(openssl_seeds_its_generator_from_ours, "3.5")
{
	uint8_t bytes[16];

	load();
	EVP_RAND *ours = EVP_RAND_fetch(NULL, "CTR-DRBG", "provider=teasel");
	EVP_RAND *theirs = EVP_RAND_fetch(NULL, "CTR-DRBG", NULL);
	EVP_RAND_CTX *parent = EVP_RAND_CTX_new(ours, NULL);
	EVP_RAND_CTX *child = EVP_RAND_CTX_new(theirs, parent);
	OSSL_PARAM params[] = { OSSL_PARAM_utf8_string("cipher", "AES-256-CTR", 11), OSSL_PARAM_END };

	IN_TEE(RANDOM_CALLS, OK(EVP_RAND_instantiate(child, 256, 0, NULL, 0, params)));
	OK(EVP_RAND_generate(child, bytes, sizeof bytes, 256, 0, NULL, 0));
	CHECK(!EVP_RAND_generate(parent, bytes, sizeof bytes, 512, 0, NULL, 0));
	CHECK(error_says("256 bits"));

	EVP_RAND_CTX_free(child);
	EVP_RAND_CTX_free(parent);
	EVP_RAND_free(theirs);
	EVP_RAND_free(ours);
}

// Whether OpenSSL or the provider notices depends on the release.
CASE(a_peer_of_another_type_is_refused, "3.5 +p256 +x25519 +hmac")
{
	const char *names[] = { "x25519", "hmac" };
	EVP_PKEY *key = open_stored("p256");

	EACH(name, names) {
		EVP_PKEY *peer = open_stored(*name);
		EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);

		trying("%s", *name);
		CHECK(peer);
		OK(EVP_PKEY_derive_init(context));
		CHECK(EVP_PKEY_derive_set_peer_ex(context, peer, false) <= 0);
		ERR_clear_error();
		EVP_PKEY_CTX_free(context);
		EVP_PKEY_free(peer);
	}
	EVP_PKEY_free(key);
}

// With Teasel there, OpenSSL copies the key. Without it, OpenSSL goes back to the key's provider.
CASE(a_stored_key_signs_in_another_library_context, "3.5 +p256")
{
	EVP_PKEY *key = open_stored("p256"), *native = fixture_key("p256");

	for (int with_teasel = 0; with_teasel < 2; with_teasel++) {
		OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
		OSSL_PROVIDER *usual = OSSL_PROVIDER_load(library, "default");
		OSSL_PROVIDER *ours = with_teasel ? OSSL_PROVIDER_load(library, "teasel") : NULL;
		EVP_PKEY *copy = EVP_PKEY_dup(key);
		EVP_MD_CTX *signer = EVP_MD_CTX_new();
		struct bytes signature = { .len = sizeof signature.data };
		const uint8_t *message = noise(20);

		OK(EVP_DigestSignInit_ex(signer, NULL, "SHA256", library, NULL, copy, NULL));
		IN_TEE(PRIVATE_CALLS,
		       OK(EVP_DigestSign(signer, signature.data, &signature.len, message, 20)));
		CHECK(verify(native, SHA256_SCHEME, message, 20, signature));
		EVP_MD_CTX_free(signer);
		EVP_PKEY_free(copy);
		if (ours)
			OSSL_PROVIDER_unload(ours);
		OSSL_PROVIDER_unload(usual);
		OSSL_LIB_CTX_free(library);
	}
	EVP_PKEY_free(native);
	EVP_PKEY_free(key);
}
