// What the witness has seen, in a file that every process of a case maps.
#pragma once

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// One 32-bit word each. The OpenSSL suite's lib/case.sh and the conformance suite's witness.rs rely
// on their order.
enum tally {
	// Successful calls.
	CALLS,
	// Those calls by TA, in the order of the TAs' UUIDs, then the bulk input that they carried.
	DIGEST_CALLS,
	CIPHER_CALLS,
	KEYS_CALLS,
	VAULT_CALLS,
	DIGEST_BYTES,
	CIPHER_BYTES,
	KEYS_BYTES,
	VAULT_BYTES,
	// Signatures, decryptions and key agreements.
	PRIVATE_CALLS,
	RANDOM_CALLS,
	// Calls with temporary memory references, and calls without.
	COPY_CALLS,
	SHARED_CALLS,
	// A case sets the rest to make the witness play a fault.
	// Raising this makes every open session's TA die in its next call.
	PANICS,
	// Allocating and registering shared memory fail.
	REFUSE_SHARED_MEMORY,
	// Calls that name registered memory fail.
	REFUSE_REFERENCES,
	OTHER_VERSION,
	TALLY_WORDS,
};

// A mapping outlives fork, setuid and closed descriptors, as the front end must.
static inline atomic_uint *map_tally(void)
{
	const char *path = getenv("WITNESS_TALLY");
	int fd = path ? open(path, O_RDWR) : -1;
	void *words = mmap(NULL, TALLY_WORDS * sizeof(atomic_uint), PROT_READ | PROT_WRITE,
			   MAP_SHARED, fd, 0);
	if (words == MAP_FAILED) {
		perror("cannot map WITNESS_TALLY");
		abort();
	}
	close(fd);
	return words;
}
