// Random bytes from the TEE, and OpenSSL's own generator on top of offloaded AES.
#include <openssl/rand.h>

#include "operations.h"

static void check_fork_diverges(void)
{
	uint8_t ours[32], theirs[32];
	int channel[2];

	CHECK(pipe(channel) == 0);
	pid_t child = spawn();
	OK(RAND_bytes(ours, sizeof ours));
	if (!child)
		exit(write(channel[1], ours, sizeof ours) != sizeof ours);
	join(child);
	CHECK(read(channel[0], theirs, sizeof theirs) == sizeof theirs);
	CHECK(memcmp(ours, theirs, sizeof ours) != 0);
}

CASE(from_the_tee, "leaks quick modes")
{
	// Longer than one reply.
	static uint8_t bytes[20000];
	unsigned seen[256] = { 0 };

	use_tee(true);
	CHECK(RAND_status() == 1);
	RAND_add("more", 4, 0);
	IN_TEE(RANDOM_CALLS, OK(RAND_priv_bytes(bytes, 1)));
	IN_TEE(RANDOM_CALLS, OK(RAND_bytes(bytes, sizeof bytes)));
	EACH(byte, bytes)
		seen[*byte]++;
	// Each is 78 on average. A sound generator strays this far less than once in 10^12 runs.
	EACH(times, seen)
		CHECK(*times > 10 && *times < 180);
	IN_TEE(RANDOM_CALLS, check_fork_diverges());
}

CASE(local_generator_after_fork, "leaks quick")
{
	uint8_t bytes[16];

	setenv("TEASEL_LOCAL", "random", 1);
	use_tee(true);
	OK(RAND_bytes(bytes, sizeof bytes));
	check_fork_diverges();
	CHECK(tally[RANDOM_CALLS] == 0);
#if OPENSSL_VERSION_NUMBER < 0x30000000
	// This release's generator takes its AES from the default engine.
	CHECK(tally[CIPHER_BYTES] > 0);
#endif
}
