/*
 * Checks the TrustZone address space controller (TZASC). OP-TEE programs it,
 * but notices neither that it is bypassed nor that secure RAM has an alias.
 */

#include <config.h>
#include <drivers/tzc380.h>
#include <imx-regs.h>
#include <initcall.h>
#include <io.h>
#include <mm/core_memprot.h>
#include <mm/core_mmu.h>
#include <platform_config.h>
#include <tee/cache.h>
#include <util.h>

#include "teasel_guard.h"

/* Only the boot ROM or an SPL can set it, while nothing uses the RAM */
#define GPR9			0x24
#define GPR9_TZASC_IN_USE	BIT32(0)

#define MIB			0x100000U
/* RAM smaller than its window repeats, at a multiple of the smallest size */
#define DDR_WINDOW		(2048 * MIB)
#define SMALLEST_DDR		(128 * MIB)

static bool regions_protect;
static volatile uint32_t marker;

static vaddr_t tzasc(void)
{
	return core_mmu_get_va(TZASC_BASE, MEM_AREA_IO_SEC, TZASC_SIZE);
}

static bool is_in_use(void)
{
	vaddr_t gpr = core_mmu_get_va(IOMUXC_GPR_BASE, MEM_AREA_IO_SEC,
				      GPR9 + sizeof(uint32_t));

	return io_read32(gpr + GPR9) & GPR9_TZASC_IN_USE;
}

static bool region_holds(unsigned int region, paddr_t pa)
{
	uint32_t config = io_read32(tzasc() + BUILD_CONFIG_OFF);
	uint32_t attr = io_read32(tzasc() + REGION_ATTRIBUTES_OFF(region));
	uint32_t base = io_read32(tzasc() + REGION_SETUP_LOW_OFF(region));
	uint32_t top_bit = config >> BUILD_CONFIG_AW_SHIFT & BUILD_CONFIG_AW_MASK;
	uint32_t size = (attr & TZC_REGION_SIZE_MASK) >> TZC_REGION_SIZE_SHIFT;

	/* It has 2^(size + 1) bytes, in eighths that can be left out */
	return attr & TZC_ATTR_REGION_EN_MASK &&
	       !(((pa ^ base) & GENMASK_64(top_bit, 0)) >> size >> 1) &&
	       !(attr & TZC_ATTR_SUBREGION_DIS((uint64_t)pa >> (size - 2) & 7));
}

/* The highest region that holds an address decides, and region 0 holds all */
static bool linux_may_access(paddr_t pa)
{
	unsigned int region = io_read32(tzasc() + BUILD_CONFIG_OFF) &
			      BUILD_CONFIG_NR_MASK;

	while (region && !region_holds(region, pa))
		region--;
	return io_read32(tzasc() + REGION_ATTRIBUTES_OFF(region)) &
	       TZC_ATTR_SP_NS_RW;
}

static bool shows(vaddr_t window, uint32_t value)
{
	marker = value;
	cache_operation(TEE_CACHECLEAN, (void *)&marker, sizeof(marker));
	return io_read32(window) == value;
}

/* Reads @pa as Linux would, to see whether it follows the marker */
static bool may_be_alias(paddr_t pa)
{
	void *window = core_mmu_add_mapping(MEM_AREA_IO_NSEC, pa, sizeof(marker));
	bool follows = false;

	if (!window)
		return true;
	follows = shows((vaddr_t)window, 0x55555555) &&
		  shows((vaddr_t)window, 0xaaaaaaaa);
	core_mmu_remove_mapping(MEM_AREA_IO_NSEC, window, sizeof(marker));
	return follows;
}

static bool is_exposed(void)
{
	paddr_t secret = virt_to_phys((void *)&marker);

	for (size_t at = 0; at < CFG_TZDRAM_SIZE; at += MIB)
		if (linux_may_access(CFG_TZDRAM_START + at))
			return true;
	for (paddr_t step = SMALLEST_DDR; step < DDR_WINDOW; step += SMALLEST_DDR)
		if (linux_may_access(secret ^ step) && may_be_alias(secret ^ step))
			return true;
	return false;
}

bool teasel_ram_is_protected(void)
{
	return regions_protect && is_in_use();
}

/* Some boot loaders open region 0, and with it every alias */
static TEE_Result close_region0(void)
{
	if (IS_ENABLED(CFG_TZC380))
		io_write32(tzasc() + REGION_ATTRIBUTES_OFF(0), TZC_ATTR_SP_S_RW);
	return TEE_SUCCESS;
}
service_init(close_region0);

/* OP-TEE's driver has programmed and locked the regions by now */
static TEE_Result check_regions(void)
{
	regions_protect = IS_ENABLED(CFG_TZC380) && is_in_use() && !is_exposed();
	return TEE_SUCCESS;
}
driver_init_late(check_regions);
