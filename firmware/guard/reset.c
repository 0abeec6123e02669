/*
 * Keeps Linux from writing to the system reset controller (SRC). A core starts
 * in the secure world, at the address that the SRC holds.
 */

#include <imx-regs.h>
#include <initcall.h>
#include <io.h>
#include <kernel/boot.h>
#include <kernel/dt.h>
#include <libfdt.h>
#include <mm/core_memprot.h>
#include <mm/core_mmu.h>
#include <util.h>

/*
 * The Central Security Unit has 16 bits for each 64 KiB of peripherals. That
 * rule gives the numbers that OP-TEE uses for the RDC, the CSU and the TZASC.
 */
#define PERIPHERALS		0x30200000
#define SRC_NUMBER		((SRC_BASE - PERIPHERALS) / 0x10000)
#define SRC_LEVEL		(SRC_NUMBER / 2 * sizeof(uint32_t))
#define SRC_SHIFT		(SRC_NUMBER % 2 * 16)

#define LEVEL_MASK		0xffffU
#define ONLY_SECURE_WRITES	0x3fU
#define LOCKED			0x100U

/* The lock keeps OP-TEE's driver, which runs later, from opening it again */
static TEE_Result lock_src(void)
{
	vaddr_t csu = core_mmu_get_va(CSU_BASE, MEM_AREA_IO_SEC,
				      SRC_LEVEL + sizeof(uint32_t));

	io_clrsetbits32(csu + SRC_LEVEL, LEVEL_MASK << SRC_SHIFT,
			(ONLY_SECURE_WRITES | LOCKED) << SRC_SHIFT);
	return TEE_SUCCESS;
}
service_init(lock_src);

/* Drivers that need its resets then wait, instead of causing a bus error */
static TEE_Result hide_src(void)
{
	void *fdt = get_external_dt();
	int node = fdt ? fdt_node_offset_by_compatible(fdt, -1, "fsl,imx7d-src") : -1;

	if (node >= 0 && dt_disable_status(fdt, node))
		return TEE_ERROR_GENERIC;
	return TEE_SUCCESS;
}
driver_init(hide_src);
