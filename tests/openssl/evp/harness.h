// What the EVP cases share. They are compiled once for each OpenSSL, and each runs in a process of
// its own. Failure ends the process.
#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include "../../witness/tally.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(item, array) for (__auto_type item = (array); item < (array) + COUNT(array); item++)
#define KIB 1024

// Defines the case FILE.NAME. README.md lists the tags.
#define CASE(name, tags)                                               \
	static void case_##name(void);                                 \
	__attribute__((constructor)) static void declare_##name(void)  \
	{                                                              \
		declare(__FILE__, #name, tags, case_##name);           \
	}                                                              \
	static void case_##name(void)
void declare(const char *file, const char *name, const char *tags, void (*run)(void));

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
// For OpenSSL's functions, many of which fail with a negative number.
#define OK(call) CHECK((call) > 0)
#define SAME(a, a_len, b, b_len) CHECK((size_t)(a_len) == (size_t)(b_len) && !memcmp(a, b, a_len))
// Checks that the witness counts `word` during `statement`.
#define IN_TEE(word, statement)                \
	do {                                   \
		unsigned before = tally[word]; \
		statement;                     \
		CHECK(tally[word] > before);   \
	} while (0)
_Noreturn void fail(const char *file, int line, const char *what);
// Names what is being tried, for the message of a later failure.
__attribute__((format(printf, 1, 2))) void trying(const char *format, ...);
// Whether OpenSSL's error queue mentions `words`. Empties the queue if so.
bool error_says(const char *words);

extern atomic_uint *tally;

// Runs `work` in native OpenSSL, then offloaded, with the same random numbers. Both runs must NOTE
// the same bytes, and `word` of the tally must grow by nothing, then by what `work` expects.
void agree(enum tally word, void (*work)(void));
#define NOTE(data, len) note(__FILE__, __LINE__, data, len)
void note(const char *file, int line, const void *data, size_t len);
void expect_tally(size_t amount);

// Seeded random numbers; SUITE_SEED chooses the sequence.
size_t below(size_t limit);
// Up to `limit`, often short, and often next to a power of two, where buffers end.
size_t any_length(size_t limit);
// Points at `len` random bytes, at any alignment, in read-only memory.
#define NOISE_LEN (512 * KIB)
const uint8_t *noise(size_t len);

struct bytes {
	size_t len;
	uint8_t data[1024];
};
struct bytes hex(const char *text);

// Forks. The child must end with exit(0), which `join` checks.
pid_t spawn(void);
void join(pid_t child);

// The front end, from engine/ or provider/.

// Loads Teasel, if need be, without making it the default for anything.
void load(void);
void unload(void);
// Loads Teasel, and has plain EVP calls use it or not from here on.
void use_tee(bool on);
// NULL on failure.
EVP_PKEY *open_stored(const char *name);
const EVP_CIPHER *cipher_named(const char *name);
uint64_t counter(const char *name);
