// The harness's front end for OpenSSL 1.1.1.
#include "frontend.h"

#include <teasel.h>

ENGINE *engine;

void load(void)
{
	if (!engine) {
		ENGINE_load_builtin_engines();
		CHECK(engine = ENGINE_by_id("teasel"));
		OK(ENGINE_init(engine));
	}
}

void unload(void)
{
	use_tee(false);
	OK(ENGINE_finish(engine));
	ENGINE_remove(engine);
	OK(ENGINE_free(engine));
	engine = NULL;
}

void use_tee(bool on)
{
	load();
	if (on) {
		OK(ENGINE_set_default(engine, ENGINE_METHOD_ALL));
	} else {
		ENGINE_unregister_digests(engine);
		ENGINE_unregister_ciphers(engine);
		ENGINE_unregister_RSA(engine);
		ENGINE_unregister_EC(engine);
		ENGINE_unregister_RAND(engine);
		ENGINE_unregister_pkey_meths(engine);
		ENGINE_unregister_pkey_asn1_meths(engine);
	}
	// Makes OpenSSL forget the generator that it chose first.
	OK(RAND_set_rand_method(NULL));
}

EVP_PKEY *open_stored(const char *name)
{
	char uri[128];

	load();
	snprintf(uri, sizeof uri, "teasel:%s", name);
	return ENGINE_load_private_key(engine, uri, NULL, NULL);
}

const EVP_CIPHER *cipher_named(const char *name)
{
	return EVP_get_cipherbyname(name);
}

uint64_t counter(const char *name)
{
	struct teasel_counter query = { name, 0 };

	OK(ENGINE_ctrl(engine, TEASEL_CMD_GET_COUNTER, 0, &query, NULL));
	return query.value;
}
