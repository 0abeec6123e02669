// Usage: measure ROUTE OPERATION SIZE...
#include <time.h>
#include <unistd.h>

#include "measure.h"

#define MOST_SAMPLES 9
#define ENOUGH_NS 40000000
// Past this, connecting and filling caches are lost in the first run's time.
#define NEEDS_NO_WARM_UP_NS 3000000000

static const struct operation {
	const char *prefix;
	void (*measure)(const char *, size_t);
} operations[] = {
	{ "memory-", measure_memory },	   { "threads-", measure_threads },
	{ "beside-", measure_beside },	   { "signers-", measure_signers },
	{ "process-", measure_process },   { "generate-", measure_generate },
	{ "sign-", measure_sign },	   { "derive-", measure_derive },
	{ "tls12-", measure_tls12 },	   { "tls13-", measure_tls13 },
	{ "token-", measure_sign },	   { "lattice-", measure_lattice },
	{ "", measure_bulk },
};

void fail(const char *what)
{
	fprintf(stderr, "failed: %s\n", what);
	ERR_print_errors_fp(stderr);
	exit(1);
}

uint64_t now(void)
{
	struct timespec time;

#ifdef __arm__
	// Estimates of cycles count what runs between two of these.
	__asm__ volatile("movw ip, #0xc7c7" ::: "ip");
#endif
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ull + time.tv_nsec;
}

void report(size_t size, double value, size_t samples)
{
	printf("%zu %.3f %zu\n", size, value, samples);
}

static int ascending(const void *a, const void *b)
{
	const uint64_t *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

// Closes the output to say that all is warm, and works once more when the FIFO `gate` is opened.
static _Noreturn void repeat_for_trace(const char *gate, uint64_t (*work)(void))
{
	fclose(stdout);
	fclose(stderr);
	MUST(fopen(gate, "w"));
	// The process that opened it must be asleep by then.
	usleep(20000);
	work();
	_exit(0);
}

void report_median(size_t size, uint64_t (*work)(void))
{
	uint64_t samples[MOST_SAMPLES] = { work() }, spent = 0;
	size_t count = 1;

	if (samples[0] < NEEDS_NO_WARM_UP_NS) {
		check_offloaded();
		for (count = 0; count < MOST_SAMPLES && spent < ENOUGH_NS; count++)
			spent += samples[count] = work();
	}
	check_offloaded();
	qsort(samples, count, sizeof *samples, ascending);
	report(size, samples[count / 2], count);
	if (getenv("TRACE_GATE"))
		repeat_for_trace(getenv("TRACE_GATE"), work);
}

int main(int argc, char **argv)
{
	const struct operation *operation = operations;

	if (argc < 4) {
		fprintf(stderr, "usage: %s ROUTE OPERATION SIZE...\n", argv[0]);
		return 2;
	}
	route = argv[1];
	while (strncmp(argv[2], operation->prefix, strlen(operation->prefix)))
		operation++;
	for (int at = 3; at < argc; at++)
		operation->measure(argv[2] + strlen(operation->prefix), strtoul(argv[at], NULL, 10));
	return 0;
}
