// The ways to an algorithm. With OpenSSL 1.1.1: native, copy, shared, zero-copy, and through libp11,
// module for Teasel's PKCS#11 module and pkcs11 for OP-TEE's TA.
// With OpenSSL 3: native-3 and provider.
#include <openssl/pem.h>

#include "measure.h"

const char *route;

static bool route_is(const char *name)
{
	return !strcmp(route, name);
}

bool is_native(void)
{
	return route_is("native") || route_is("native-3");
}

static bool is_token(void)
{
	return route_is("module") || route_is("pkcs11");
}

EVP_PKEY *file_key(const char *name)
{
	char path[64];

	snprintf(path, sizeof path, "keys/%s.key", name);
	BIO *file = BIO_new_file(path, "r");
	EVP_PKEY *key = PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);
	MUST(key);
	BIO_free(file);
	return key;
}

#if OPENSSL_VERSION_NUMBER < 0x30000000
#include <openssl/engine.h>
#include <teasel.h>

#define TEASEL_MODULE "/usr/lib/arm-linux-gnueabihf/pkcs11/teasel.so"
// A digest gathers up to this much in memory of its own, even from a registered buffer.
#define GATHERED (64 * 1024)

static size_t registered;

static ENGINE *engine(void)
{
	static ENGINE *loaded;

	if (loaded)
		return loaded;
	ENGINE_load_builtin_engines();
	if (is_token()) {
		const char *module = route_is("module") ? TEASEL_MODULE : "libckteec.so.0";

		MUST(loaded = ENGINE_by_id("pkcs11"));
		OK(ENGINE_ctrl_cmd_string(loaded, "MODULE_PATH", module, 0));
	} else {
		MUST(route_is("copy") || route_is("shared") || route_is("zero-copy"));
		MUST(loaded = ENGINE_by_id("teasel"));
		OK(ENGINE_ctrl_cmd_string(loaded, "TRANSFER", route_is("copy") ? "copy" : "shared", 0));
	}
	OK(ENGINE_init(loaded));
	return loaded;
}

static void make_default(void)
{
	OK(ENGINE_set_default(engine(), ENGINE_METHOD_ALL));
}

static uint64_t calls(void)
{
	struct teasel_counter counter = { route_is("copy") ? "copy_calls" : "shared_calls", 0 };
	struct teasel_counter uncopied = { "zero_copy_calls", 0 };

	OK(ENGINE_ctrl(engine(), TEASEL_CMD_GET_COUNTER, 0, &counter, NULL));
	OK(ENGINE_ctrl(engine(), TEASEL_CMD_GET_COUNTER, 0, &uncopied, NULL));
	MUST(registered <= GATHERED || uncopied.value > 0);
	return counter.value;
}

static void share(uint8_t *buffer, size_t size)
{
	OK(ENGINE_ctrl(engine(), TEASEL_CMD_REGISTER_BUFFER, size, buffer, NULL));
	registered = size;
}

static EVP_PKEY *open_uri(const char *uri)
{
	return ENGINE_load_private_key(engine(), uri, NULL, NULL);
}

#else
#include <openssl/provider.h>
#include <openssl/store.h>

static OSSL_PROVIDER *provider(void)
{
	static OSSL_PROVIDER *loaded;

	MUST(route_is("provider"));
	if (!loaded)
		MUST(OSSL_PROVIDER_load(NULL, "default") && (loaded = OSSL_PROVIDER_load(NULL, "teasel")));
	return loaded;
}

static void make_default(void)
{
	provider();
	OK(EVP_set_default_properties(NULL, "?provider=teasel"));
}

static uint64_t calls(void)
{
	uint64_t value = 0;
	OSSL_PARAM query[] = { OSSL_PARAM_uint64("calls", &value), OSSL_PARAM_END };

	OK(OSSL_PROVIDER_get_params(provider(), query));
	return value;
}

static void share(uint8_t *buffer, size_t size)
{
	(void)buffer, (void)size;
	fail("the provider has no zero-copy route");
}

static EVP_PKEY *open_uri(const char *uri)
{
	provider();
	OSSL_STORE_CTX *store = OSSL_STORE_open(uri, NULL, NULL, NULL, NULL);
	OSSL_STORE_INFO *info = store ? OSSL_STORE_load(store) : NULL;

	return info ? OSSL_STORE_INFO_get0_PKEY(info) : NULL;
}
#endif

void offload_everything(void)
{
	if (!is_native())
		make_default();
}

void check_offloaded(void)
{
	static uint64_t before;

	if (is_native() || is_token())
		return;
	MUST(calls() > before);
	before = calls();
}

// Never freed: a process measures a few sizes and ends.
uint8_t *route_buffer(size_t size)
{
	void *buffer;

	MUST(posix_memalign(&buffer, 4096, size) == 0);
	memset(buffer, 0x5a, size);
	if (route_is("zero-copy"))
		share(buffer, size);
	return buffer;
}

EVP_PKEY *route_key(const char *name)
{
	char uri[128];

	if (is_native())
		return file_key(name);
	if (is_token())
		snprintf(uri, sizeof uri, "pkcs11:token=%s;object=%s;type=private;pin-value=1234",
			 route_is("module") ? "teasel" : "peer", name);
	else
		snprintf(uri, sizeof uri, "teasel:%s", name);
	EVP_PKEY *key = open_uri(uri);
	MUST(key);
	return key;
}
