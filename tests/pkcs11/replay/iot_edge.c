// The calls of Azure IoT Edge's keys service, as read from iot-identity-service 1.6's pkcs11 crate.
// The service loads the module anew for each operation, as this program does.
#include <pthread.h>

#include "replay.h"

#define TAG_LEN 16
#define SET(type) ATTRIBUTE(type, yes)

static CK_BBOOL yes = CK_TRUE, no = CK_FALSE;
static CK_BYTE p256[] = { 0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07 };
static const CK_OBJECT_CLASS halves[] = { CKO_PUBLIC_KEY, CKO_PRIVATE_KEY };

static CK_RV create_mutex(void **mutex)
{
	*mutex = malloc(sizeof(pthread_mutex_t));
	return *mutex && !pthread_mutex_init(*mutex, NULL) ? CKR_OK : CKR_HOST_MEMORY;
}

static CK_RV destroy_mutex(void *mutex)
{
	free(mutex);
	return CKR_OK;
}

static CK_RV lock_mutex(void *mutex)
{
	return pthread_mutex_lock(mutex) ? CKR_MUTEX_BAD : CKR_OK;
}

static CK_RV unlock_mutex(void *mutex)
{
	return pthread_mutex_unlock(mutex) ? CKR_MUTEX_BAD : CKR_OK;
}

static CK_SLOT_ID find_slot(void)
{
	CK_SLOT_ID slots[16];
	CK_ULONG count = 0;
	CK_TOKEN_INFO token;
	char *label = setting("TOKEN");

	// It asks for the count with a buffer of no length, rather than with none.
	if (module->C_GetSlotList(CK_TRUE, slots, &count) != CKR_BUFFER_TOO_SMALL || count > COUNT(slots))
		fail("C_GetSlotList gave no count");
	CALL(C_GetSlotList, CK_TRUE, slots, &count);
	for (CK_ULONG at = 0; at < count; at++) {
		CALL(C_GetTokenInfo, slots[at], &token);
		if (token.flags & CKF_TOKEN_INITIALIZED && !memcmp(token.label, label, strlen(label)) &&
		    token.label[strlen(label)] == ' ')
			return slots[at];
	}
	fail("no such token");
}

static void open_session(void)
{
	CK_C_INITIALIZE_ARGS locking = {
		create_mutex, destroy_mutex, lock_mutex, unlock_mutex,
		CKF_LIBRARY_CANT_CREATE_OS_THREADS | CKF_OS_LOCKING_OK, NULL,
	};
	CK_SESSION_INFO info;

	CALL(C_Initialize, &locking);
	CALL(C_OpenSession, find_slot(), CKF_SERIAL_SESSION | CKF_RW_SESSION, NULL, NULL, &session);
	CALL(C_GetSessionInfo, session, &info);
	if (info.state != CKS_RW_USER_FUNCTIONS)
		log_in();
}

// Gives the first object of that class and label, or CK_INVALID_HANDLE.
static CK_OBJECT_HANDLE look_for(CK_OBJECT_CLASS class, char *label)
{
	CK_ATTRIBUTE wanted[] = { ATTRIBUTE(CKA_CLASS, class), LABEL(label) };
	CK_OBJECT_HANDLE found;
	CK_ULONG count = 0;

	CALL(C_FindObjectsInit, session, wanted, COUNT(wanted));
	CALL(C_FindObjects, session, &found, 1, &count);
	CALL(C_FindObjectsFinal, session);
	return count ? found : CK_INVALID_HANDLE;
}

static CK_OBJECT_HANDLE find(CK_OBJECT_CLASS class, char *label)
{
	CK_OBJECT_HANDLE found = look_for(class, label);

	if (found == CK_INVALID_HANDLE)
		fail("no such key");
	return found;
}

static void delete(CK_OBJECT_CLASS class, char *label)
{
	CK_OBJECT_HANDLE found = look_for(class, label);

	if (found != CK_INVALID_HANDLE)
		CALL(C_DestroyObject, session, found);
}

static void delete_key(char **words)
{
	delete(CKO_SECRET_KEY, words[0]);
}

static void delete_pair(char **words)
{
	for (size_t half = 0; half < COUNT(halves); half++)
		delete(halves[half], words[0]);
}

// It asks that even an EC key may decrypt, and gives no ID.
static void generate_pair(char **words)
{
	bool is_rsa = !strcmp(words[1], "rsa2048");
	CK_MECHANISM mechanism = { is_rsa ? CKM_RSA_PKCS_KEY_PAIR_GEN : CKM_EC_KEY_PAIR_GEN, NULL, 0 };
	CK_ULONG bits = 2048;
	CK_BYTE exponent[] = { 1, 0, 1 };
	CK_ATTRIBUTE public[] = {
		SET(CKA_ENCRYPT), ATTRIBUTE(CKA_PRIVATE, no), SET(CKA_TOKEN), SET(CKA_VERIFY), LABEL(words[0]),
		is_rsa ? ATTRIBUTE(CKA_MODULUS_BITS, bits) : ATTRIBUTE(CKA_EC_PARAMS, p256),
		ATTRIBUTE(CKA_PUBLIC_EXPONENT, exponent),
	};
	CK_ATTRIBUTE private[] = {
		SET(CKA_DECRYPT), SET(CKA_PRIVATE), SET(CKA_SENSITIVE), SET(CKA_SIGN), SET(CKA_TOKEN), LABEL(words[0]),
	};
	CK_OBJECT_HANDLE made[2];

	delete_pair(words);
	CALL(C_GenerateKeyPair, session, &mechanism, public, COUNT(public) - !is_rsa, private, COUNT(private),
	     &made[0], &made[1]);
}

// After renaming the public key, it looks for the private one under the old label.
static void move_pair(char **words)
{
	delete_pair(words + 1);
	for (size_t half = 0; half < COUNT(halves); half++)
		CALL(C_SetAttributeValue, session, find(halves[half], words[0]), &LABEL(words[1]), 1);
}

static struct bytes attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type)
{
	CK_ATTRIBUTE wanted = { type, NULL, 0 };
	struct bytes value;

	CALL(C_GetAttributeValue, session, object, &wanted, 1);
	if (wanted.ulValueLen > sizeof value.data)
		fail("an attribute is too long");
	value.len = wanted.ulValueLen;
	wanted.pValue = value.data;
	CALL(C_GetAttributeValue, session, object, &wanted, 1);
	return value;
}

// Gives the modulus, or the point in its octet string.
static struct bytes public_value(char *label)
{
	CK_OBJECT_HANDLE key = find(CKO_PUBLIC_KEY, label);

	if (key_type(key) != key_type(find(CKO_PRIVATE_KEY, label)))
		fail("the halves differ in type");
	if (key_type(key) == CKK_RSA) {
		attribute(key, CKA_PUBLIC_EXPONENT);
		return attribute(key, CKA_MODULUS);
	}
	struct bytes curve = attribute(key, CKA_EC_PARAMS), point = attribute(key, CKA_EC_POINT);
	if (curve.len != sizeof p256 || memcmp(curve.data, p256, sizeof p256))
		fail("the curve is not P-256 by name");
	if (point.len != 67 || point.data[0] != 0x04 || point.data[1] != 65)
		fail("the point is not an octet string");
	return point;
}

static void print_public(char **words)
{
	struct bytes value = public_value(words[0]);

	output(value.data, value.len);
}

// It never asks for a length.
static void sign_with(CK_MECHANISM_TYPE type, CK_OBJECT_HANDLE key, CK_ULONG room)
{
	CK_MECHANISM mechanism = { type, NULL, 0 };
	struct bytes in = input(), out = { .len = room };

	CALL(C_SignInit, session, &mechanism, key);
	CALL(C_Sign, session, in.data, in.len, out.data, &out.len);
	output(out.data, out.len);
}

static void sign(char **words)
{
	CK_ULONG room = public_value(words[0]).len;
	CK_OBJECT_HANDLE key = find(CKO_PRIVATE_KEY, words[0]);

	sign_with(key_type(key) == CKK_RSA ? CKM_RSA_PKCS : CKM_ECDSA, key, room);
}

static void sign_raw(char **words)
{
	sign_with(CKM_RSA_X_509, find(CKO_PRIVATE_KEY, words[0]), public_value(words[0]).len);
}

static void hmac(char **words)
{
	sign_with(CKM_SHA256_HMAC, find(CKO_SECRET_KEY, words[0]), 32);
}

static void verify(char **words)
{
	CK_MECHANISM mechanism = { CKM_SHA256_HMAC, NULL, 0 };
	struct bytes in = input(), mac = from_hex(words[1]);

	CALL(C_VerifyInit, session, &mechanism, find(CKO_SECRET_KEY, words[0]));
	CK_RV result = module->C_Verify(session, in.data, in.len, mac.data, mac.len);
	if (result == CKR_SIGNATURE_INVALID)
		fail("wrong signature");
	check("C_Verify", result);
}

static struct bytes gcm(CK_OBJECT_HANDLE key, bool encrypting, struct bytes iv, struct bytes aad, struct bytes in)
{
	CK_GCM_PARAMS parameters = { iv.data, iv.len, 8 * iv.len, aad.data, aad.len, 8 * TAG_LEN };
	CK_MECHANISM mechanism = { CKM_AES_GCM, &parameters, sizeof parameters };
	struct bytes out = { .len = sizeof out.data };

	if (encrypting) {
		CALL(C_EncryptInit, session, &mechanism, key);
		CALL(C_Encrypt, session, in.data, in.len, out.data, &out.len);
	} else {
		CALL(C_DecryptInit, session, &mechanism, key);
		CALL(C_Decrypt, session, in.data, in.len, out.data, &out.len);
	}
	return out;
}

static void transform(char **words, bool encrypting)
{
	struct bytes out = gcm(find(CKO_SECRET_KEY, words[0]), encrypting, from_hex(words[1]), from_hex(words[2]), input());

	output(out.data, out.len);
}

static void encrypt(char **words)
{
	transform(words, true);
}

static void decrypt(char **words)
{
	transform(words, false);
}

// If this trial of a new AES key fails, the service deletes the key and keeps one in a file instead.
static void try_gcm(CK_OBJECT_HANDLE key)
{
	gcm(key, true, (struct bytes){ .len = 12 }, (struct bytes){ .len = 7 }, (struct bytes){ .len = 13 });
}

// It asks that even an AES key may verify, and gives no class.
static void generate_key(char **words)
{
	bool is_aes = !strcmp(words[1], "aes");
	CK_MECHANISM mechanism = { is_aes ? CKM_AES_KEY_GEN : CKM_GENERIC_SECRET_KEY_GEN, NULL, 0 };
	CK_KEY_TYPE type = is_aes ? CKK_AES : CKK_GENERIC_SECRET;
	CK_ULONG len = 32;
	CK_ATTRIBUTE wanted[] = {
		SET(CKA_PRIVATE), SET(CKA_SENSITIVE), SET(CKA_TOKEN), SET(CKA_VERIFY), LABEL(words[0]),
		ATTRIBUTE(CKA_KEY_TYPE, type), ATTRIBUTE(CKA_VALUE_LEN, len),
		SET(is_aes ? CKA_DECRYPT : CKA_SIGN), SET(CKA_ENCRYPT),
	};
	CK_OBJECT_HANDLE key;

	delete_key(words);
	CALL(C_GenerateKey, session, &mechanism, wanted, COUNT(wanted) - !is_aes, &key);
	if (is_aes)
		try_gcm(key);
}

static void import_key(char **words)
{
	bool is_aes = !strcmp(words[1], "aes");
	CK_OBJECT_CLASS class = CKO_SECRET_KEY;
	CK_KEY_TYPE type = is_aes ? CKK_AES : CKK_GENERIC_SECRET;
	struct bytes value = input();
	CK_ATTRIBUTE wanted[] = {
		ATTRIBUTE(CKA_CLASS, class), SET(CKA_PRIVATE), SET(CKA_SENSITIVE), SET(CKA_TOKEN),
		{ CKA_VALUE, value.data, value.len }, LABEL(words[0]),
		SET(is_aes ? CKA_DECRYPT : CKA_SIGN), SET(is_aes ? CKA_ENCRYPT : CKA_VERIFY),
		ATTRIBUTE(CKA_KEY_TYPE, type),
	};
	CK_OBJECT_HANDLE key;

	delete_key(words);
	CALL(C_CreateObject, session, wanted, COUNT(wanted), &key);
	if (is_aes)
		try_gcm(key);
}

static const struct operation {
	const char *name;
	size_t arguments;
	void (*run)(char **words);
} operations[] = {
	{ "generate-pair", 2, generate_pair }, { "move-pair", 2, move_pair },	{ "delete-pair", 1, delete_pair },
	{ "public", 1, print_public },	       { "sign", 1, sign },		{ "sign-raw", 1, sign_raw },
	{ "generate-key", 2, generate_key },   { "import-key", 2, import_key }, { "delete-key", 1, delete_key },
	{ "hmac", 1, hmac },		       { "verify", 2, verify },		{ "encrypt", 3, encrypt },
	{ "decrypt", 3, decrypt },
};

void iot_edge(char **words)
{
	size_t arguments = 0;

	while (words[1 + arguments])
		arguments++;
	for (size_t at = 0; at < COUNT(operations); at++) {
		if (!strcmp(words[0], operations[at].name) && arguments == operations[at].arguments) {
			open_session();
			operations[at].run(words + 1);
			return;
		}
	}
	fail("no such operation");
}
