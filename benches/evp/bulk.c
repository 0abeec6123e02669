// Digests and ciphers: their speed, memory and use of two cores.
#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

#define THREAD_ROUNDS 32

// One whole message after another, with a cipher's key set only once.
struct job {
	EVP_MD_CTX *digest;
	EVP_CIPHER_CTX *cipher;
	const uint8_t *input;
	uint8_t *output;
	size_t size;
};

static struct job current;

// `algorithm` is sha256 or a cipher's name, which "decrypt-" may precede.
static struct job prepare(const char *algorithm, uint8_t *input, size_t size)
{
	struct job job = { .input = input, .size = size };
	bool decrypt = !strncmp(algorithm, "decrypt-", 8);

	offload_everything();
	if (!strcmp(algorithm, "sha256")) {
		job.digest = EVP_MD_CTX_new();
		OK(EVP_DigestInit_ex(job.digest, EVP_sha256(), NULL));
		return job;
	}
	const EVP_CIPHER *cipher = EVP_get_cipherbyname(algorithm + (decrypt ? 8 : 0));
	job.output = route_buffer(size);
	job.cipher = EVP_CIPHER_CTX_new();
	MUST(cipher);
	OK(EVP_CipherInit_ex(job.cipher, cipher, NULL, (uint8_t[32]){ 1 }, NULL, !decrypt));
	OK(EVP_CIPHER_CTX_set_padding(job.cipher, 0));
	return job;
}

static void run(const struct job *job)
{
	uint8_t last[EVP_MAX_MD_SIZE] = { 0 };
	int len;

	if (job->digest) {
		OK(EVP_DigestInit_ex(job->digest, NULL, NULL));
		OK(EVP_DigestUpdate(job->digest, job->input, job->size));
		OK(EVP_DigestFinal_ex(job->digest, last, NULL));
	} else {
		OK(EVP_CipherInit_ex(job->cipher, NULL, NULL, NULL, last, -1));
		OK(EVP_CipherUpdate(job->cipher, job->output, &len, job->input, job->size));
		OK(EVP_CipherFinal_ex(job->cipher, last, &len));
	}
}

static uint64_t time_current(void)
{
	uint64_t start = now();

	run(&current);
	return now() - start;
}

void measure_bulk(const char *algorithm, size_t size)
{
	current = prepare(algorithm, route_buffer(size), size);
	report_median(size, time_current);
}

static long peak_memory(void)
{
	struct rusage usage;

	MUST(getrusage(RUSAGE_SELF, &usage) == 0);
	return usage.ru_maxrss * 1024;
}

// How far loading Teasel and one message raise the peak resident size, in bytes.
void measure_memory(const char *algorithm, size_t size)
{
	uint8_t *input = route_buffer(size);
	long before = peak_memory();

	current = prepare(algorithm, input, size);
	run(&current);
	check_offloaded();
	report(size, peak_memory() - before, 1);
}

static void *run_rounds(void *job)
{
	for (int round = 0; round < THREAD_ROUNDS; round++)
		run(job);
	return NULL;
}

// Two threads' throughput over one thread's, from the fastest of five runs of each.
void measure_threads(const char *algorithm, size_t size)
{
	struct job jobs[] = { prepare(algorithm, route_buffer(size), size),
			      prepare(algorithm, route_buffer(size), size) };
	uint64_t fastest[2] = { UINT64_MAX, UINT64_MAX };

	for (int attempt = 0; attempt < 2 * 5; attempt++) {
		bool both = attempt % 2;
		uint64_t start = now();
		pthread_t second;

		MUST(!both || pthread_create(&second, NULL, run_rounds, &jobs[1]) == 0);
		run_rounds(&jobs[0]);
		MUST(!both || pthread_join(second, NULL) == 0);
		uint64_t time = now() - start;
		fastest[both] = time < fastest[both] ? time : fastest[both];
	}
	check_offloaded();
	report(size, 2.0 * fastest[0] / fastest[1], 5);
}

// The whole `openssl dgst` process.
void measure_process(const char *algorithm, size_t size)
{
	char *native[] = { "openssl", "dgst", "-sha256", "-out", "/dev/null", "/tmp/message", NULL };
	char *engine[] = { "openssl", "dgst", "-engine", "teasel", "-sha256", "-out", "/dev/null", "/tmp/message", NULL };
	FILE *message = fopen("/tmp/message", "w");
	uint64_t fastest = UINT64_MAX;
	pid_t child;
	int status;

	MUST(!strcmp(algorithm, "sha256") && message);
	MUST(fwrite(route_buffer(size), size, 1, message) == 1 && fclose(message) == 0);
	unlink("/tmp/calls");
	setenv("TEASEL_TRANSFER", route, 1);
	// The first run warms up, and shows by Teasel's log that the engine is at work.
	setenv("TEASEL_CALL_LOG", "/tmp/calls", 1);
	for (int round = 0; round <= 3; round++) {
		uint64_t start = now();
		MUST(posix_spawnp(&child, "openssl", NULL, NULL, is_native() ? native : engine, environ) == 0);
		MUST(waitpid(child, &status, 0) > 0 && !status);
		uint64_t time = now() - start;
		fastest = time < fastest ? time : fastest;
		unsetenv("TEASEL_CALL_LOG");
	}
	MUST(is_native() || access("/tmp/calls", F_OK) == 0);
	report(size, fastest, 3);
}
