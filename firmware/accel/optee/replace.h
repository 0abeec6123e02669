#ifndef TEASEL_REPLACE_H
#define TEASEL_REPLACE_H

/*
 * Declares our __wrap_ version of a function that sub.mk lists, and __real_,
 * which is the core's.
 */
#define REPLACES(name)	extern typeof(name) __real_##name, __wrap_##name

#endif /* TEASEL_REPLACE_H */
