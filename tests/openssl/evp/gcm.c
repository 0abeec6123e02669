// AES-GCM, in every order that EVP allows and as both TLS record protocols drive it.
#include "operations.h"

#define CTRL(context, what, len, data) EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_##what, len, (void *)(data))

enum tag_time { BEFORE_KEY, BEFORE_DATA, AFTER_DATA };

struct message {
	const EVP_CIPHER *cipher;
	const uint8_t *key, *nonce, *aad, *plaintext;
	size_t nonce_len, aad_len, len, tag_len;
	uint8_t tag[16];
};

static uint8_t sealed[NOISE_LEN], opened[NOISE_LEN];

static struct message any_message(size_t aad_len, size_t len)
{
	const EVP_CIPHER *sizes[] = { EVP_aes_128_gcm(), EVP_aes_192_gcm(), EVP_aes_256_gcm() };
	struct message message = { .nonce_len = 12, .aad_len = aad_len, .len = len, .tag_len = 16 };

	message.cipher = sizes[below(COUNT(sizes))];
	message.key = noise(32);
	message.nonce = noise(128);
	message.aad = noise(aad_len);
	message.plaintext = noise(len);
	return message;
}

static EVP_CIPHER_CTX *begin(const struct message *message, bool encrypt, bool tag_first)
{
	EVP_CIPHER_CTX *context = cipher_begin(message->cipher, NULL, NULL, encrypt);
	bool key_first = below(2);

	trying("encrypt = %d, nonce of %zu, AAD of %zu, text of %zu, tag of %zu", encrypt,
	       message->nonce_len, message->aad_len, message->len, message->tag_len);
	OK(CTRL(context, AEAD_SET_IVLEN, message->nonce_len, NULL));
	if (tag_first)
		OK(CTRL(context, AEAD_SET_TAG, message->tag_len, message->tag));
	OK(EVP_CipherInit_ex(context, NULL, NULL, key_first ? message->key : NULL, key_first ? NULL : message->nonce, -1));
	OK(EVP_CipherInit_ex(context, NULL, NULL, key_first ? NULL : message->key, key_first ? message->nonce : NULL, -1));
	cipher_in_pieces(context, NULL, message->aad, message->aad_len);
	return context;
}

static void seal(struct message *message)
{
	EVP_CIPHER_CTX *context = begin(message, true, false);

	CHECK(cipher_in_pieces(context, sealed, message->plaintext, message->len) == message->len);
	CHECK(cipher_final(context, opened) == 0);
	OK(CTRL(context, AEAD_GET_TAG, message->tag_len, message->tag));
	EVP_CIPHER_CTX_free(context);
	NOTE(sealed, message->len);
	NOTE(message->tag, message->tag_len);
	expect_tally(message->len);
}

// Decrypts what `seal` left, in place.
static bool authentic(const struct message *message, enum tag_time when)
{
	EVP_CIPHER_CTX *context = begin(message, false, when == BEFORE_KEY);
	int len;

	if (when == BEFORE_DATA)
		OK(CTRL(context, AEAD_SET_TAG, message->tag_len, message->tag));
	memcpy(opened, sealed, message->len);
	CHECK(cipher_in_pieces(context, opened, opened, message->len) == message->len);
	SAME(opened, message->len, message->plaintext, message->len);
	if (when == AFTER_DATA)
		OK(CTRL(context, AEAD_SET_TAG, message->tag_len, message->tag));
	bool verdict = EVP_CipherFinal_ex(context, opened, &len) > 0;
	EVP_CIPHER_CTX_free(context);
	expect_tally(message->len);
	return verdict;
}

static void round_trip(struct message message, enum tag_time when)
{
	seal(&message);
	CHECK(authentic(&message, when));
	message.tag[below(message.tag_len)] ^= 0x10;
	CHECK(!authentic(&message, when));
	ERR_clear_error();
}

// Test case 16 of McGrew and Viega's specification.
static void known_answer(void)
{
	struct bytes key = hex("feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308");
	struct bytes nonce = hex("cafebabefacedbaddecaf888");
	struct bytes aad = hex("feedfacedeadbeeffeedfacedeadbeefabaddad2");
	struct bytes text = hex("d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
				"1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39");
	struct message message = { EVP_aes_256_gcm(), key.data, nonce.data, aad.data, text.data,
				   nonce.len, aad.len, text.len, 16, { 0 } };

	seal(&message);
	SAME(message.tag, 16, hex("76fc6ece0f4e1768cddf8853bb2d551b").data, 16);
	CHECK(authentic(&message, AFTER_DATA));
}

CASE(known_answer, "quick modes")
{
	agree(CIPHER_BYTES, known_answer);
}

static void random_splits(void)
{
	round_trip(any_message(0, 0), BEFORE_DATA);
	round_trip(any_message(20 * KIB, 0), AFTER_DATA);
	round_trip(any_message(5, 260 * KIB + 3), AFTER_DATA);
	for (int round = 0; round < 18; round++) {
		size_t aad_len = any_length(9 * KIB);
		round_trip(any_message(aad_len, any_length(40 * KIB)), round % 3);
	}
}

CASE(random_splits, "quick modes")
{
	agree(CIPHER_BYTES, random_splits);
}

static void nonce_and_tag_lengths(void)
{
	const size_t nonce_lengths[] = { 1, 8, 12, 13, 16, 17, 60, 128 };

	for (size_t tag_len = 1; tag_len <= 16; tag_len++) {
		for (enum tag_time when = BEFORE_DATA; when <= AFTER_DATA; when++) {
			struct message message = any_message(13, 50);
			message.tag_len = tag_len;
			message.nonce_len = nonce_lengths[tag_len % COUNT(nonce_lengths)];
			round_trip(message, when);
		}
	}
}

CASE(nonce_and_tag_lengths, "")
{
	agree(CIPHER_BYTES, nonce_and_tag_lengths);
}

static void copies(void)
{
	for (size_t done = 0; done <= 42; done += 21) {
		struct message message = any_message(20, 100);
		uint8_t tag[16];

		message.nonce_len = 60;
		seal(&message);
		EVP_CIPHER_CTX *context = cipher_move(begin(&message, true, false));
		cipher_update(context, opened, message.plaintext, done);
		context = cipher_move(context);
		cipher_update(context, opened + done, message.plaintext + done, message.len - done);
		cipher_final(context, tag);
		OK(CTRL(context, AEAD_GET_TAG, sizeof tag, tag));
		SAME(opened, message.len, sealed, message.len);
		SAME(tag, sizeof tag, message.tag, message.tag_len);
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(copy, "quick")
{
	agree(CIPHER_BYTES, copies);
}

static void misuse(void)
{
	const uint8_t *key = noise(32), *nonce = noise(12);
	EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_128_gcm(), key, NULL, true);
	int len;

	trying("a nonce that is used again");
	struct bytes record = gcm_record(context, nonce, noise(40), 40);
	NOTE(record.data, record.len);
	expect_tally(40);
	CHECK(EVP_CipherUpdate(context, sealed, &len, key, 16) <= 0);

	trying("associated data after text");
	OK(EVP_CipherInit_ex(context, NULL, NULL, NULL, noise(12), -1));
	cipher_update(context, sealed, key, 16);
	CHECK(EVP_CipherUpdate(context, NULL, &len, key, 16) <= 0);
	EVP_CIPHER_CTX_free(context);

	trying("decrypting without a tag");
	context = cipher_begin(EVP_aes_128_gcm(), key, nonce, false);
	cipher_update(context, opened, record.data, 40);
	CHECK(EVP_CipherFinal_ex(context, opened, &len) <= 0);
	EVP_CIPHER_CTX_free(context);
}

CASE(misuse_fails, "")
{
	agree(CIPHER_BYTES, misuse);
}

// Passes `len` bytes at `sealed` through the TLS 1.2 controls, as libssl does.
static bool tls12_record(EVP_CIPHER_CTX *context, uint8_t sequence, size_t len)
{
	size_t whole = 8 + len + 16, stated = EVP_CIPHER_CTX_encrypting(context) ? 8 + len : whole;
	uint8_t header[13] = { [7] = sequence, 23, 3, 3, stated >> 8, stated };

	trying("record %d, of %zu bytes", sequence, len);
	CHECK(CTRL(context, AEAD_TLS1_AAD, sizeof header, header) == 16);
	expect_tally(len);
#if OPENSSL_VERSION_NUMBER < 0x30000000
	return EVP_Cipher(context, sealed, sealed, whole) >= 0;
#else
	int written;
	return EVP_CipherUpdate(context, sealed, &written, sealed, whole) > 0;
#endif
}

static void tls12(void)
{
	const size_t lengths[] = { 1, 16, 333, 16 * KIB, 64 };
	const uint8_t *key = noise(32), *nonce = noise(12), *text = noise(16 * KIB);
	EVP_CIPHER_CTX *sender = cipher_begin(EVP_aes_256_gcm(), key, NULL, true);
	EVP_CIPHER_CTX *receiver = cipher_begin(EVP_aes_256_gcm(), key, NULL, false);

	// A length of -1 sets the explicit part too, which would otherwise be random.
	OK(CTRL(sender, GCM_SET_IV_FIXED, -1, nonce));
	OK(CTRL(receiver, GCM_SET_IV_FIXED, 4, nonce));
	EACH(len, lengths) {
		bool damaged = *len == 64;

		memcpy(sealed + 8, text, *len);
		CHECK(tls12_record(sender, len - lengths, *len));
		NOTE(sealed, 8 + *len + 16);
		sealed[8 + *len] ^= damaged;
		CHECK(tls12_record(receiver, len - lengths, *len) == !damaged);
		// The plaintext of a damaged record is wiped.
		CHECK((memcmp(sealed + 8, text, *len) != 0) == damaged);
	}
	EVP_CIPHER_CTX_free(sender);
	EVP_CIPHER_CTX_free(receiver);
}

CASE(tls12_records, "quick modes")
{
	agree(CIPHER_BYTES, tls12);
}

CASE(tls12_senders_draw_their_own_nonces, "")
{
	const uint8_t *key = noise(32);
	uint8_t explicit[2][8];

	use_tee(true);
	EACH(nonce, explicit) {
		EVP_CIPHER_CTX *sender = cipher_begin(EVP_aes_128_gcm(), key, NULL, true);
		OK(CTRL(sender, GCM_SET_IV_FIXED, 4, "salt"));
		IN_TEE(CIPHER_BYTES, CHECK(tls12_record(sender, 0, 20)));
		memcpy(nonce, sealed, 8);
		EVP_CIPHER_CTX_free(sender);
	}
	CHECK(memcmp(explicit[0], explicit[1], 8) != 0);
}

static void tls13(void)
{
	const uint8_t *key = noise(32);
	EVP_CIPHER_CTX *ends[2];

	for (int encrypt = 0; encrypt < 2; encrypt++) {
		ends[encrypt] = cipher_begin(EVP_aes_256_gcm(), NULL, NULL, encrypt);
		OK(CTRL(ends[encrypt], AEAD_SET_IVLEN, 12, NULL));
		OK(EVP_CipherInit_ex(ends[encrypt], NULL, NULL, key, NULL, -1));
	}
	for (size_t len = 1; len < 1000; len *= 3) {
		const uint8_t *nonce = noise(12), *text = noise(len);
		struct bytes record = gcm_record(ends[1], nonce, text, len);

		NOTE(record.data, record.len);
		OK(EVP_CipherInit_ex(ends[0], NULL, NULL, NULL, nonce, 0));
		OK(CTRL(ends[0], AEAD_SET_TAG, 16, record.data + len));
		cipher_update(ends[0], NULL, (const uint8_t *)"\x17\3\3\0\0", 5);
		cipher_update(ends[0], record.data, record.data, len);
		cipher_final(ends[0], opened);
		SAME(record.data, len, text, len);
		expect_tally(2 * len);
	}
	EACH(end, ends)
		EVP_CIPHER_CTX_free(*end);
}

CASE(tls13_records, "quick")
{
	agree(CIPHER_BYTES, tls13);
}

// Naming the cipher again brings back the nonce of 12 bytes.
static void nonce_length_after_init(void)
{
	const uint8_t *key = noise(32), *nonce = noise(16);
	EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_gcm(), NULL, NULL, true);

	OK(CTRL(context, AEAD_SET_IVLEN, 16, NULL));
	OK(EVP_CipherInit_ex(context, EVP_aes_256_gcm(), NULL, key, NULL, true));
	CHECK(EVP_CIPHER_CTX_iv_length(context) == 12);
	struct bytes record = gcm_record(context, nonce, noise(40), 40);
	NOTE(record.data, record.len);
	expect_tally(40);
	EVP_CIPHER_CTX_free(context);
}

CASE(nonce_length_after_another_init, "")
{
	agree(CIPHER_BYTES, nonce_length_after_init);
}
