// The calls of Greengrass's MQTT connection, as read from aws-c-io's source/pkcs11_lib.c.
// clients/Client.java has those that Greengrass makes through Java.
#include "replay.h"

static CK_SLOT_ID find_slot(void)
{
	CK_SLOT_ID wanted = strtoul(setting("SLOT"), NULL, 10), slots[16];
	CK_ULONG count = 0;
	CK_TOKEN_INFO token;

	CALL(C_GetSlotList, CK_TRUE, NULL, &count);
	if (count > COUNT(slots))
		fail("too many slots");
	CALL(C_GetSlotList, CK_TRUE, slots, &count);
	for (CK_ULONG at = 0; at < count; at++) {
		if (slots[at] == wanted) {
			CALL(C_GetTokenInfo, wanted, &token);
			return wanted;
		}
	}
	fail("no such slot");
}

static CK_OBJECT_HANDLE find_key(char *label, CK_KEY_TYPE *type)
{
	CK_OBJECT_CLASS class = CKO_PRIVATE_KEY;
	CK_ATTRIBUTE wanted[] = { ATTRIBUTE(CKA_CLASS, class), LABEL(label) };
	CK_OBJECT_HANDLE found[2];
	CK_ULONG count = 0;

	CALL(C_FindObjectsInit, session, wanted, COUNT(wanted));
	CALL(C_FindObjects, session, found, COUNT(found), &count);
	if (count != 1)
		fail("not exactly one key has that label");
	// It asks while the search is still open.
	*type = key_type(found[0]);
	CALL(C_FindObjectsFinal, session);
	return found[0];
}

void greengrass(char **words)
{
	CK_C_INITIALIZE_ARGS locking = { .flags = CKF_OS_LOCKING_OK };
	CK_INFO info;
	CK_KEY_TYPE type;

	CALL(C_Initialize, &locking);
	CALL(C_GetInfo, &info);
	// Java shares the process, and initialises the module too.
	if (module->C_Initialize(&locking) != CKR_CRYPTOKI_ALREADY_INITIALIZED)
		fail("a second C_Initialize is not told from the first");
	CALL(C_OpenSession, find_slot(), CKF_SERIAL_SESSION, NULL, NULL, &session);
	log_in();
	CK_OBJECT_HANDLE key = find_key(words[1], &type);

	CK_MECHANISM mechanism = { type == CKK_RSA ? CKM_RSA_PKCS : CKM_ECDSA, NULL, 0 };
	struct bytes in = input(), out = { .len = 0 };
	if (!strcmp(words[0], "greengrass-sign")) {
		CALL(C_SignInit, session, &mechanism, key);
		CALL(C_Sign, session, in.data, in.len, NULL, &out.len);
		CALL(C_Sign, session, in.data, in.len, out.data, &out.len);
	} else {
		CALL(C_DecryptInit, session, &mechanism, key);
		CALL(C_Decrypt, session, in.data, in.len, NULL, &out.len);
		CALL(C_Decrypt, session, in.data, in.len, out.data, &out.len);
	}
	output(out.data, out.len);
}
