// Makes the PKCS#11 calls of one operation of a cloud agent, from standard input to standard output.
// Usage: MODULE=PATH SLOT=NUMBER TOKEN=LABEL PIN=PIN replay OPERATION LABEL [ARGUMENT...]
#include <dlfcn.h>
#include <stdio.h>

#include "replay.h"

CK_FUNCTION_LIST *module;
CK_SESSION_HANDLE session;

void fail(const char *cause)
{
	fprintf(stderr, "replay: %s\n", cause);
	exit(1);
}

void check(const char *function, CK_RV result)
{
	if (result != CKR_OK) {
		fprintf(stderr, "replay: %s returned %#lx\n", function, result);
		exit(1);
	}
}

char *setting(const char *name)
{
	char *value = getenv(name);

	if (!value)
		fail("set MODULE, SLOT, TOKEN and PIN");
	return value;
}

void log_in(void)
{
	char *pin = setting("PIN");
	CK_RV result = module->C_Login(session, CKU_USER, (CK_BYTE *)pin, strlen(pin));

	if (result != CKR_USER_ALREADY_LOGGED_IN)
		check("C_Login", result);
}

CK_KEY_TYPE key_type(CK_OBJECT_HANDLE key)
{
	CK_KEY_TYPE type;

	CALL(C_GetAttributeValue, session, key, &ATTRIBUTE(CKA_KEY_TYPE, type), 1);
	return type;
}

struct bytes input(void)
{
	struct bytes bytes;

	bytes.len = fread(bytes.data, 1, sizeof bytes.data, stdin);
	return bytes;
}

struct bytes from_hex(const char *text)
{
	struct bytes bytes = { .len = 0 };

	while (bytes.len < sizeof bytes.data && sscanf(text + 2 * bytes.len, "%2hhx", &bytes.data[bytes.len]) == 1)
		bytes.len++;
	return bytes;
}

void output(const CK_BYTE *data, CK_ULONG len)
{
	if (fwrite(data, 1, len, stdout) != len)
		fail("cannot write");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		fail("usage: replay OPERATION LABEL [ARGUMENT...]");
	void *library = dlopen(setting("MODULE"), RTLD_LAZY);
	if (!library)
		fail(dlerror());
	CK_C_GetFunctionList get_function_list = dlsym(library, "C_GetFunctionList");
	check("C_GetFunctionList", get_function_list(&module));
	// Both agents refuse version 3 here.
	if (module->version.major != 2 || module->version.minor < 20)
		fail("the function list has another version");

	if (!strncmp(argv[1], "greengrass-", strlen("greengrass-")))
		greengrass(argv + 1);
	else
		iot_edge(argv + 1);
	CALL(C_CloseSession, session);
	CALL(C_Finalize, NULL);
	return dlclose(library);
}
