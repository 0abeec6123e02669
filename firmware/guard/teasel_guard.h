#ifndef TEASEL_GUARD_H
#define TEASEL_GUARD_H

#include <stdbool.h>

/* Whether this is production firmware on a device that is still open */
bool teasel_awaits_closing(void);

/* Whether the bus keeps Linux out of secure RAM, at every address it has */
bool teasel_ram_is_protected(void);

#endif /* TEASEL_GUARD_H */
