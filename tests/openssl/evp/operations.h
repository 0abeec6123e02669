// Whole EVP operations, written as any program would write them. They check their own steps.
#pragma once

#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "harness.h"

// The transport buffers this much of a digest. More opens a stream in the TEE.
#define BUFFERED (64 * KIB)
#define LONG_INPUT (3 * BUFFERED + 5)

EVP_MD_CTX *digest_begin(const EVP_MD *md, const uint8_t *input, size_t len);
// Frees the context.
struct bytes digest_end(EVP_MD_CTX *context);
struct bytes sha256(const uint8_t *input, size_t len);
// Hashes natively and offloaded, and leaves offloading on.
void check_a_digest(size_t len);

// `key` and `iv` may be NULL.
EVP_CIPHER_CTX *cipher_begin(const EVP_CIPHER *cipher, const void *key, const uint8_t *iv,
			     bool encrypt);
// These return the length of the output.
size_t cipher_update(EVP_CIPHER_CTX *context, uint8_t *output, const uint8_t *input, size_t len);
size_t cipher_in_pieces(EVP_CIPHER_CTX *context, uint8_t *output, const uint8_t *input, size_t len);
size_t cipher_final(EVP_CIPHER_CTX *context, uint8_t *output);
// Copies a context and frees the source.
EVP_CIPHER_CTX *cipher_move(EVP_CIPHER_CTX *source);
// Encrypts one record as TLS 1.3 does. Returns the ciphertext and then the tag.
struct bytes gcm_record(EVP_CIPHER_CTX *context, const uint8_t *nonce, const uint8_t *input,
			size_t len);

// Files that fixtures.sh made.
FILE *fixture(const char *name, const char *extension);
struct bytes fixture_secret(const char *name);
X509 *fixture_certificate(const char *name);
// An ordinary key. Under the engine it keeps the method that was the default when it was read.
EVP_PKEY *fixture_key(const char *name);

// Zero and NULL mean OpenSSL's defaults.
struct scheme {
	const char *md;
	int padding, salt;
	const char *mgf, *label;
};
#define SHA256_SCHEME ((struct scheme){ .md = "sha256" })

// Return no bytes on failure.
struct bytes sign(EVP_PKEY *key, struct scheme scheme, const uint8_t *message, size_t len);
struct bytes rsa_crypt(EVP_PKEY *key, struct scheme scheme, bool encrypt, struct bytes input);
struct bytes derive(EVP_PKEY *key, EVP_PKEY *peer);
bool verify(EVP_PKEY *key, struct scheme scheme, const uint8_t *message, size_t len,
	    struct bytes signature);
// Signs with `key` in the TEE and verifies with `native`. Safe in threads.
void check_a_signature(EVP_PKEY *key, EVP_PKEY *native);
