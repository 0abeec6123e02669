// Stored certificates and keys, as curl, wpa_supplicant and users of OSSL_STORE ask for them.
#include <openssl/store.h>

#include "../operations.h"
#include "frontend.h"

// certificates.by_engine_command stores the certificate.
CASE(load_cert_ctrl, "helper")
{
	struct {
		const char *name;
		X509 *certificate;
	} request = { getenv("URI"), NULL };
	X509 *expected = fixture_certificate("p256");

	load();
	OK(ENGINE_ctrl_cmd(engine, "LOAD_CERT_CTRL", 0, &request, NULL, 0));
	CHECK(!X509_cmp(request.certificate, expected));
	X509_free(request.certificate);
	X509_free(expected);

	request.name = "teasel:p256", request.certificate = NULL;
	CHECK(!ENGINE_ctrl_cmd(engine, "LOAD_CERT_CTRL", 0, &request, NULL, 0));
	CHECK(!request.certificate && error_says("has no certificate"));
}

CASE(the_loader_gives_keys_until_the_engine_ends, "+p256")
{
	load();
	OSSL_STORE_CTX *store = OSSL_STORE_open("teasel:p256", NULL, NULL, NULL, NULL);
	CHECK(store);
	OSSL_STORE_INFO *info = OSSL_STORE_load(store);
	EVP_PKEY *native = fixture_key("p256");

	CHECK(info && OSSL_STORE_eof(store));
	check_a_signature(OSSL_STORE_INFO_get0_PKEY(info), native);
	EVP_PKEY_free(native);
	OSSL_STORE_INFO_free(info);
	OK(OSSL_STORE_close(store));
	unload();
	CHECK(!OSSL_STORE_open("teasel:p256", NULL, NULL, NULL, NULL) && error_says("unregistered scheme"));
}
