// Usage: evp --list | CASE
#include "harness.h"

#include <stdarg.h>
#include <sys/wait.h>

atomic_uint *tally;

static struct {
	char name[64];
	const char *tags;
	void (*run)(void);
} cases[256];
static size_t case_count;

static char attempt[256];
static uint64_t seed, state;

static struct {
	bool replaying;
	uint8_t *data;
	size_t len, at, expected;
} notes;

void declare(const char *file, const char *name, const char *tags, void (*run)(void))
{
	const char *group = strrchr(file, '/') + 1;

	CHECK(case_count < COUNT(cases));
	snprintf(cases[case_count].name, sizeof cases->name, "%.*s.%s", (int)strcspn(group, "."),
		 group, name);
	cases[case_count].tags = tags;
	cases[case_count++].run = run;
}

void fail(const char *file, int line, const char *what)
{
	fprintf(stderr, "%s:%d: failed: %s\n  trying: %s (seed %llu%s)\n", file, line, what, attempt,
		(unsigned long long)seed, notes.replaying ? ", offloaded" : "");
	ERR_print_errors_fp(stderr);
	_exit(1);
}

void trying(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(attempt, sizeof attempt, format, arguments);
	va_end(arguments);
}

bool error_says(const char *words)
{
	BIO *text = BIO_new(BIO_s_mem());
	char *errors;

	ERR_print_errors(text);
	BIO_write(text, "", 1);
	BIO_get_mem_data(text, &errors);
	bool found = strcasestr(errors, words);
	if (!found)
		fprintf(stderr, "the error queue held:\n%s", errors);
	BIO_free(text);
	return found;
}

void agree(enum tally word, void (*work)(void))
{
	uint64_t start = state;
	unsigned before = tally[word];

	use_tee(false);
	work();
	CHECK(tally[word] == before);

	state = start;
	notes.replaying = true;
	notes.expected = 0;
	use_tee(true);
	work();
	trying("expected %zu, and the witness saw %u", notes.expected, tally[word] - before);
	CHECK(notes.at == notes.len && notes.len > 0);
	CHECK(tally[word] - before >= notes.expected && notes.expected > 0);
	free(notes.data);
	memset(&notes, 0, sizeof notes);
}

void note(const char *file, int line, const void *data, size_t len)
{
	if (!notes.replaying) {
		CHECK(notes.data = realloc(notes.data, notes.len + len + 1));
		memcpy(notes.data + notes.len, data, len);
		notes.len += len;
	} else if (len > notes.len - notes.at || memcmp(notes.data + notes.at, data, len)) {
		fail(file, line, "the result differs from native OpenSSL's");
	} else {
		notes.at += len;
	}
}

void expect_tally(size_t amount)
{
	notes.expected += amount;
}

static uint32_t step(uint64_t *generator)
{
	*generator = *generator * 6364136223846793005u + 1442695040888963407u;
	return *generator >> 32;
}

size_t below(size_t limit)
{
	return step(&state) % limit;
}

size_t any_length(size_t limit)
{
	size_t power = (size_t)1 << below(65 - __builtin_clzll(limit | 1));
	size_t len = below(2) ? power + below(3) - 1 : below(power);

	return len < limit ? len : limit;
}

const uint8_t *noise(size_t len)
{
	static uint32_t *words;

	if (!words) {
		uint64_t generator = ~seed;
		words = mmap(NULL, NOISE_LEN, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			     -1, 0);
		CHECK(words != MAP_FAILED);
		for (size_t at = 0; at < NOISE_LEN / sizeof *words; at++)
			words[at] = step(&generator);
		CHECK(mprotect(words, NOISE_LEN, PROT_READ) == 0);
	}
	CHECK(len <= NOISE_LEN);
	return (uint8_t *)words + below(NOISE_LEN - len + 1);
}

struct bytes hex(const char *text)
{
	struct bytes bytes = { .len = strlen(text) / 2 };

	CHECK(bytes.len <= sizeof bytes.data);
	for (size_t at = 0; at < bytes.len; at++)
		CHECK(sscanf(text + 2 * at, "%2hhx", &bytes.data[at]) == 1);
	return bytes;
}

pid_t spawn(void)
{
	pid_t child = fork();

	CHECK(child >= 0);
	return child;
}

void join(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child);
	trying("a child ended with wait status %#x", status);
	CHECK(status == 0);
}

int main(int argc, char **argv)
{
	bool list = argc == 2 && !strcmp(argv[1], "--list");

	for (size_t at = 0; at < case_count && argc == 2; at++) {
		if (list) {
			printf("%s %s\n", cases[at].name, cases[at].tags);
		} else if (!strcmp(argv[1], cases[at].name)) {
			state = seed = strtoull(getenv("SUITE_SEED") ?: "1", NULL, 10);
			tally = map_tally();
			OK(OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL));
			cases[at].run();
			return 0;
		}
	}
	if (!list)
		fprintf(stderr, "usage: %s --list | CASE\n", argv[0]);
	return list ? 0 : 2;
}
