// Stored-key signatures beside other work, and beside each other.
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

#define MOST_CLIENTS 64
#define PAUSE_US 40000
#define ROUND_NS 1000000000

static const struct slow {
	const char *name, *command;
} slow_operations[] = {
	{ "nothing", "sleep 0.3" },
	{ "generate", "teasel key create beside --type rsa4096 && teasel key delete beside --yes" },
	{ "attest", "teasel attest p256 --nonce 0011223344556677" },
	{ "import", "teasel key import beside keys/rsa4096.key && "
		    "openssl dgst -engine teasel -keyform engine -sign teasel:beside /dev/null && "
		    "teasel key delete beside --yes" },
	{ "secret", "head -c 65536 /dev/urandom | teasel secret put beside && teasel secret delete beside" },
	{ "doctor", "teasel doctor" },
};

// What the processes of a measurement tell each other.
static struct shared {
	atomic_uint ready, samples;
	atomic_bool stop;
	uint64_t longest[MOST_CLIENTS];
} *shared;
static EVP_PKEY_CTX *context;

static void prepare(const char *key)
{
	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	MUST(shared != MAP_FAILED);
	context = EVP_PKEY_CTX_new(route_key(key), NULL);
	OK(EVP_PKEY_sign_init(context));
	OK(EVP_PKEY_CTX_set_signature_md(context, EVP_sha256()));
}

static void sign(void)
{
	uint8_t digest[32] = { 7 }, signature[512];
	size_t len = sizeof signature;

	OK(EVP_PKEY_sign(context, signature, &len, digest, sizeof digest));
}

static void hash(void)
{
	uint8_t message[1024] = { 7 }, digest[32];

	OK(EVP_Digest(message, sizeof message, digest, NULL, EVP_sha256(), NULL));
}

// Starts a process that repeats `work` until it is stopped, and waits until it is warm.
static void start_client(void (*work)(void), unsigned pause)
{
	unsigned number = shared->ready;

	MUST(number < MOST_CLIENTS && fflush(stdout) == 0);
	pid_t child = fork();
	MUST(child >= 0);
	if (child) {
		while (shared->ready == number)
			MUST(usleep(1000) == 0 && waitpid(child, NULL, WNOHANG) == 0);
		return;
	}
	if (work == hash)
		offload_everything();
	work();
	check_offloaded();
	for (shared->ready++; !shared->stop; shared->samples++) {
		uint64_t start = now();
		work();
		uint64_t time = now() - start;
		if (time > shared->longest[number])
			shared->longest[number] = time;
		if (pause)
			usleep(pause);
	}
	check_offloaded();
	_exit(0);
}

// Ends the clients, and returns the longest time that one of them took.
static uint64_t stop_clients(void)
{
	uint64_t longest = 0;
	int status;

	shared->stop = true;
	while (wait(&status) > 0)
		MUST(status == 0);
	for (unsigned number = 0; number < shared->ready; number++)
		longest = shared->longest[number] > longest ? shared->longest[number] : longest;
	return longest;
}

// The slowest P-256 signature of `signers` processes, or digest of one more, while a command runs.
void measure_beside(const char *operation, size_t signers)
{
	const struct slow *slow = slow_operations;
	char command[512];

	while (strcmp(slow->name, operation))
		MUST(++slow < slow_operations + sizeof slow_operations / sizeof *slow);
	prepare("p256");
	start_client(hash, PAUSE_US);
	while (shared->ready <= signers)
		start_client(sign, PAUSE_US);
	snprintf(command, sizeof command, "{ %s; } >/dev/null", slow->command);
	int status = system(command);
	uint64_t longest = stop_clients();
	MUST(status == 0);
	report(signers, longest, shared->samples);
}

static double signatures_a_second(unsigned processes)
{
	shared->ready = 0;
	shared->stop = false;
	while (shared->ready < processes)
		start_client(sign, 0);
	unsigned before = shared->samples;
	uint64_t start = now();
	usleep(ROUND_NS / 1000);
	double rate = (shared->samples - before) * 1e9 / (now() - start);
	stop_clients();
	return rate;
}

// Two processes' signatures with one key over one process's, from the best of five runs of each.
void measure_signers(const char *key, size_t unused)
{
	double best[2] = { 0 };

	prepare(key);
	for (int attempt = 0; attempt < 2 * 5; attempt++) {
		double rate = signatures_a_second(1 + attempt % 2);
		best[attempt % 2] = rate > best[attempt % 2] ? rate : best[attempt % 2];
	}
	report(unused, best[1] / best[0], 5);
}
