/* What the Rust library needs from the core. */

#include <kernel/panic.h>

#include "arithmetic.h"

void __noreturn teasel_abort(void)
{
	panic("teasel-accel");
}
