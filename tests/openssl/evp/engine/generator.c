// The engine is OpenSSL's source of random bytes only while they come from the TEE.
#include <openssl/conf.h>
#include <openssl/rand.h>

#include "../operations.h"
#include "frontend.h"

static void check_that_openssl_generates(void)
{
	uint8_t bytes[16];

	CHECK(!ENGINE_get_default_RAND() && RAND_get_rand_method() == RAND_OpenSSL());
	OK(RAND_priv_bytes(bytes, sizeof bytes));
	CHECK(tally[RANDOM_CALLS] == 0);
}

CASE(under_the_shipped_configuration, "")
{
	char path[512];
	uint8_t bytes[16];

	snprintf(path, sizeof path, "%s/engine.cnf", getenv("CONFIGS"));
	OPENSSL_load_builtin_modules();
	ENGINE_load_builtin_engines();
	OK(CONF_modules_load_file(path, NULL, 0));
	CHECK(engine = ENGINE_get_default_RSA());
	check_that_openssl_generates();

	OK(ENGINE_ctrl_cmd_string(engine, "LOCAL", "none", 0));
	IN_TEE(RANDOM_CALLS, OK(RAND_bytes(bytes, sizeof bytes)));
	OK(ENGINE_finish(engine));
}

CASE(made_local_after_the_default_was_set, "")
{
	use_tee(true);
	OK(ENGINE_ctrl_cmd_string(engine, "LOCAL", "all", 0));
	check_that_openssl_generates();
}
