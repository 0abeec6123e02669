// ML-DSA and ML-KEM. This program is built for OpenSSL 3.0, and is then run with 3.5.
#include "measure.h"

#if OPENSSL_VERSION_NUMBER < 0x30000000
void measure_lattice(const char *key, size_t unused)
{
	(void)unused;
	fail(key);
}
#else

// A signature takes a random number of attempts. The mean of this many varies by about 4%.
#define SIGNATURES 500

static EVP_PKEY_CTX *context;
static uint8_t ciphertext[1568];
static size_t ciphertext_len = sizeof ciphertext;

static uint64_t time_sign(EVP_PKEY *key)
{
	uint64_t spent = time_message_signature(key);

	check_offloaded();
	return spent;
}

static uint64_t time_decapsulate(void)
{
	uint8_t secret[32];
	size_t len = sizeof secret;
	uint64_t start = now();

	OK(EVP_PKEY_decapsulate(context, secret, &len, ciphertext, ciphertext_len));
	return now() - start;
}

void measure_lattice(const char *name, size_t unused)
{
	EVP_PKEY *key = route_key(name);
	uint8_t secret[32];
	size_t len = sizeof secret;
	uint64_t spent = 0;

	if (EVP_PKEY_can_sign(key)) {
		time_sign(key);
		for (int count = 0; count < SIGNATURES; count++)
			spent += time_sign(key);
		report(unused, (double)spent / SIGNATURES, SIGNATURES);
		return;
	}
	context = EVP_PKEY_CTX_new(key, NULL);
	OK(EVP_PKEY_encapsulate_init(context, NULL));
	OK(EVP_PKEY_encapsulate(context, ciphertext, &ciphertext_len, secret, &len));
	OK(EVP_PKEY_decapsulate_init(context, NULL));
	report_median(unused, time_decapsulate);
}
#endif
