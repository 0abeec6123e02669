// Measures the first search for one private key by its label, as a token fills with P-256 keys.
// Usage: measure-pkcs11 module|pkcs11 KEYS...
// The routes are Teasel's module and OP-TEE's PKCS#11 TA, whose token install-key.sh has set up.
#include <dlfcn.h>
#include <p11-kit/pkcs11.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MODULE "/usr/lib/arm-linux-gnueabihf/pkcs11/teasel.so"
#define SAMPLES 5
#define ATTRIBUTE(type, value) { type, &(value), sizeof(value) }
#define MUST(condition) ((condition) ? (void)0 : fail(#condition))
#define CALL(function, ...) MUST(module->function(__VA_ARGS__) == CKR_OK)

static CK_FUNCTION_LIST *module;
static CK_SESSION_HANDLE session;

static _Noreturn void fail(const char *what)
{
	fprintf(stderr, "failed: %s\n", what);
	exit(1);
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void start(void)
{
	CALL(C_Initialize, NULL);
	CALL(C_OpenSession, 0, CKF_SERIAL_SESSION | CKF_RW_SESSION, NULL, NULL, &session);
	CALL(C_Login, session, CKU_USER, (CK_BYTE *)"1234", 4);
}

// Makes the module forget what it has found.
static void restart(void)
{
	CALL(C_CloseSession, session);
	CALL(C_Finalize, NULL);
	start();
}

static CK_ATTRIBUTE label(size_t number)
{
	static char text[32];

	return (CK_ATTRIBUTE){ CKA_LABEL, text, snprintf(text, sizeof text, "find-%zu", number) };
}

static void generate(size_t number)
{
	CK_BYTE p256[] = { 0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07 };
	CK_BBOOL yes = CK_TRUE;
	CK_MECHANISM mechanism = { CKM_EC_KEY_PAIR_GEN, NULL, 0 };
	CK_ATTRIBUTE public[] = { ATTRIBUTE(CKA_TOKEN, yes), ATTRIBUTE(CKA_EC_PARAMS, p256), label(number) };
	CK_ATTRIBUTE private[] = { ATTRIBUTE(CKA_TOKEN, yes), ATTRIBUTE(CKA_SIGN, yes), label(number) };
	CK_OBJECT_HANDLE made[2];

	CALL(C_GenerateKeyPair, session, &mechanism, public, 3, private, 3, &made[0], &made[1]);
}

static CK_OBJECT_HANDLE find(CK_OBJECT_CLASS class, size_t number)
{
	CK_ATTRIBUTE wanted[] = { ATTRIBUTE(CKA_CLASS, class), label(number) };
	CK_OBJECT_HANDLE found[2];
	CK_ULONG count;

	CALL(C_FindObjectsInit, session, wanted, 2);
	CALL(C_FindObjects, session, found, 2, &count);
	CALL(C_FindObjectsFinal, session);
	MUST(count == 1);
	return found[0];
}

int main(int argc, char **argv)
{
	size_t present = 0;

	MUST(argc > 2);
	void *library = dlopen(strcmp(argv[1], "module") ? "libckteec.so.0" : MODULE, RTLD_NOW);
	MUST(library);
	CK_C_GetFunctionList get_function_list = dlsym(library, "C_GetFunctionList");
	MUST(get_function_list(&module) == CKR_OK);
	start();
	for (int at = 2; at < argc; at++) {
		size_t keys = strtoul(argv[at], NULL, 10);
		uint64_t spent = 0;

		while (present < keys)
			generate(present++);
		for (size_t sample = 0; sample < SAMPLES; sample++) {
			restart();
			uint64_t before = now();
			find(CKO_PRIVATE_KEY, sample * keys / SAMPLES);
			spent += now() - before;
		}
		printf("%zu %.3f %d\n", keys, (double)spent / SAMPLES, SAMPLES);
	}
	// Later rows need the room. The PKCS#11 TA has no further rows.
	while (!strcmp(argv[1], "module") && present--)
		CALL(C_DestroyObject, session, find(CKO_PRIVATE_KEY, present));
	return 0;
}
