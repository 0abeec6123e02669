// Many contexts, operations and keys at once.
#include <unistd.h>

#include "operations.h"

// A TLS connection holds a transcript digest and two ciphers.
static void connections(void)
{
	static struct {
		EVP_MD_CTX *transcript;
		EVP_CIPHER_CTX *directions[2];
	} all[3334];

	EACH(connection, all) {
		connection->transcript = digest_begin(EVP_sha256(), noise(2000), 2000);
		EACH(direction, connection->directions)
			*direction = cipher_begin(EVP_aes_128_gcm(), noise(16), NULL, true);
	}
	// Every context is used before any is freed.
	EACH(connection, all) {
		EVP_MD_CTX *snapshot = EVP_MD_CTX_new();
		OK(EVP_MD_CTX_copy_ex(snapshot, connection->transcript));
		struct bytes digest = digest_end(snapshot);
		EACH(direction, connection->directions) {
			struct bytes record = gcm_record(*direction, noise(12), digest.data, digest.len);
			NOTE(record.data, record.len);
		}
		expect_tally(3);
	}
	EACH(connection, all) {
		EVP_MD_CTX_free(connection->transcript);
		EACH(direction, connection->directions)
			EVP_CIPHER_CTX_free(*direction);
	}
}

CASE(ten_thousand_contexts, "slow costly")
{
	agree(CALLS, connections);
}

static long resident_kib(void)
{
	FILE *statm = fopen("/proc/self/statm", "r");
	long pages;

	CHECK(statm && fscanf(statm, "%*d %ld", &pages) == 1 && fclose(statm) == 0);
	return pages * (sysconf(_SC_PAGESIZE) / KIB);
}

static void any_operation(EVP_PKEY *native)
{
	size_t choice = below(100), len = any_length(500);

	if (choice < 2) {
		EVP_PKEY *key = open_stored("p256");
		check_a_signature(key, native);
		EVP_PKEY_free(key);
	} else if (choice < 40) {
		IN_TEE(DIGEST_CALLS, sha256(noise(len), len));
	} else if (choice < 70) {
		EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_128_gcm(), noise(16), NULL, true);
		IN_TEE(CIPHER_CALLS, gcm_record(context, noise(12), noise(len), len));
		EVP_CIPHER_CTX_free(context);
	} else {
		uint8_t output[512];
		EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_cbc(), noise(32), noise(16), true);
		cipher_update(context, output, noise(len), len);
		context = cipher_move(context);
		IN_TEE(CIPHER_CALLS, cipher_final(context, output));
		EVP_CIPHER_CTX_free(context);
	}
}

CASE(memory_stays_flat, "long +p256")
{
	long early = 0;

	use_tee(false);
	EVP_PKEY *native = fixture_key("p256");
	use_tee(true);
	for (int done = 0; done < 100000; done++) {
		any_operation(native);
		if (done == 10000)
			early = resident_kib();
	}
	trying("resident KiB: %ld, then %ld", early, resident_kib());
	CHECK(resident_kib() <= early + 256);
}

// Signs with the keys many-1 to many-KEY_COUNT, all open at once, and prints the calls for the first.
CASE(many_keys, "helper")
{
	static EVP_PKEY *keys[200];
	size_t count = atoi(getenv("KEY_COUNT"));
	unsigned before = tally[CALLS];
	char name[32];

	use_tee(false);
	for (size_t at = 0; at < count && at < COUNT(keys); at++) {
		snprintf(name, sizeof name, "many-%zu", at + 1);
		CHECK(keys[at] = open_stored(name));
		if (at == 0)
			printf("%u\n", tally[CALLS] - before);
	}
	for (size_t at = 0; at < count; at++) {
		check_a_signature(keys[at], keys[at]);
		CHECK(at == 0 || EVP_PKEY_cmp(keys[at], keys[at - 1]) == 0);
	}
}
