// What happens to processes: fork, threads, unloading and exit. The conformance suite tests what
// gp-transport alone answers for: streams across a fork, signals, closed descriptors and exec.
#include <grp.h>
#include <pthread.h>
#include <pwd.h>

#include "operations.h"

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
CASE(the_child_outlives_its_parent, "quick +p256")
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
