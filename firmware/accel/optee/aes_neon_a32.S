/*
 * AES on eight blocks at once, bitsliced, so that no address and no branch
 * depends on key or data.
 *
 * The state is eight planes, one for each bit of a byte. Byte 4r + c of a
 * plane belongs to row r and column c, and has one bit for each block. The
 * planes move between two banks of registers, lo and hi. Each macro takes the
 * bank that holds the state, then the other, which it overwrites.
 */

#include <asm.S>

#include "aes_sbox.inc"

	.fpu	neon

/* The S-box's constant passes through the linear layers into the keys */
#define SBOX_CONSTANT	0x63
#define SLICED_KEY_LEN	128
#define ROUNDS_OFFSET	(15 * SLICED_KEY_LEN)

.macro name_plane name, quad, left, right
	\name		.req q\quad
	\name\()l	.req d\left
	\name\()r	.req d\right
.endm

	name_plane lo0, 0, 0, 1
	name_plane lo1, 1, 2, 3
	name_plane lo2, 2, 4, 5
	name_plane lo3, 3, 6, 7
	name_plane lo4, 4, 8, 9
	name_plane lo5, 5, 10, 11
	name_plane lo6, 6, 12, 13
	name_plane lo7, 7, 14, 15
	name_plane hi0, 8, 16, 17
	name_plane hi1, 9, 18, 19
	name_plane hi2, 10, 20, 21
	name_plane hi3, 11, 22, 23
	name_plane hi4, 12, 24, 25
	name_plane hi5, 13, 26, 27
	name_plane hi6, 14, 28, 29
	name_plane hi7, 15, 30, 31

/* Loads or stores a bank, and moves \pointer past it */
.macro transfer op, s, pointer
	\op\().64 {\s\()0-\s\()1}, [\pointer:64]!
	\op\().64 {\s\()2-\s\()3}, [\pointer:64]!
	\op\().64 {\s\()4-\s\()5}, [\pointer:64]!
	\op\().64 {\s\()6-\s\()7}, [\pointer:64]!
.endm

/* \out = \a ^ \b, of planes or of their halves */
.macro xor out, i, a, j, b, k
	veor	\out\i, \a\j, \b\k
.endm

/* Swaps the high bits of each group in plane \a with the low ones in \b */
.macro swap_bits s, t, distance, a, b
	vshr.u8	\t\()1, \s\a, #\distance
	vshl.i8	\t\()2, \s\b, #\distance
	vbit	\s\b, \t\()1, \t\()0
	vbif	\s\a, \t\()2, \t\()0
.endm

.macro swap_stage s, t, distance, low_bits, a, b, c, d, e, f, g, h
	vmov.i8	\t\()0, #\low_bits
	swap_bits \s, \t, \distance, \a, \b
	swap_bits \s, \t, \distance, \c, \d
	swap_bits \s, \t, \distance, \e, \f
	swap_bits \s, \t, \distance, \g, \h
.endm

/* Turns eight blocks into eight planes, or back, in place */
.macro transpose_bits s, t
	swap_stage \s, \t, 1, 0x55, 0, 1, 2, 3, 4, 5, 6, 7
	swap_stage \s, \t, 2, 0x33, 0, 2, 1, 3, 4, 6, 5, 7
	swap_stage \s, \t, 4, 0x0f, 0, 4, 1, 5, 2, 6, 3, 7
.endm

.macro permute_plane s, t, i
	vtbl.8	\t\i\()l, {\s\i}, \t\()7l
	vtbl.8	\t\i\()r, {\s\i}, \t\()7r
.endm

/* Moves the state to \t, with the bytes of each plane in a new order */
.macro permute s, t, order
	vld1.64	{\t\()7}, [\order:64]
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	permute_plane \s, \t, \i
	.endr
.endm

.macro shift_plane s, t, i
	vtbl.8	\t\i\()l, {\s\i\()l}, \t\()7l
	vtbl.8	\t\i\()r, {\s\i\()r}, \t\()7r
.endm

/* The same for the order at r12, in which no byte leaves its half */
.macro shift_rows s, t
	vld1.64	{\t\()7}, [r12:64]
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	shift_plane \s, \t, \i
	.endr
.endm

/* Adds the round key at r0, in place */
.macro add_key s, t
	transfer vld1, \t, r0
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	xor	\s, \i, \s, \i, \t, \i
	.endr
.endm

.macro next_row s, t, i
	vext.8	\t\i, \s\i, \s\i, #4
.endm

/* Adds the rows two down, which are in the other half */
.macro add_opposite s, t, i
	xor	\t, \i\()l, \t, \i\()l, \s, \i\()r
	xor	\t, \i\()r, \t, \i\()r, \s, \i\()l
.endm

/* Into \t: 2a + 3b + c + d = b + (c + d) + 2(a + b), from each row down */
.macro mix_columns s, t
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	next_row \s, \t, \i
	.endr
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	xor	\s, \i, \s, \i, \t, \i
	.endr
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	add_opposite \s, \t, \i
	.endr
	xor	\t, 1, \t, 1, \s, 0
	xor	\t, 2, \t, 2, \s, 1
	xor	\t, 3, \t, 3, \s, 2
	xor	\t, 4, \t, 4, \s, 3
	xor	\t, 5, \t, 5, \s, 4
	xor	\t, 6, \t, 6, \s, 5
	xor	\t, 7, \t, 7, \s, 6
	.irp i, 0, 1, 3, 4		@ x^8 = x^4 + x^3 + x + 1
	xor	\t, \i, \t, \i, \s, 7
	.endr
.endm

.macro fold_halves s, t, i
	xor	\t, \i\()l, \s, \i\()l, \s, \i\()r
.endm

.macro add_to_halves s, i, t, j
	xor	\s, \i\()l, \s, \i\()l, \t, \j\()l
	xor	\s, \i\()r, \s, \i\()r, \t, \j\()l
.endm

/* a += 4(a + c), in place. After this, mix_columns acts as its own inverse */
.macro premix s, t
	.irp i, 6, 7, 0, 1, 2, 3, 4, 5
	fold_halves \s, \t, \i
	.endr
	xor	\t, 0l, \t, 0l, \t, 7l
	xor	\t, 1l, \t, 1l, \t, 6l
	xor	\t, 3l, \t, 3l, \t, 7l
	xor	\t, 7l, \t, 7l, \t, 6l
	add_to_halves \s, 0, \t, 6
	add_to_halves \s, 2, \t, 0
	xor	\t, 2l, \t, 2l, \t, 7l
	add_to_halves \s, 1, \t, 7
	add_to_halves \s, 3, \t, 1
	add_to_halves \s, 4, \t, 2
	add_to_halves \s, 5, \t, 3
	add_to_halves \s, 6, \t, 4
	add_to_halves \s, 7, \t, 5
.endm

/* Blocks are stored by column, planes by row. This order converts both ways */
.macro transposed_order
	.balign	8
	.byte	0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
.endm

/*
 * Loads the batch into \s. Leaves the number of rounds in r3, the transposed
 * order at r2, and the order that shifts the rows at r12.
 */
.macro enter s, row_order:vararg
	transfer vld1, \s, r2
	ldr	r3, [r0, #ROUNDS_OFFSET]
	adr	r12, 1f
	sub	r2, r12, #16
	b	2f
	transposed_order
1:	.byte	\row_order
2:
.endm

.macro leave s, t
	transpose_bits \s, \t
	permute	\s, \t, r2
	transfer vst1, \t, r1
	bx	lr
.endm

FUNC teasel_aes_encrypt_batch , :
	enter	lo, 0, 1, 2, 3, 5, 6, 7, 4, 2, 3, 0, 1, 7, 4, 5, 6
	transpose_bits lo, hi
	permute	lo, hi, r2
	b	4f
3:	mix_columns lo, hi
4:	add_key	hi, lo
	shift_rows hi, lo
	substitute
	subs	r3, r3, #1
	bne	3b
	add_key	lo, hi
	leave	lo, hi
END_FUNC teasel_aes_encrypt_batch

FUNC teasel_aes_decrypt_batch , :
	enter	hi, 0, 1, 2, 3, 7, 4, 5, 6, 2, 3, 0, 1, 5, 6, 7, 4
	transpose_bits hi, lo
	permute	hi, lo, r2
	add	r0, r0, r3, lsl #7
	add_key	lo, hi
	b	4f
3:	premix	hi, lo
	mix_columns hi, lo
4:	shift_rows lo, hi
	unsubstitute r1
	sub	r0, r0, #2 * SLICED_KEY_LEN
	add_key	hi, lo
	subs	r3, r3, #1
	bne	3b
	leave	hi, lo
END_FUNC teasel_aes_decrypt_batch

FUNC teasel_aes_slice_key , :
	str	r2, [r0, #ROUNDS_OFFSET]
	adr	r3, 3f
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	vmov.i8	hi\i, #1 << \i
	.endr
	mov	r12, #0
1:	vld1.8	{lo0}, [r1]!
	vld1.64	{lo7}, [r3:64]
	vdup.8	lo1, r12
	vtbl.8	lo7l, {lo0}, lo7l
	vtbl.8	lo7r, {lo0}, lo7r
	veor	lo7, lo7, lo1
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	vtst.8	lo\i, lo7, hi\i
	.endr
	transfer vst1, lo, r0
	mov	r12, #SBOX_CONSTANT
	subs	r2, r2, #1
	bpl	1b
	bx	lr
	.balign	8
3:	transposed_order
END_FUNC teasel_aes_slice_key

FUNC teasel_clear_registers , :
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	vmov.i8	q\n, #0
.endr
	bx	lr
END_FUNC teasel_clear_registers

FUNC teasel_copy_blocks , :
1:	vld1.8	{q0}, [r1]!
	subs	r2, r2, #1
	vst1.8	{q0}, [r0]!
	bne	1b
	bx	lr
END_FUNC teasel_copy_blocks

FUNC teasel_xor_blocks , :
	cmp	r3, #0
	bxeq	lr
1:	vld1.8	{q0}, [r1]!
	vld1.8	{q1}, [r2]!
	subs	r3, r3, #1
	veor	q0, q0, q1
	vst1.8	{q0}, [r0]!
	bne	1b
	bx	lr
END_FUNC teasel_xor_blocks
