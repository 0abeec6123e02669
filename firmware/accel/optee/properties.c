/*
 * Tells the TAs what this core does better than OP-TEE's own code. On a core
 * that does not say so, they make up for it or refuse.
 */

#include <assert.h>
#include <crypto/internal_aes-gcm.h>
#include <tee/tee_svc.h>
#include <user_ta_header.h>
#include <util.h>

/* This fails on a tree that lacks both long-gcm.patch and OP-TEE's own fix */
static_assert(sizeof(((struct internal_aes_gcm_state *)0)->payload_bytes) ==
	      sizeof(uint64_t));

static const uint32_t yes = 1;

#define GUARANTEE(what) { .name = "teasel." what, \
			  .prop_type = USER_TA_PROP_TYPE_U32, \
			  .data = &yes, .len = sizeof(yes) }

static const struct tee_props guarantees[] = {
	GUARANTEE("longGcm"),
	GUARANTEE("constantTimeRsa"),
	GUARANTEE("hedgedEcdsa"),
};

const struct tee_vendor_props vendor_props_tee = {
	.props = guarantees,
	.len = ARRAY_SIZE(guarantees),
};
