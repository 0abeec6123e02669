// What happens to processes: fork, threads, signals, closed descriptors, exec and exit.
#include <grp.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "operations.h"

#define DESCRIPTORS 256

static EVP_PKEY *key, *native;

static void open_keys(const char *name)
{
	use_tee(false);
	native = fixture_key(name);
	CHECK(key = open_stored(name));
}

static void free_keys(void)
{
	EVP_PKEY_free(key);
	EVP_PKEY_free(native);
}

static void use_everything(void)
{
	const uint8_t *secret = noise(32), *input = noise(100);
	struct bytes records[2];

	for (int offloaded = 0; offloaded < 2; offloaded++) {
		unsigned before = tally[CIPHER_BYTES];
		use_tee(offloaded);
		EVP_CIPHER_CTX *context = cipher_begin(EVP_aes_256_gcm(), secret, NULL, true);
		records[offloaded] = gcm_record(context, secret, input, 100);
		EVP_CIPHER_CTX_free(context);
		CHECK(tally[CIPHER_BYTES] > before || !offloaded);
	}
	SAME(records[0].data, records[0].len, records[1].data, records[1].len);
	check_a_digest(100);
	check_a_digest(LONG_INPUT);
	use_tee(false);
	check_a_signature(key, native);
}

// Frees the context. Succeeds or fails as a whole.
static bool finish_cipher(EVP_CIPHER_CTX *context, const uint8_t *input, struct bytes *output)
{
	int len, last;
	bool done = EVP_CipherUpdate(context, output->data, &len, input, 50) > 0 &&
		    EVP_CipherFinal_ex(context, output->data + len, &last) > 0;

	output->len = done ? len + last : 0;
	if (done && EVP_CIPHER_CTX_mode(context) == EVP_CIPH_GCM_MODE) {
		OK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, output->data + output->len));
		output->len += 16;
	}
	EVP_CIPHER_CTX_free(context);
	return done;
}

// Begins a digest and a cipher, forks, and finishes both on both sides, the child first.
static void fork_midway(size_t hashed, const EVP_CIPHER *cipher, bool child_may_fail)
{
	const uint8_t *input = noise(hashed + 50), *secret = noise(32);
	struct bytes digests[2], texts[2];

	for (int offloaded = 0; offloaded < 2; offloaded++) {
		use_tee(offloaded);
		EVP_MD_CTX *digest = digest_begin(EVP_sha256(), input, hashed);
		EVP_CIPHER_CTX *context = cipher_begin(cipher, secret, secret, true);
		cipher_update(context, texts[offloaded].data, input, 21);

		pid_t child = offloaded ? spawn() : -1;
		if (child > 0)
			join(child);
		bool may_fail = !child && child_may_fail;
		unsigned digest_calls = tally[DIGEST_CALLS], cipher_calls = tally[CIPHER_CALLS];

		trying("%s after %zu bytes, in the %s", EVP_CIPHER_name(cipher), hashed, child ? "parent" : "child");
		if (EVP_DigestUpdate(digest, input + hashed, 50) > 0 &&
		    EVP_DigestFinal_ex(digest, digests[offloaded].data, NULL) > 0) {
			SAME(digests[offloaded].data, 32, digests[0].data, 32);
			CHECK((tally[DIGEST_CALLS] > digest_calls) == offloaded);
		} else {
			CHECK(may_fail && error_says("fork"));
		}
		EVP_MD_CTX_free(digest);
		if (finish_cipher(context, input, &texts[offloaded])) {
			SAME(texts[offloaded].data, texts[offloaded].len, texts[0].data, texts[0].len);
			CHECK((tally[CIPHER_CALLS] > cipher_calls) == offloaded);
		} else {
			CHECK(may_fail && error_says("fork"));
		}
		if (!child) {
			check_a_digest(LONG_INPUT);
			exit(0);
		}
	}
}

CASE(fork_mid_stream, "leaks quick modes")
{
	fork_midway(64, EVP_aes_256_cbc(), false);
	fork_midway(16 * KIB, EVP_aes_128_ctr(), false);
	fork_midway(LONG_INPUT, EVP_aes_256_gcm(), true);
}

CASE(fork_and_work_side_by_side, "leaks cores quick modes +p256")
{
	open_keys("p256");
	use_everything();
	pid_t child = spawn();
	// Different inputs show up a buffer that the two still share.
	if (!child)
		noise(1);
	for (int round = 0; round < 3; round++)
		use_everything();
	if (!child)
		exit(0);
	join(child);
	use_everything();
	free_keys();
}

CASE(fork_and_drop_privileges, "board quick modes +p256")
{
	struct passwd *worker = getpwnam("www-data");

	open_keys("p256");
	pid_t child = spawn();
	if (!child) {
		CHECK(worker && !setgroups(0, NULL) && !setgid(worker->pw_gid) && !setuid(worker->pw_uid));
		CHECK(access("/dev/tee0", R_OK | W_OK) != 0);
		use_everything();
		trying("opening root's key afresh");
		CHECK(!open_stored("p256"));
		exit(0);
	}
	join(child);
	use_everything();
	free_keys();
}

// As a daemon does.
CASE(the_child_outlives_its_parent, "+p256")
{
	int done[2], parent_alive[2];
	char byte;

	CHECK(pipe(done) == 0 && pipe(parent_alive) == 0);
	pid_t parent = spawn();
	if (!parent) {
		open_keys("p256");
		use_everything();
		if (spawn())
			exit(0);
		close(parent_alive[1]);
		CHECK(read(parent_alive[0], &byte, 1) == 0);
		use_everything();
		exit(write(done[1], "", 1) != 1);
	}
	close(done[1]);
	close(parent_alive[1]);
	join(parent);
	CHECK(read(done[0], &byte, 1) == 1);
}

CASE(closed_descriptors, "quick modes +p256")
{
	struct stat status;

	open_keys("p256");
	use_everything();
	for (int fd = 3; fd < DESCRIPTORS; fd++)
		close(fd);
	// The file takes every number that the front end may have held.
	for (int fd = 3; fd < 32; fd++)
		CHECK(open("bystander", O_RDWR | O_CREAT, 0600) == fd);
	use_everything();
	free_keys();
	unload();
	for (int fd = 3; fd < 32; fd++)
		CHECK(fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0);
}

CASE(no_descriptor_survives_exec, "modes +p256")
{
	bool inherited[DESCRIPTORS];

	for (int fd = 0; fd < DESCRIPTORS; fd++)
		inherited[fd] = fcntl(fd, F_GETFD) >= 0;
	open_keys("p256");
	use_everything();
	for (int fd = 0; fd < DESCRIPTORS; fd++) {
		int flags = fcntl(fd, F_GETFD);
		trying("descriptor %d", fd);
		CHECK(inherited[fd] || flags < 0 || flags & FD_CLOEXEC);
	}
	free_keys();
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
	signals += number == SIGALRM;
}

CASE(signals_break_no_call, "cores modes slow +p256")
{
	// Without SA_RESTART.
	struct sigaction action = { .sa_handler = count_signal };
	struct itimerval often = { { 0, 2000 }, { 0, 2000 } };

	CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &often, NULL) == 0);
	for (int round = 0; round < 3 || signals < 50; round++) {
		open_keys("p256");
		use_everything();
		free_keys();
	}
}

static void *sign_thrice(void *unused)
{
	for (int round = 0; round < 3; round++)
		check_a_signature(key, native);
	return unused;
}

static void in_eight_threads(void *(*work)(void *))
{
	pthread_t threads[8];

	EACH(thread, threads)
		CHECK(pthread_create(thread, NULL, work, (void *)(thread - threads)) == 0);
	EACH(thread, threads)
		CHECK(pthread_join(*thread, NULL) == 0);
}

CASE(threads_sign_with_one_key, "cores +rsa2048 +p256")
{
	const char *names[] = { "rsa2048", "p256" };

	EACH(name, names) {
		open_keys(*name);
		in_eight_threads(sign_thrice);
		free_keys();
	}
	CHECK(tally[PRIVATE_CALLS] == 2 * 8 * 3);
}

static const uint8_t *inputs[8];
static struct bytes digests[8];

static void *hash_own_input(void *number)
{
	struct bytes digest = sha256(inputs[(size_t)number], LONG_INPUT);

	SAME(digest.data, digest.len, digests[(size_t)number].data, 32);
	return NULL;
}

CASE(threads_stream_side_by_side, "cores modes")
{
	use_tee(false);
	for (size_t at = 0; at < COUNT(inputs); at++)
		digests[at] = sha256(inputs[at] = noise(LONG_INPUT), LONG_INPUT);
	use_tee(true);
	in_eight_threads(hash_own_input);
	CHECK(tally[DIGEST_BYTES] == COUNT(inputs) * LONG_INPUT);
}

CASE(exit_with_everything_live, "leaks +p256")
{
	open_keys("p256");
	use_everything();
	use_tee(true);
	digest_begin(EVP_sha256(), noise(LONG_INPUT), LONG_INPUT);
	cipher_begin(EVP_aes_128_gcm(), noise(16), noise(12), true);
}

CASE(free_a_key_after_unloading, "+rsa2048 +p256")
{
	EVP_PKEY *rsa = open_stored("rsa2048");

	open_keys("p256");
	check_a_signature(key, native);
	unload();
	CHECK(rsa);
	EVP_PKEY_free(rsa);
	free_keys();
}

CASE(load_and_unload_100_times, "")
{
	for (int round = 0; round < 100; round++) {
		trying("round %d", round);
		load();
		if (round % 20 == 19)
			check_a_digest(100);
		unload();
	}
}
