// The harness's front end for OpenSSL 3.
#include <openssl/provider.h>
#include <openssl/store.h>

#include "../harness.h"

static OSSL_PROVIDER *provider, *fallback;
static EVP_CIPHER *named;

static void release(void)
{
	EVP_CIPHER_free(named);
	if (provider)
		OSSL_PROVIDER_unload(provider);
	OSSL_PROVIDER_unload(fallback);
}

void load(void)
{
	if (!fallback) {
		CHECK(fallback = OSSL_PROVIDER_load(NULL, "default"));
		atexit(release);
	}
	if (!provider)
		CHECK(provider = OSSL_PROVIDER_load(NULL, "teasel"));
}

void unload(void)
{
	use_tee(false);
	OK(OSSL_PROVIDER_unload(provider));
	provider = NULL;
}

void use_tee(bool on)
{
	load();
	OK(EVP_set_default_properties(NULL, on ? "?provider=teasel" : "?provider=default"));
}

EVP_PKEY *open_stored(const char *name)
{
	char uri[128];

	load();
	snprintf(uri, sizeof uri, "teasel:%s", name);
	OSSL_STORE_CTX *store = OSSL_STORE_open(uri, NULL, NULL, NULL, NULL);
	if (!store)
		return NULL;
	OK(OSSL_STORE_expect(store, OSSL_STORE_INFO_PKEY));
	OSSL_STORE_INFO *info = OSSL_STORE_load(store);
	EVP_PKEY *key = info ? OSSL_STORE_INFO_get1_PKEY(info) : NULL;
	OSSL_STORE_INFO_free(info);
	OSSL_STORE_close(store);
	return key;
}

// Valid until the next call.
const EVP_CIPHER *cipher_named(const char *name)
{
	EVP_CIPHER_free(named);
	return named = EVP_CIPHER_fetch(NULL, name, NULL);
}

uint64_t counter(const char *name)
{
	uint64_t value = UINT64_MAX;
	OSSL_PARAM query[] = { OSSL_PARAM_uint64(name, &value), OSSL_PARAM_END };

	OK(OSSL_PROVIDER_get_params(provider, query));
	CHECK(value != UINT64_MAX);
	return value;
}
