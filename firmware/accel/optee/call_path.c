/* Shorter ways through what the core does many times in each call of a TA. */

#include <arm.h>
#include <kernel/misc.h>
#include <kernel/thread.h>
#include <kernel/thread_private.h>
#include <kernel/user_mode_ctx_struct.h>
#include <mm/core_memprot.h>
#include <mm/core_mmu.h>
#include <mm/vm.h>
#include <sys/queue.h>

#include "replace.h"

static inline short int current_thread(void)
{
	uint32_t cpsr = read_cpsr();
	short int id = 0;

	/* After one of Linux's interrupts, the thread may go on on another core */
	write_cpsr(cpsr | THREAD_EXCP_FOREIGN_INTR << CPSR_F_SHIFT);
	barrier();
	id = thread_core_local[__get_core_pos()].curr_thread;
	barrier();
	write_cpsr(cpsr);
	return id;
}

REPLACES(thread_get_id);
short int __wrap_thread_get_id(void)
{
	return current_thread();
}

REPLACES(thread_get_tsd);
struct thread_specific_data *__wrap_thread_get_tsd(void)
{
	return &threads[current_thread()].tsd;
}

/*
 * The core searches the regions anew for each page of a buffer. This allows
 * what lies in one region that has the rights, and leaves all else to the core.
 */
REPLACES(vm_check_access_rights);
TEE_Result __wrap_vm_check_access_rights(const struct user_mode_ctx *uctx,
					 uint32_t flags, uaddr_t start,
					 size_t len)
{
	const uint32_t rights = TEE_MEMORY_ACCESS_READ | TEE_MEMORY_ACCESS_WRITE;
	uint32_t needed = (flags & TEE_MEMORY_ACCESS_READ ? TEE_MATTR_UR : 0) |
			  (flags & TEE_MEMORY_ACCESS_WRITE ? TEE_MATTR_UW : 0);
	uint32_t barred = flags & TEE_MEMORY_ACCESS_ANY_OWNER ? 0 :
			  VM_FLAGS_NONPRIV;
	const struct vm_region *region = NULL;

	if (!(flags & ~(rights | TEE_MEMORY_ACCESS_ANY_OWNER))) {
		TAILQ_FOREACH(region, &uctx->vm_info.regions, link) {
			size_t offset = start - region->va;

			if (offset < region->size &&
			    len <= region->size - offset &&
			    (region->attr & needed) == needed &&
			    !(region->flags & barred))
				return TEE_SUCCESS;
		}
	}
	return __real_vm_check_access_rights(uctx, flags, start, len);
}

/* To find one of its page tables, the core searches its map four times */
REPLACES(phys_to_virt);
void *__wrap_phys_to_virt(paddr_t pa, enum teecore_memtypes type, size_t len)
{
	const struct tee_mmap_region *data = NULL;

	if (type == MEM_AREA_TEE_RAM_RW)
		data = core_mmu_find_mapping_exclusive(type, len);
	if (data && pa - data->pa <= data->size - len)
		return (void *)(data->va + (vaddr_t)(pa - data->pa));
	return __real_phys_to_virt(pa, type, len);
}
