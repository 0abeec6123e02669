// What the replays of both agents share.
#pragma once

#include <p11-kit/pkcs11.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ATTRIBUTE(type, value) ((CK_ATTRIBUTE){ type, &(value), sizeof(value) })
#define LABEL(text) ((CK_ATTRIBUTE){ CKA_LABEL, text, strlen(text) })
#define CALL(function, ...) check(#function, module->function(__VA_ARGS__))

struct bytes {
	CK_BYTE data[4096];
	CK_ULONG len;
};

extern CK_FUNCTION_LIST *module;
extern CK_SESSION_HANDLE session;

_Noreturn void fail(const char *cause);
void check(const char *function, CK_RV result);
char *setting(const char *name);
void log_in(void);
CK_KEY_TYPE key_type(CK_OBJECT_HANDLE key);
struct bytes input(void);
struct bytes from_hex(const char *text);
void output(const CK_BYTE *data, CK_ULONG len);

// Each takes the operation's name, a label, and any further arguments.
void greengrass(char **words);
void iot_edge(char **words);
