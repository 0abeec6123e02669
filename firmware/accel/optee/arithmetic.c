/* What the Rust library needs from the core. */

#include <kernel/panic.h>
#include <string_ext.h>

#include "arithmetic.h"

void __noinline teasel_wipe_stack(void)
{
	uint32_t used[CFG_TEASEL_STACK / sizeof(uint32_t)];

	memzero_explicit(used, sizeof(used));
}

void __noreturn teasel_abort(void)
{
	panic("teasel-accel");
}
