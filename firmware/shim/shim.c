/*
 * Stands in for the hardware that QEMU lacks, below the drivers of the
 * production core. It protects nothing, and no image may hold it.
 */

#include <caam_hal_ctrl.h>
#include <caam_hal_rng.h>
#include <caam_jr.h>
#include <drivers/tzc380.h>
#include <imx-regs.h>
#include <kernel/boot.h>
#include <kernel/dt.h>
#include <libfdt.h>
#include <mm/core_memprot.h>
#include <mm/core_mmu.h>
#include <utee_defines.h>

#define REPLACES(name)	extern typeof(name) __real_##name, __wrap_##name

/* A CAAM whose jobs write nothing: its device key and its noise are zeroes */

REPLACES(caam_jr_init);
enum caam_status __wrap_caam_jr_init(struct caam_jrcfg *config __unused)
{
	return CAAM_NO_ERROR;
}

REPLACES(caam_jr_enqueue);
enum caam_status __wrap_caam_jr_enqueue(struct caam_jobctx *job __unused,
					uint32_t *id __unused)
{
	return CAAM_NO_ERROR;
}

REPLACES(caam_jr_complete);
enum caam_status __wrap_caam_jr_complete(void)
{
	return CAAM_NO_ERROR;
}

REPLACES(caam_hal_rng_instantiated);
enum caam_status __wrap_caam_hal_rng_instantiated(vaddr_t base __unused)
{
	return CAAM_NO_ERROR;
}

REPLACES(caam_hal_ctrl_hash_limit);
uint8_t __wrap_caam_hal_ctrl_hash_limit(vaddr_t base __unused)
{
	return TEE_MAIN_ALGO_SHA256;
}

/* Registers in RAM, with the values that a closed device starts with */

static uint32_t snvs[0x80 / 4] = { [0x14 / 4] = 0x3d00 };
static uint32_t gpr[0x40 / 4] = { [0x24 / 4] = 1 };
/* It has 16 regions and 32 address bits. A careless boot loader opened region 0 */
static uint32_t tzasc[0x200 / 4] = {
	[BUILD_CONFIG_OFF / 4] = 0x1f0f,
	[REGION_ATTRIBUTES_OFF(0) / 4] = TZC_ATTR_SP_ALL,
};
static bool ram_repeats;

/* `cargo xtask image` refuses a core that holds the name of this property */
static bool is_device(const char *state)
{
	void *fdt = get_external_dt();
	int node = fdt ? fdt_path_offset(fdt, "/secure-chosen") : -1;

	return node >= 0 &&
	       fdt_stringlist_search(fdt, node, "teasel,shim-device", state) >= 0;
}

/* The CAAM's driver asks SNVS first, while the device tree is still mapped */
static void read_device_tree(void)
{
	static bool done;

	if (done)
		return;
	done = true;
	if (is_device("open"))
		snvs[0x14 / 4] = 0x1b00;
	if (is_device("bypassed-tzasc"))
		gpr[0x24 / 4] = 0;
	ram_repeats = is_device("aliased-ram");
}

REPLACES(core_mmu_get_va);
vaddr_t __wrap_core_mmu_get_va(paddr_t pa, enum teecore_memtypes type, size_t len)
{
	switch (pa) {
	case SNVS_BASE:
		read_device_tree();
		return (vaddr_t)snvs;
	case IOMUXC_GPR_BASE:
		return (vaddr_t)gpr;
	case TZASC_BASE:
		return (vaddr_t)tzasc;
	default:
		return __real_core_mmu_get_va(pa, type, len);
	}
}

/* To the core's eyes, half of the RAM that the device tree promises is missing */
REPLACES(core_mmu_add_mapping);
void *__wrap_core_mmu_add_mapping(enum teecore_memtypes type, paddr_t pa, size_t len)
{
	if (ram_repeats && pa >= CFG_DRAM_BASE)
		pa |= CFG_DDR_SIZE / 2;
	return __real_core_mmu_add_mapping(type, pa, len);
}
