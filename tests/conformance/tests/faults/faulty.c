/* A GP client library that passes calls on to another, and fails them on request.
 * It serves one thread, and knows nothing of the API's structures but an operation's start. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#define BAD_PARAMETERS 0xffff0006u
#define OUT_OF_MEMORY 0xffff000cu
#define TARGET_DEAD 0xffff3024u
#define ORIGIN_COMMS 2
#define ORIGIN_TEE 3
#define MAX_SESSIONS 64

#define REAL(name) ((__typeof__(&name))dlsym(real, #name))

/* The same numbers as in faulty.rs. */
enum failing { NOTHING, REGISTRATION, REFERENCES };

struct operation {
    uint32_t started;
    uint32_t types;
};

static void *real;
static enum failing failing;
static struct {
    void *session;
    int dead;
} sessions[MAX_SESSIONS];

int faulty_wrap(const char *library)
{
    real = dlopen(library, RTLD_NOW);
    return real != NULL;
}

void faulty_fail(enum failing what)
{
    failing = what;
}

void faulty_kill_tas(void)
{
    for (int at = 0; at < MAX_SESSIONS; at++)
        sessions[at].dead = 1;
}

static int place_of(void *session)
{
    int at = 0;
    while (at < MAX_SESSIONS - 1 && sessions[at].session != session)
        at++;
    return at;
}

static int names_registered_memory(const struct operation *operation)
{
    /* Those types, and no others, have their top bit set. */
    return operation && (operation->types & 0x8888);
}

uint32_t TEEC_InitializeContext(const char *name, void *context)
{
    return REAL(TEEC_InitializeContext)(name, context);
}

void TEEC_FinalizeContext(void *context)
{
    REAL(TEEC_FinalizeContext)(context);
}

uint32_t TEEC_OpenSession(void *context, void *session, const void *uuid, uint32_t login,
                          const void *data, struct operation *operation, uint32_t *origin)
{
    uint32_t code = REAL(TEEC_OpenSession)(context, session, uuid, login, data, operation, origin);
    if (code == 0) {
        int at = place_of(NULL);
        sessions[at].session = session;
        sessions[at].dead = 0;
    }
    return code;
}

void TEEC_CloseSession(void *session)
{
    sessions[place_of(session)].session = NULL;
    REAL(TEEC_CloseSession)(session);
}

uint32_t TEEC_InvokeCommand(void *session, uint32_t command, struct operation *operation,
                            uint32_t *origin)
{
    if (sessions[place_of(session)].dead) {
        *origin = ORIGIN_TEE;
        return TARGET_DEAD;
    }
    if (failing == REFERENCES && names_registered_memory(operation)) {
        *origin = ORIGIN_COMMS;
        return BAD_PARAMETERS;
    }
    return REAL(TEEC_InvokeCommand)(session, command, operation, origin);
}

uint32_t TEEC_RegisterSharedMemory(void *context, void *memory)
{
    if (failing == REGISTRATION)
        return OUT_OF_MEMORY;
    return REAL(TEEC_RegisterSharedMemory)(context, memory);
}

uint32_t TEEC_AllocateSharedMemory(void *context, void *memory)
{
    if (failing == REGISTRATION)
        return OUT_OF_MEMORY;
    return REAL(TEEC_AllocateSharedMemory)(context, memory);
}

void TEEC_ReleaseSharedMemory(void *memory)
{
    REAL(TEEC_ReleaseSharedMemory)(memory);
}
