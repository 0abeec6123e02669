/* The seed of the core's address layout. */

#include <arm.h>
#include <initcall.h>
#include <kernel/boot.h>
#include <kernel/dt.h>
#include <libfdt.h>
#include <platform_config.h>

#define NOISE_LEN	0x10000

/* The argument went away in OP-TEE 4.1, and passing it does no harm */
unsigned long __real_get_aslr_seed(void *fdt);
unsigned long __wrap_get_aslr_seed(void *fdt);

static uint64_t stir(uint64_t state, uint32_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15ULL;
	return state ^ state >> 32;
}

/*
 * This runs before the MMU and the CAAM do, and few boot loaders give a seed.
 * So it adds what differs between boots: how long this one has taken, and the
 * content of secure RAM that nothing has written yet.
 */
unsigned long __wrap_get_aslr_seed(void *fdt)
{
	paddr_t end = CFG_TZDRAM_START + CFG_TZDRAM_SIZE;
	uint64_t state = stir(0, __real_get_aslr_seed(fdt));

	for (paddr_t pa = end - NOISE_LEN; pa < end; pa += sizeof(uint32_t))
		state = stir(state, *(volatile uint32_t *)pa);
	return stir(state, barrier_read_counter_timer());
}

/* Linux gets the same device tree */
static TEE_Result erase_seed(void)
{
	void *fdt = get_external_dt();
	int node = fdt ? fdt_path_offset(fdt, "/secure-chosen") : -1;

	if (node >= 0)
		fdt_nop_property(fdt, node, "kaslr-seed");
	return TEE_SUCCESS;
}
driver_init(erase_seed);
