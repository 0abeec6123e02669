/*
 * AES-CBC encryption, which cannot run blocks side by side. It looks up the
 * one table of ../src/aes.rs, and gets the other three by rotation.
 *
 * r0-r3, r4-r7  the columns before and after a round, first byte lowest
 * r8-r11        one column's four lookups
 * r12           table			lr  next round key
 */

#include <asm.S>

/* The frame: the arguments, with the rounds turned into the last key's address */
#define OUT		0
#define IN		4
#define SCHEDULE	8
#define LAST_KEY	12
#define COUNT		56
#define IV		60

.macro split column
	uxtb	r8, \column
	ubfx	r9, \column, #8, #8
	ubfx	r10, \column, #16, #8
	lsr	r11, \column, #24
.endm

.macro look_up op
	.irp r, r8, r9, r10, r11
	\op	\r, [r12, \r, lsl #2]
	.endr
.endm

/* Adds each byte of \column to the one that ShiftRows sends it to */
.macro scatter column, op, row0, row1, row2, row3
	split	\column
	look_up	\op
	eor	\row0, \row0, r8
	eor	\row1, \row1, r9, ror #24
	eor	\row2, \row2, r10, ror #16
	eor	\row3, \row3, r11, ror #8
.endm

.macro round op, a, b, c, d, w, x, y, z
	ldm	lr!, {\w, \x, \y, \z}
	scatter	\a, \op, \w, \z, \y, \x
	scatter	\b, \op, \x, \w, \z, \y
	scatter	\c, \op, \y, \x, \w, \z
	scatter	\d, \op, \z, \y, \x, \w
.endm

/* Four words at any alignment */
.macro words op, pointer, a, b, c, d
	\op	\a, [\pointer]
	\op	\b, [\pointer, #4]
	\op	\c, [\pointer, #8]
	\op	\d, [\pointer, #12]
.endm

.macro add_block
	eor	r0, r0, r4
	eor	r1, r1, r5
	eor	r2, r2, r6
	eor	r3, r3, r7
.endm

FUNC teasel_aes_cbc_encrypt , :
	add	r3, r2, r3, lsl #4
	push	{r0-r12, lr}
UNWIND(	.save	{r0-r12, lr})
	ldr	r12, 5f
1:	add	r12, pc, r12
	ldr	r8, [sp, #IV]
	words	ldr, r8, r0, r1, r2, r3

2:	ldr	r8, [sp, #IN]
	ldr	lr, [sp, #SCHEDULE]
	words	ldr, r8, r4, r5, r6, r7
	add	r8, r8, #16
	str	r8, [sp, #IN]
	add_block
	ldm	lr!, {r4-r7}
	add_block
	b	4f

3:	round	ldr, r4, r5, r6, r7, r0, r1, r2, r3
4:	round	ldr, r0, r1, r2, r3, r4, r5, r6, r7
	ldr	r8, [sp, #LAST_KEY]
	cmp	lr, r8
	bne	3b

	/* The second byte of an entry is the plain S-box */
	add	r12, r12, #1
	round	ldrb, r4, r5, r6, r7, r0, r1, r2, r3
	sub	r12, r12, #1

	ldr	r8, [sp, #OUT]
	ldr	r9, [sp, #COUNT]
	words	str, r8, r0, r1, r2, r3
	add	r8, r8, #16
	subs	r9, r9, #1
	str	r8, [sp, #OUT]
	str	r9, [sp, #COUNT]
	bne	2b

	ldr	r8, [sp, #IV]
	words	str, r8, r0, r1, r2, r3
	add	sp, sp, #16
	pop	{r4-r12, pc}

5:	.word	teasel_aes_table - (1b + 8)
END_FUNC teasel_aes_cbc_encrypt
