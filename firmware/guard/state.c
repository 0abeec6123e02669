/* Tells TAs how far the device protects them, as the property teasel.device. */

#include <config.h>
#include <imx-regs.h>
#include <initcall.h>
#include <io.h>
#include <kernel/ts_manager.h>
#include <kernel/user_access.h>
#include <mm/core_memprot.h>
#include <mm/core_mmu.h>
#include <tee/tee_fs_rpc.h>
#include <tee/tee_svc.h>
#include <user_ta_header.h>
#include <util.h>

#include "teasel_guard.h"

/* tas/optee/src/device.rs reads these */
#define STATE_CLOSED		BIT32(0)
#define STATE_SECURE_RAM	BIT32(1)
#define STATE_ANCHORED		BIT32(2)
#define STATE_DEVELOPMENT	BIT32(3)
#define STATE_GUARDED		BIT32(4)
#define STATE_WORKERS		BIT32(8)

#define SNVS_HPSR		0x14
#define HPSR_FUSES(hpsr)	((hpsr) >> 12 & 0x7)
#define FUSES_CLOSED		3
#define HPSR_MONITOR(hpsr)	((hpsr) >> 8 & 0xf)
#define MONITOR_TRUSTED		13
#define MONITOR_SECURE		15

#define IS_GUARDED	(IS_ENABLED(CFG_TEASEL_PRODUCTION) && \
			 !IS_ENABLED(CFG_TEASEL_ALLOW_OPEN_DEVICE))
/* A core that writes the RPMB key gives it to any Linux that asks */
#define IS_DEVELOPMENT	(!IS_GUARDED || IS_ENABLED(CFG_RPMB_WRITE_KEY))
/* Once the record in RPMB has been cleared, any older store is taken */
#define IS_ANCHORED	(IS_ENABLED(CFG_REE_FS_INTEGRITY_RPMB) && \
			 !IS_ENABLED(CFG_REE_FS_ALLOW_RESET) && \
			 !IS_ENABLED(CFG_RPMB_RESET_FAT) && \
			 !IS_ENABLED(CFG_RPMB_TESTKEY))

/*
 * A TA that waits for another keeps its page tables. Each of Teasel's holds
 * up to four, and the one that they wait for may need 32 for a client's
 * buffers, or with LPAE all that there are. Before 4.3 the number of tables
 * cannot be chosen.
 */
#if CFG_OPTEE_REVISION_MAJOR * 100 + CFG_OPTEE_REVISION_MINOR >= 403 && \
	!defined(CFG_WITH_LPAE) && \
	CFG_PGT_CACHE_ENTRIES >= 32 + 4 * CFG_NUM_THREADS
#define ALLOWS_WORKERS	IS_ENABLED(CFG_CONCURRENT_SINGLE_INSTANCE_TA)
#else
#define ALLOWS_WORKERS	false
#endif

static bool is_closed;

/*
 * Only in these states does the CAAM get the device's own key. That is read
 * once, at boot, and Linux could upset the monitor later.
 */
static TEE_Result read_snvs(void)
{
	vaddr_t snvs = core_mmu_get_va(SNVS_BASE, MEM_AREA_IO_SEC, SNVS_SIZE);
	uint32_t hpsr = io_read32(snvs + SNVS_HPSR);

	is_closed = HPSR_FUSES(hpsr) == FUSES_CLOSED &&
		    (HPSR_MONITOR(hpsr) == MONITOR_TRUSTED ||
		     HPSR_MONITOR(hpsr) == MONITOR_SECURE);
	return TEE_SUCCESS;
}
early_init_late(read_snvs);

static TEE_Result get_state(struct ts_session *session __unused, void *buf,
			    size_t *len)
{
	uint32_t state = (is_closed ? STATE_CLOSED : 0) |
			 (teasel_ram_is_protected() ? STATE_SECURE_RAM : 0) |
			 (IS_ANCHORED ? STATE_ANCHORED : 0) |
			 (IS_DEVELOPMENT ? STATE_DEVELOPMENT : 0) |
			 (IS_GUARDED ? STATE_GUARDED : 0) |
			 (ALLOWS_WORKERS ? STATE_WORKERS : 0);
	size_t room = *len;

	*len = sizeof(state);
	if (room < sizeof(state))
		return TEE_ERROR_SHORT_BUFFER;
	return copy_to_user(buf, &state, sizeof(state));
}

static const struct tee_props properties[] = {
	{
		.name = "teasel.device",
		.prop_type = USER_TA_PROP_TYPE_U32,
		.get_prop_func = get_state,
	},
};

/* Among each TA's own: the implementation's set belongs to firmware/accel */
const struct tee_vendor_props vendor_props_ta = {
	.props = properties,
	.len = ARRAY_SIZE(properties),
};

bool teasel_awaits_closing(void)
{
	return IS_GUARDED && !is_closed;
}

extern typeof(tee_fs_rpc_create_dfh) __real_tee_fs_rpc_create_dfh,
				     __wrap_tee_fs_rpc_create_dfh;

/*
 * Even a read begins a store, by creating its index. Closing the device
 * changes the key, and an index that cannot be read keeps every TA from loading.
 */
TEE_Result __wrap_tee_fs_rpc_create_dfh(uint32_t id,
					const struct tee_fs_dirfile_fileh *file,
					int *fd)
{
	if (!file && teasel_awaits_closing())
		return TEE_ERROR_STORAGE_NOT_AVAILABLE;
	return __real_tee_fs_rpc_create_dfh(id, file, fd);
}
