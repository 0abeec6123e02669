// Measures one operation by one route, through OpenSSL's EVP interface.
#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) ((call) > 0 ? (void)0 : fail(#call))
#define MUST(condition) ((condition) ? (void)0 : fail(#condition))
_Noreturn void fail(const char *what);

// One signature of a short message, by a key that takes no digest.
uint64_t time_message_signature(EVP_PKEY *key);

// Nanoseconds, which under the emulator's instruction counter are instructions.
uint64_t now(void);
// Prints a result as "SIZE VALUE SAMPLES".
void report(size_t size, double value, size_t samples);
// Reports the median of the times that `work` returns, after a run to warm up.
void report_median(size_t size, uint64_t (*work)(void));

// route.c
extern const char *route;
bool is_native(void);
// Sends digests, ciphers and new keys by the route.
void offload_everything(void);
// Fails unless Teasel has called the TEE since the last check, or the route is not Teasel's.
void check_offloaded(void);
// Memory that the route can use best.
uint8_t *route_buffer(size_t size);
EVP_PKEY *route_key(const char *name);
EVP_PKEY *file_key(const char *name);

// Each takes the part of the operation's name that follows its own.
void measure_bulk(const char *algorithm, size_t size);
void measure_memory(const char *algorithm, size_t size);
void measure_threads(const char *algorithm, size_t size);
void measure_process(const char *algorithm, size_t size);
void measure_beside(const char *operation, size_t signers);
void measure_signers(const char *key, size_t unused);
void measure_sign(const char *key, size_t unused);
void measure_derive(const char *key, size_t unused);
void measure_generate(const char *key, size_t unused);
void measure_lattice(const char *key, size_t unused);
void measure_tls12(const char *key, size_t unused);
void measure_tls13(const char *key, size_t unused);
