// Public-key operations on stored and ordinary keys, each checked by native OpenSSL.
#include <openssl/ec.h>

#include "operations.h"

enum home { STORED, ORDINARY };

// A key under test, and the same key in native OpenSSL.
struct subject {
	const char *name;
	enum home home;
	EVP_PKEY *key, *native;
};

static const struct scheme rsa_signatures[] = {
	{ .md = "sha256" },
	{ .md = "sha256", .padding = RSA_PKCS1_PSS_PADDING, .salt = RSA_PSS_SALTLEN_DIGEST },
	{ .md = "sha1" },
	{ .md = "sha224" },
	{ .md = "sha384" },
	{ .md = "sha512" },
	// What TLS 1.0 and 1.1 sign.
	{ .md = "md5-sha1" },
	{ .md = "sha384", .padding = RSA_PKCS1_PSS_PADDING, .salt = RSA_PSS_SALTLEN_MAX },
	{ .md = "sha512", .padding = RSA_PKCS1_PSS_PADDING, .salt = 0 },
};

static const struct scheme rsa_paddings[] = {
	{ .padding = RSA_PKCS1_PADDING },
	{ .padding = RSA_PKCS1_OAEP_PADDING },
	{ .padding = RSA_PKCS1_OAEP_PADDING, .md = "sha256", .label = "for the meter" },
	{ .padding = RSA_PKCS1_OAEP_PADDING, .md = "sha256", .mgf = "sha1" },
};

static struct subject take(const char *name, enum home home)
{
	struct subject subject = { .name = name, .home = home };

	trying("loading %s", name);
	use_tee(false);
	subject.native = fixture_key(name);
	use_tee(true);
	CHECK(subject.key = home == STORED ? open_stored(name) : fixture_key(name));
	CHECK(EVP_PKEY_cmp(subject.key, subject.native) == 1);
	CHECK(EVP_PKEY_bits(subject.key) == EVP_PKEY_bits(subject.native));
	CHECK(EVP_PKEY_size(subject.key) == EVP_PKEY_size(subject.native));
	return subject;
}

static void release(struct subject subject)
{
	EVP_PKEY_free(subject.key);
	EVP_PKEY_free(subject.native);
}

// Checks where `statement` runs. A stored key's public operations may run anywhere.
#define ON_SUBJECT(subject, private, statement)                                      \
	do {                                                                         \
		enum tally word = private ? PRIVATE_CALLS : KEYS_CALLS;              \
		unsigned before = tally[word];                                       \
		use_tee(true);                                                       \
		statement;                                                           \
		CHECK(tally[word] > before || (!private && subject.home == STORED)); \
		use_tee(false);                                                      \
	} while (0)

static void check_signatures(struct subject subject, struct scheme scheme)
{
	size_t len = 1 + any_length(2000);
	const uint8_t *message = noise(len);
	struct bytes ours, theirs;

	trying("%s, %s, padding %d, salt %d", subject.name, scheme.md ?: "no digest", scheme.padding,
	       scheme.salt);
	ON_SUBJECT(subject, true, CHECK((ours = sign(subject.key, scheme, message, len)).len));
	CHECK(verify(subject.native, scheme, message, len, ours));

	theirs = sign(subject.native, scheme, message, len);
	if (EVP_PKEY_base_id(subject.native) != EVP_PKEY_EC && !scheme.padding)
		SAME(ours.data, ours.len, theirs.data, theirs.len);
	ON_SUBJECT(subject, false, CHECK(verify(subject.key, scheme, message, len, theirs)));
	ON_SUBJECT(subject, false, CHECK(!verify(subject.key, scheme, message, len - 1, theirs)));
	ERR_clear_error();
}

static void check_encryption(struct subject subject, struct scheme scheme, struct bytes text)
{
	struct bytes sealed, opened;

	trying("%s, padding %d, %s", subject.name, scheme.padding, scheme.md ?: "default digest");
	use_tee(false);
	sealed = rsa_crypt(subject.native, scheme, true, text);
	ON_SUBJECT(subject, true, opened = rsa_crypt(subject.key, scheme, false, sealed));
	SAME(opened.data, opened.len, text.data, text.len);

	ON_SUBJECT(subject, false, sealed = rsa_crypt(subject.key, scheme, true, text));
	opened = rsa_crypt(subject.native, scheme, false, sealed);
	SAME(opened.data, opened.len, text.data, text.len);
}

static void check_rsa(enum home home)
{
	const char *other_sizes[] = { "rsa1024", "rsa3072", "rsa4096" };
	struct subject subject = take("rsa2048", home);
	struct bytes eleven = { 11, "hello world" };
	// OP-TEE strips leading zeroes from raw results.
	struct bytes block = { 256, "\0\0\0\1" };

	EACH(scheme, rsa_signatures)
		check_signatures(subject, *scheme);
	EACH(scheme, rsa_paddings)
		check_encryption(subject, *scheme, eleven);
	check_encryption(subject, (struct scheme){ .padding = RSA_NO_PADDING }, block);

	trying("a damaged OAEP ciphertext");
	struct bytes sealed = rsa_crypt(subject.native, rsa_paddings[1], true, eleven);
	sealed.data[100] ^= 1;
	use_tee(true);
	CHECK(rsa_crypt(subject.key, rsa_paddings[1], false, sealed).len == 0);
	ERR_clear_error();
	release(subject);

	EACH(name, other_sizes) {
		subject = take(*name, home);
		check_signatures(subject, rsa_signatures[below(2)]);
		check_encryption(subject, rsa_paddings[below(2)], eleven);
		release(subject);
	}
}

static EVP_PKEY *generate_like(EVP_PKEY *model)
{
	// A context made from a key stays with that key's provider, and RSA needs no template.
	bool rsa = EVP_PKEY_base_id(model) == EVP_PKEY_RSA;
	EVP_PKEY_CTX *context =
		rsa ? EVP_PKEY_CTX_new_id(EVP_PKEY_RSA, NULL) : EVP_PKEY_CTX_new(model, NULL);
	EVP_PKEY *key = NULL;

	OK(EVP_PKEY_keygen_init(context));
	if (rsa)
		OK(EVP_PKEY_CTX_set_rsa_keygen_bits(context, EVP_PKEY_bits(model)));
	OK(EVP_PKEY_keygen(context, &key));
	EVP_PKEY_CTX_free(context);
	return key;
}

static void check_agreement(struct subject subject)
{
	struct bytes ours, theirs;

	trying("key agreement with %s", subject.name);
	use_tee(false);
	EVP_PKEY *peer = generate_like(subject.native);
	ON_SUBJECT(subject, true, CHECK((ours = derive(subject.key, peer)).len));
	theirs = derive(peer, subject.native);
	SAME(ours.data, ours.len, theirs.data, theirs.len);
	EVP_PKEY_free(peer);
}

static void check_curve(const char *name, enum home home)
{
	struct subject subject = take(name, home);

	// Digests both shorter and longer than the order.
	check_signatures(subject, (struct scheme){ .md = "sha1" });
	check_signatures(subject, (struct scheme){ .md = "sha512" });
	check_agreement(subject);
	release(subject);
}

CASE(stored_rsa, "+rsa1024 +rsa2048 +rsa3072 +rsa4096")
{
	check_rsa(STORED);
}

CASE(ordinary_rsa, "")
{
	check_rsa(ORDINARY);
}

CASE(one_rsa_signature, "quick modes +rsa2048")
{
	use_tee(false);
	EVP_PKEY *native = fixture_key("rsa2048"), *key = open_stored("rsa2048");

	check_a_signature(key, native);
	EVP_PKEY_free(key);
	EVP_PKEY_free(native);
}

CASE(stored_p256, "quick modes +p256")
{
	check_curve("p256", STORED);
}

CASE(stored_p384_and_p521, "+p384 +p521")
{
	check_curve("p384", STORED);
	check_curve("p521", STORED);
}

CASE(ordinary_ec, "")
{
	check_curve("p256", ORDINARY);
	check_curve("p384", ORDINARY);
	check_curve("p521", ORDINARY);
}

// The fixture is the key of RFC 8032, section 7.1, test 2.
CASE(stored_ed25519, "quick +ed25519")
{
	struct subject subject = take("ed25519", STORED);
	struct scheme pure = { 0 };
	struct bytes got, expected = hex("92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
					 "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00");

	ON_SUBJECT(subject, true, got = sign(subject.key, pure, (const uint8_t *)"\x72", 1));
	SAME(got.data, got.len, expected.data, expected.len);
	check_signatures(subject, pure);
	release(subject);
}

// The fixture is Alice's key in RFC 7748, section 6.1.
CASE(stored_x25519, "quick +x25519")
{
	struct subject subject = take("x25519", STORED);
	struct bytes bob = hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f");
	struct bytes got, expected = hex("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
	EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, bob.data, 32);
	EVP_PKEY *zero = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, hex("").data, 32);

	ON_SUBJECT(subject, true, got = derive(subject.key, peer));
	SAME(got.data, got.len, expected.data, expected.len);
	trying("a peer of small order");
	CHECK(derive(subject.key, zero).len == 0);
	check_agreement(subject);
	EVP_PKEY_free(peer);
	EVP_PKEY_free(zero);
	release(subject);
}

// The fixture is the key of RSA Laboratories' worked example of OAEP.
CASE(rsa_known_answer, "+rsa-oaep")
{
	struct bytes got, expected = hex("d436e99569fd32a7c8a05bbc90d32c49");
	struct bytes sealed = hex("1253e04dc0a5397bb44a7ab87e9bf2a039a33d1e996fc82a94ccd30074c95df7"
				  "63722017069e5268da5d1c0b4f872cf653c11df82314a67968dfeae28def04bb"
				  "6d84b1c31d654a1970e5783bd6eb96a024c2ca2f4a90fe9f2ef5c9c140e5bb48"
				  "da9536ad8700c84fc9130adea74e558d51a74ddf85d8b50de96838d6063e0955");

	for (enum home home = STORED; home <= ORDINARY; home++) {
		struct subject subject = take("rsa-oaep", home);
		ON_SUBJECT(subject, true, got = rsa_crypt(subject.key, rsa_paddings[1], false, sealed));
		SAME(got.data, got.len, expected.data, expected.len);
		release(subject);
	}
}

CASE(generated_keys_are_ordinary, "slow")
{
	const char *models[] = { "rsa1024", "p256", "x25519" };

	EACH(name, models) {
		struct subject model = take(*name, ORDINARY);
		unsigned before = tally[KEYS_CALLS];
		EVP_PKEY *key = generate_like(model.key);
		uint8_t *der = NULL;
		int len = i2d_PrivateKey(key, &der);

		if (name == models)
			CHECK(tally[KEYS_CALLS] > before);
		use_tee(false);
		EVP_PKEY *native = d2i_AutoPrivateKey(NULL, &(const uint8_t *){ der }, len);
		EVP_PKEY_CTX *checker = EVP_PKEY_CTX_new(native, NULL);
		CHECK(checker && EVP_PKEY_cmp(native, model.native) == 0);
		CHECK(EVP_PKEY_base_id(native) == EVP_PKEY_X25519 || EVP_PKEY_check(checker) == 1);
		EVP_PKEY_CTX_free(checker);
		EVP_PKEY_free(native);
		EVP_PKEY_free(key);
		OPENSSL_free(der);
		release(model);
	}
}

// Teasel's TAs take neither of these, and a program that meets one must not break.
CASE(keys_of_other_kinds_still_work, "")
{
	const char *names[] = { "secp256k1", "ed448" };

	EACH(name, names) {
		struct subject subject = take(*name, ORDINARY);
		struct scheme scheme = { .md = name == names ? "sha256" : NULL };
		const uint8_t *message = noise(40);
		struct bytes signature = sign(subject.key, scheme, message, 40);

		CHECK(verify(subject.key, scheme, message, 40, signature));
		use_tee(false);
		CHECK(verify(subject.native, scheme, message, 40, signature));
		CHECK(tally[KEYS_CALLS] == 0);
		release(subject);
	}
}

CASE(a_stored_key_changes_no_default, "+rsa2048 +p256 +ed25519")
{
	const char *names[] = { "rsa2048", "p256", "ed25519" };

	EACH(name, names) {
		struct scheme scheme = { .md = name == &names[2] ? NULL : "sha256" };
		EVP_PKEY *stored = open_stored(*name), *ordinary = fixture_key(*name);
		const uint8_t *message = noise(40);
		unsigned before = tally[CALLS];
		struct bytes signature;

		trying("%s", *name);
		CHECK(verify(ordinary, scheme, message, 40, sign(ordinary, scheme, message, 40)));
		CHECK(stored && tally[CALLS] == before);
		IN_TEE(PRIVATE_CALLS, signature = sign(stored, scheme, message, 40));
		CHECK(verify(ordinary, scheme, message, 40, signature));
		EVP_PKEY_free(stored);
		EVP_PKEY_free(ordinary);
	}
}

CASE(against_certificates, "quick +rsa2048 +p256 +ed25519")
{
	const char *pairs[][2] = { { "rsa2048", "rsa3072" }, { "p256", "peer" }, { "ed25519", "other-ed25519" } };

	EACH(pair, pairs) {
		EVP_PKEY *key;
		trying("%s", (*pair)[0]);
		IN_TEE(KEYS_CALLS, CHECK(key = open_stored((*pair)[0])));
		X509 *right = fixture_certificate((*pair)[0]), *wrong = fixture_certificate((*pair)[1]);

		CHECK(X509_check_private_key(right, key) == 1);
		CHECK(X509_check_private_key(wrong, key) == 0);
		CHECK(error_says("key values mismatch"));
		X509_free(right);
		X509_free(wrong);
		EVP_PKEY_free(key);
	}
}

CASE(a_missing_key_is_named, "quick")
{
	CHECK(!open_stored("never-made"));
	CHECK(error_says("never-made"));
}
