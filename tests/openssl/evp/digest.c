// Digests, and what OpenSSL builds on them.
#include <openssl/hmac.h>
#include <openssl/kdf.h>

#include "operations.h"

// FIPS 180-4's examples for "abc".
static const struct hash {
	const char *name, *abc;
} hashes[] = {
	{ "sha1", "a9993e364706816aba3e25717850c26c9cd0d89d" },
	{ "sha224", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7" },
	{ "sha256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" },
	{ "sha384", "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed"
		    "8086072ba1e7cc2358baeca134c825a7" },
	{ "sha512", "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
		    "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f" },
};

// Both sides of the point where a digest stops being buffered.
static const size_t prefixes[] = { 0, 100, BUFFERED, LONG_INPUT };

static void note_digest(EVP_MD_CTX *context)
{
	struct bytes digest = digest_end(context);

	NOTE(digest.data, digest.len);
}

static void feed(EVP_MD_CTX *context, size_t len)
{
	OK(EVP_DigestUpdate(context, noise(len), len));
	expect_tally(len);
}

CASE(known_answers, "quick modes")
{
	struct bytes got, expected;
	const char *message = "what do ya want for nothing?";

	use_tee(true);
	EACH(hash, hashes) {
		const EVP_MD *md = EVP_get_digestbyname(hash->name);
		trying("%s", hash->name);
		IN_TEE(DIGEST_CALLS, got = digest_end(digest_begin(md, (const uint8_t *)"abc", 3)));
		expected = hex(hash->abc);
		SAME(got.data, got.len, expected.data, expected.len);
	}

	trying("RFC 4231, test case 2");
	IN_TEE(DIGEST_CALLS, CHECK(HMAC(EVP_sha256(), "Jefe", 4, (const uint8_t *)message,
					strlen(message), got.data, NULL)));
	expected = hex("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
	SAME(got.data, 32, expected.data, expected.len);

	trying("RFC 6070, two iterations");
	IN_TEE(DIGEST_CALLS, OK(PKCS5_PBKDF2_HMAC("password", 8, (const uint8_t *)"salt", 4, 2,
						  EVP_sha1(), 20, got.data)));
	expected = hex("ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957");
	SAME(got.data, 20, expected.data, expected.len);
}

static void random_splits(void)
{
	for (size_t round = 0; round < 40; round++) {
		const char *name = hashes[round % COUNT(hashes)].name;
		EVP_MD_CTX *context = digest_begin(EVP_get_digestbyname(name), NULL, 0);
		trying("%s, round %zu", name, round);
		for (size_t pieces = round % 6; pieces--;)
			feed(context, any_length(300 * KIB));
		note_digest(context);
	}
}

CASE(random_splits, "quick modes")
{
	agree(DIGEST_BYTES, random_splits);
}

static void copies(void)
{
	EACH(prefix, prefixes) {
		EVP_MD_CTX *source = digest_begin(EVP_sha256(), NULL, 0);
		EVP_MD_CTX *fresh = EVP_MD_CTX_new();
		EVP_MD_CTX *used = digest_begin(EVP_sha256(), noise(*prefix), *prefix);

		trying("a copy after %zu bytes", *prefix);
		feed(source, *prefix);
		OK(EVP_MD_CTX_copy_ex(fresh, source));
		feed(source, 7);
		OK(EVP_MD_CTX_copy_ex(used, source));
		note_digest(source);
		feed(fresh, 300);
		note_digest(fresh);
		note_digest(used);
	}
}

CASE(copy, "quick modes")
{
	agree(DIGEST_BYTES, copies);
}

static void restarts(void)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	// The same digest again, another of Teasel's, and one that Teasel lacks.
	const EVP_MD *next[] = { EVP_sha256(), EVP_sha512(), EVP_md5() };
	uint8_t digest[EVP_MAX_MD_SIZE];
	unsigned len;

	EACH(prefix, prefixes) {
		EACH(md, next) {
			trying("%s after %zu abandoned bytes", EVP_MD_name(*md), *prefix);
			OK(EVP_DigestInit_ex(context, EVP_sha256(), NULL));
			OK(EVP_DigestUpdate(context, noise(*prefix), *prefix));
			for (int again = 0; again < 2; again++) {
				OK(EVP_DigestInit_ex(context, again ? NULL : *md, NULL));
				OK(EVP_DigestUpdate(context, noise(50), 50));
				OK(EVP_DigestFinal_ex(context, digest, &len));
				NOTE(digest, len);
				expect_tally(*md != EVP_md5());
			}
		}
	}
	EVP_MD_CTX_free(context);
}

CASE(reinit, "")
{
	agree(DIGEST_CALLS, restarts);
}

CASE(abandoned_streams_are_released, "slow")
{
	use_tee(true);
	// More than a session may hold open.
	for (int round = 0; round < 80; round++)
		IN_TEE(DIGEST_CALLS, EVP_MD_CTX_free(digest_begin(EVP_sha1(), noise(BUFFERED + 1),
								  BUFFERED + 1)));
	check_a_digest(LONG_INPUT);
}

static void hmacs(void)
{
	const size_t key_lengths[] = { 1, 32, 64, 65, 129, 2000 };
	uint8_t mac[EVP_MAX_MD_SIZE];
	unsigned mac_len;

	EACH(hash, hashes) {
		EACH(key_len, key_lengths) {
			size_t len = *key_len == 32 ? LONG_INPUT : any_length(4 * KIB);
			const uint8_t *key = noise(*key_len), *message = noise(len);

			trying("HMAC-%s, key of %zu, message of %zu", hash->name, *key_len, len);
			CHECK(HMAC(EVP_get_digestbyname(hash->name), key, *key_len, message, len, mac,
				   &mac_len));
			NOTE(mac, mac_len);

			// The route that TLS takes, on which an engine's context has no state.
			EVP_PKEY *pkey = EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, NULL, key, *key_len);
			struct bytes signature = sign(pkey, (struct scheme){ .md = hash->name }, message, len);
			SAME(signature.data, signature.len, mac, mac_len);
			EVP_PKEY_free(pkey);
			expect_tally(2 * len);
		}
	}
}

CASE(hmac, "modes")
{
	agree(DIGEST_BYTES, hmacs);
}

static void derivations(void)
{
	uint8_t key[80];
	size_t len = sizeof key;

	OK(PKCS5_PBKDF2_HMAC("secret", 6, noise(16), 16, 20, EVP_sha256(), len, key));
	NOTE(key, len);
	expect_tally(3 * 20);

	EVP_PKEY_CTX *hkdf = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, NULL);
	OK(EVP_PKEY_derive_init(hkdf));
	OK(EVP_PKEY_CTX_set_hkdf_md(hkdf, EVP_sha384()));
	OK(EVP_PKEY_CTX_set1_hkdf_key(hkdf, noise(32), 32));
	OK(EVP_PKEY_CTX_add1_hkdf_info(hkdf, noise(9), 9));
	OK(EVP_PKEY_derive(hkdf, key, &len));
	NOTE(key, len);
	expect_tally(3);
	EVP_PKEY_CTX_free(hkdf);
}

CASE(pbkdf2_and_hkdf, "quick")
{
	agree(DIGEST_CALLS, derivations);
}

static void descriptions(void)
{
	EACH(hash, hashes) {
		EVP_MD_CTX *context = digest_begin(EVP_get_digestbyname(hash->name), NULL, 0);
		const EVP_MD *md = EVP_MD_CTX_md(context);
		int facts[] = { EVP_MD_type(md), EVP_MD_size(md), EVP_MD_block_size(md),
				EVP_MD_pkey_type(md), EVP_MD_flags(md) & EVP_MD_FLAG_DIGALGID_MASK };

		trying("%s", hash->name);
		NOTE(facts, sizeof facts);
		note_digest(context);
		expect_tally(1);
	}
}

CASE(described_like_the_built_in, "")
{
	agree(DIGEST_CALLS, descriptions);
}
