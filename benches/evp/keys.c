// Private-key operations, alone and in a TLS handshake.
#include <openssl/ssl.h>

#include "measure.h"

#define MOST_GENERATIONS 20
#define GENERATION_BUDGET_NS 150000000000

static EVP_PKEY_CTX *context;
static EVP_PKEY *message_key;
static SSL_CTX *server, *client;

static uint64_t time_sign(void)
{
	uint8_t digest[32] = { 7 }, signature[512];
	size_t len = sizeof signature;
	uint64_t start = now();

	OK(EVP_PKEY_sign(context, signature, &len, digest, sizeof digest));
	return now() - start;
}

// Not part of time_sign, whose trace must hold only the signing.
static void check_signature(const char *key)
{
	uint8_t digest[32] = { 7 }, signature[512];
	size_t len = sizeof signature;
	EVP_PKEY_CTX *native = EVP_PKEY_CTX_new(file_key(key), NULL);

	OK(EVP_PKEY_sign(context, signature, &len, digest, sizeof digest));
	OK(EVP_PKEY_verify_init(native));
	OK(EVP_PKEY_CTX_set_signature_md(native, EVP_sha256()));
	OK(EVP_PKEY_verify(native, signature, len, digest, sizeof digest));
	EVP_PKEY_CTX_free(native);
}

uint64_t time_message_signature(EVP_PKEY *key)
{
	// ML-DSA-87's signatures are the longest.
	uint8_t message[32] = { 7 }, signature[4627];
	size_t len = sizeof signature;
	EVP_MD_CTX *signing = EVP_MD_CTX_new();

	OK(EVP_DigestSignInit(signing, NULL, NULL, NULL, key));
	uint64_t start = now();
	OK(EVP_DigestSign(signing, signature, &len, message, sizeof message));
	uint64_t spent = now() - start;
	EVP_MD_CTX_free(signing);
	return spent;
}

static uint64_t time_sign_message(void)
{
	return time_message_signature(message_key);
}

void measure_sign(const char *key, size_t unused)
{
	if (!strcmp(key, "ed25519")) {
		message_key = route_key(key);
		report_median(unused, time_sign_message);
		return;
	}
	context = EVP_PKEY_CTX_new(route_key(key), NULL);
	OK(EVP_PKEY_sign_init(context));
	OK(EVP_PKEY_CTX_set_signature_md(context, EVP_sha256()));
	check_signature(key);
	report_median(unused, time_sign);
}

static uint64_t time_derive(void)
{
	uint8_t secret[66];
	size_t len = sizeof secret;
	uint64_t start = now();

	OK(EVP_PKEY_derive(context, secret, &len));
	return now() - start;
}

void measure_derive(const char *key, size_t unused)
{
	EVP_PKEY *peer = file_key(strcmp(key, "x25519") ? "peer" : key);

	context = EVP_PKEY_CTX_new(route_key(key), NULL);
	OK(EVP_PKEY_derive_init(context));
	OK(EVP_PKEY_derive_set_peer(context, peer));
	report_median(unused, time_derive);
}

// The search for primes varies widely, so this reports a mean.
void measure_generate(const char *key, size_t unused)
{
	size_t count = 0;

	offload_everything();
	context = EVP_PKEY_CTX_new_id(EVP_PKEY_RSA, NULL);
	OK(EVP_PKEY_keygen_init(context));
	OK(EVP_PKEY_CTX_set_rsa_keygen_bits(context, atoi(key + strlen("rsa"))));
	uint64_t start = now();
	for (; count < MOST_GENERATIONS && now() - start < GENERATION_BUDGET_NS; count++) {
		EVP_PKEY *made = NULL;
		OK(EVP_PKEY_keygen(context, &made));
		EVP_PKEY_free(made);
		check_offloaded();
	}
	report(unused, (double)(now() - start) / count, count);
}

// The server's share of a full handshake with a native client in the same process.
static uint64_t time_handshake(void)
{
	SSL *accepting = SSL_new(server), *connecting = SSL_new(client);
	uint64_t spent = 0;
	BIO *near, *far;

	OK(BIO_new_bio_pair(&near, 0, &far, 0));
	SSL_set_bio(accepting, near, near);
	SSL_set_bio(connecting, far, far);
	for (int flight = 0; !SSL_is_init_finished(accepting) || !SSL_is_init_finished(connecting); flight++) {
		MUST(flight < 4);
		SSL_connect(connecting);
		uint64_t start = now();
		SSL_accept(accepting);
		spent += now() - start;
	}
	SSL_free(accepting);
	SSL_free(connecting);
	return spent;
}

static void measure_tls(const char *key, int version)
{
	char certificate[64];

	snprintf(certificate, sizeof certificate, "keys/%s.crt", key);
	EVP_PKEY *private = route_key(key);
	server = SSL_CTX_new(TLS_server_method());
	OK(SSL_CTX_use_certificate_file(server, certificate, SSL_FILETYPE_PEM));
	OK(SSL_CTX_use_PrivateKey(server, private));
	client = SSL_CTX_new(TLS_client_method());
	OK(SSL_CTX_set_max_proto_version(client, version));
	OK(SSL_CTX_load_verify_locations(client, "keys/ca.crt", NULL));
	SSL_CTX_set_verify(client, SSL_VERIFY_PEER, NULL);
	report_median(0, time_handshake);
}

void measure_tls12(const char *key, size_t unused)
{
	(void)unused;
	measure_tls(key, TLS1_2_VERSION);
}

void measure_tls13(const char *key, size_t unused)
{
	(void)unused;
	measure_tls(key, TLS1_3_VERSION);
}
