// A GlobalPlatform client library that passes each call on to another, counts it, and plays faults.
//
// OpenSSL carries on in software when a front end is missing, and the results look the same. This
// library sits below the front ends, so its counts show that the TEE did the work.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#include "tally.h"

#define BAD_PARAMETERS 0xffff0006u
#define OUT_OF_MEMORY 0xffff000cu
#define TARGET_DEAD 0xffff3024u
#define ORIGIN_COMMS 2
#define ORIGIN_TEE 3
#define FIRST_TA 0x7ea5e101u
#define LAST_TA 0x7ea5e106u

enum command { RANDOM = 0x13, SIGN = 0x20, DECRYPT = 0x23, DERIVE = 0x24, DECAPSULATE = 0x27 };

struct operation {
	uint32_t started, types;
	union {
		struct {
			void *where;
			size_t size, offset;
		} memory;
		struct {
			uint32_t a, b;
		} value;
	} params[4];
};

// No lock guards this table, since a case may fork at any moment.
static struct session {
	void *_Atomic address;
	unsigned ta, panics;
	bool is_ours;
} sessions[1024];

static atomic_uint *tally;
static void *library;

#define REAL(function) ((__typeof__(&function))dlsym(library, #function))

// Puts the witness in front of the library `path`, and returns its tally. A test that loads the
// witness into its own process calls this; other programs name the library in WITNESS_LIBRARY.
atomic_uint *witness_wrap(const char *path)
{
	library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
	if (!library) {
		fprintf(stderr, "witness: %s\n", dlerror());
		abort();
	}
	return tally;
}

__attribute__((constructor)) static void load(void)
{
	static atomic_uint own_tally[TALLY_WORDS];
	const char *path = getenv("WITNESS_LIBRARY");

	tally = path ? map_tally() : own_tally;
	if (path)
		witness_wrap(path);
}

// Swaps the first entry for `from` to `to`.
static struct session *swap(void *from, void *to)
{
	for (size_t at = 0; at < sizeof sessions / sizeof *sessions; at++) {
		void *expected = from;
		if (sessions[at].address == from &&
		    atomic_compare_exchange_strong(&sessions[at].address, &expected, to))
			return &sessions[at];
	}
	return NULL;
}

static void count(unsigned ta, uint32_t command, const struct operation *operation, size_t input)
{
	unsigned message_type = operation->types >> 4 & 0xf;
	bool temporary = message_type >= 5 && message_type <= 7;

	tally[CALLS]++;
	tally[DIGEST_CALLS + ta]++;
	tally[DIGEST_BYTES + ta] += input;
	tally[temporary ? COPY_CALLS : SHARED_CALLS]++;
	tally[PRIVATE_CALLS] += command == SIGN || command == DECRYPT || command == DERIVE || command == DECAPSULATE;
	tally[RANDOM_CALLS] += command == RANDOM;
}

uint32_t TEEC_InitializeContext(const char *name, void *context)
{
	return REAL(TEEC_InitializeContext)(name, context);
}

void TEEC_FinalizeContext(void *context)
{
	REAL(TEEC_FinalizeContext)(context);
}

uint32_t TEEC_OpenSession(void *context, void *session, const uint32_t *uuid, uint32_t login,
			  const void *login_data, struct operation *operation, uint32_t *origin)
{
	uint32_t result = REAL(TEEC_OpenSession)(context, session, uuid, login, login_data,
						 operation, origin);
	if (result == 0) {
		// A forked child abandons its parent's sessions, and may reuse their addresses.
		struct session *entry = swap(session, session) ?: swap(NULL, session);
		if (!entry)
			abort();
		entry->is_ours = *uuid >= FIRST_TA && *uuid <= LAST_TA;
		// The worker and leases TAs come last, and count as the keys TA.
		entry->ta = *uuid - FIRST_TA;
		if (entry->ta > VAULT_CALLS - DIGEST_CALLS)
			entry->ta = KEYS_CALLS - DIGEST_CALLS;
		entry->panics = tally[PANICS];
	}
	return result;
}

void TEEC_CloseSession(void *session)
{
	swap(session, NULL);
	REAL(TEEC_CloseSession)(session);
}

uint32_t TEEC_InvokeCommand(void *session, uint32_t command, struct operation *operation,
			    uint32_t *origin)
{
	struct session *entry = swap(session, session);
	if (!entry)
		abort();
	if (!entry->is_ours)
		return REAL(TEEC_InvokeCommand)(session, command, operation, origin);
	if (entry->panics != tally[PANICS]) {
		*origin = ORIGIN_TEE;
		return TARGET_DEAD;
	}

	// The types that name registered memory, and no others, have their top bit set.
	if (tally[REFUSE_REFERENCES] && operation->types & 0x8888) {
		*origin = ORIGIN_COMMS;
		return BAD_PARAMETERS;
	}

	size_t input = operation->types >> 8 & 0xf ? operation->params[2].memory.size : 0;
	// Each side then sees the other one version ahead.
	operation->params[0].value.a += tally[OTHER_VERSION];
	uint32_t result = REAL(TEEC_InvokeCommand)(session, command, operation, origin);
	operation->params[0].value.a += tally[OTHER_VERSION];
	if (result == 0)
		count(entry->ta, command, operation, input);
	return result;
}

uint32_t TEEC_RegisterSharedMemory(void *context, void *memory)
{
	if (tally[REFUSE_SHARED_MEMORY])
		return OUT_OF_MEMORY;
	return REAL(TEEC_RegisterSharedMemory)(context, memory);
}

uint32_t TEEC_AllocateSharedMemory(void *context, void *memory)
{
	if (tally[REFUSE_SHARED_MEMORY])
		return OUT_OF_MEMORY;
	return REAL(TEEC_AllocateSharedMemory)(context, memory);
}

void TEEC_ReleaseSharedMemory(void *memory)
{
	REAL(TEEC_ReleaseSharedMemory)(memory);
}
