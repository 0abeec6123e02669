/*
 * AES on one block at a time, for the key schedule and for chains. Each table
 * has sixteen entries and lies in a register, so that no address and no branch
 * depends on key or data.
 *
 * The method is Hamburg's, "Accelerating AES with vector permute instructions".
 * In the tower form, a byte with the nibbles i and k stands for it + k. Nibbles
 * are polynomials in z, where z^4 = z + 1, and t^2 = at + a. As bytes of AES's
 * own field, z = 5c, t = 09 and a = e0. With j = i + k,
 *
 *	p = j + 1/(1/i + a/k)	q = i + 1/(1/j + a/k)
 *	1/(it + k) = 82/p + cd/q
 *
 * 1/0 is given as 80, which lies outside every table and so looks up 0.
 * Byte 4r + c of the state belongs to row r and column c.
 */

#include <asm.S>

	.fpu	neon

#define SBOX_CONSTANT	0x63
#define ROUNDS_OFFSET	(15 * 16)

/* q0 is the state, q1 to q5 are scratch, and these stay loaded */
	nibble		.req q6
	shift_rows	.req q7
	one_over	.req q8
	a_over		.req q9
	single_p	.req q10
	single_q	.req q11
	double_p	.req q12
	double_q	.req q13

.macro name_halves quad, left, right
	\quad\()l	.req d\left
	\quad\()r	.req d\right
.endm

	name_halves q0, 0, 1
	name_halves q1, 2, 3
	name_halves q2, 4, 5
	name_halves q3, 6, 7
	name_halves q4, 8, 9
	name_halves q5, 10, 11
	name_halves shift_rows, 14, 15

.macro look_up to, table, index
	vtbl.8	\to\()l, {\table}, \index\()l
	vtbl.8	\to\()r, {\table}, \index\()r
.endm

.macro load first, last, label
	adr	r12, \label
	vld1.8	{\first-\last}, [r12:64]
.endm

/* Turns q0 into tower form. The tables are in q14 and q15 */
.macro to_tower
	vshr.u8	q1, q0, #4
	vand	q0, q0, nibble
	look_up	q1, q15, q1
	look_up	q0, q14, q0
	veor	q0, q0, q1
.endm

/* From q0, makes p in q3 and q in q4 */
.macro invert
	vshr.u8	q1, q0, #4
	vand	q0, q0, nibble
	look_up	q3, one_over, q1
	veor	q4, q0, q1
	look_up	q2, a_over, q0
	look_up	q5, one_over, q4
	veor	q3, q3, q2
	veor	q5, q5, q2
	look_up	q3, one_over, q3
	look_up	q5, one_over, q5
	veor	q3, q3, q4
	veor	q4, q5, q1
.endm

/* From p and q, the S-box in q0 as plain bytes, without its constant */
.macro to_plain
	load	q14, q15, .Lplain
	look_up	q0, q14, q3
	look_up	q4, q15, q4
	veor	q0, q0, q4
.endm

/* From p and q, makes 2a + 3b + c + d in q1, with the key at \key added */
.macro mix_columns key
	look_up	q0, single_p, q3
	look_up	q1, single_q, q4
	look_up	q2, double_p, q3
	veor	q0, q0, q1		@ a
	look_up	q4, double_q, q4
	vld1.8	{q5}, [\key]!
	vext.8	q1, q0, q0, #4		@ b
	veor	q2, q2, q4
	vext.8	q3, q0, q0, #12		@ d
	veor	q2, q2, q1		@ 2a + b
	veor	q3, q3, q5
	vext.8	q1, q2, q2, #4		@ 2b + c
	veor	q3, q3, q2
	veor	q1, q1, q3
.endm

/* The functions share one section, from which they all reach the tables */
FUNC teasel_aes_sub_word , : , .text.teasel_aes_serial
	vdup.32	q0, r0
	vmov.i8	nibble, #0x0f
	load	q14, q15, .Ltower
	load	one_over, a_over, .Linverses
	to_tower
	invert
	to_plain
	vmov.i8	d2, #SBOX_CONSTANT
	veor	d0, d0, d2
	vmov.32	r0, d0[0]
	bx	lr
END_FUNC teasel_aes_sub_word

/* The outer keys stay plain bytes. The S-box's constant goes into the keys */
FUNC teasel_aes_tower_key , : , .text.teasel_aes_serial
	sub	r2, r2, #1
	str	r2, [r0, #ROUNDS_OFFSET]
	vmov.i8	nibble, #0x0f
	vmov.i8	q5, #SBOX_CONSTANT
	load	q14, q15, .Ltower
	load	q2, q3, .Lorders
	vld1.8	{q0}, [r1]!
	vst1.8	{q0}, [r0]!
1:	vld1.8	{q0}, [r1]!
	veor	q0, q0, q5
	to_tower
	look_up	q1, q0, q3
	vst1.8	{q1}, [r0]!
	subs	r2, r2, #1
	bne	1b
	vld1.8	{q0}, [r1]
	veor	q0, q0, q5
	vst1.8	{q0}, [r0]
	bx	lr
END_FUNC teasel_aes_tower_key

	.balign	16
.Ltower:	/* The tower form of a byte's low nibble, and of its high one */
	.byte	0x00, 0x01, 0x9f, 0x9e, 0x1b, 0x1a, 0x84, 0x85
	.byte	0x11, 0x10, 0x8e, 0x8f, 0x0a, 0x0b, 0x95, 0x94
	.byte	0x00, 0x4d, 0xef, 0xa2, 0x45, 0x08, 0xaa, 0xe7
	.byte	0xae, 0xe3, 0x41, 0x0c, 0xeb, 0xa6, 0x04, 0x49
.Linverses:	/* 1/n and a/n */
	.byte	0x80, 0x01, 0x09, 0x0e, 0x0d, 0x0b, 0x07, 0x06
	.byte	0x0f, 0x02, 0x0c, 0x05, 0x0a, 0x04, 0x03, 0x08
	.byte	0x80, 0x04, 0x02, 0x0d, 0x01, 0x0a, 0x0f, 0x0b
	.byte	0x09, 0x08, 0x05, 0x07, 0x0e, 0x03, 0x0c, 0x06
.Lplain:	/* The S-box's linear map of 82/p, and of cd/q */
	.byte	0x00, 0xb1, 0xc0, 0xc8, 0xf1, 0x48, 0x08, 0xb9
	.byte	0x79, 0x88, 0x40, 0x80, 0xf9, 0x31, 0x39, 0x71
	.byte	0x00, 0xd3, 0xdd, 0x47, 0xa0, 0xe9, 0x9a, 0x49
	.byte	0x94, 0x34, 0x73, 0xae, 0x3a, 0x7d, 0xe7, 0x0e
.Lsingle:	/* The tower form of those */
	.byte	0x00, 0x0d, 0xeb, 0xfa, 0x48, 0x54, 0x11, 0x1c
	.byte	0xf7, 0xbf, 0x45, 0xae, 0x59, 0xa3, 0xb2, 0xe6
	.byte	0x00, 0x38, 0xad, 0xc0, 0x41, 0x14, 0x6d, 0x55
	.byte	0xf8, 0xb9, 0x79, 0xd4, 0x2c, 0xec, 0x81, 0x95
.Ldouble:	/* And of twice those */
	.byte	0x00, 0xf7, 0x6c, 0x21, 0x59, 0xe3, 0x4d, 0xba
	.byte	0xd6, 0x8f, 0xae, 0xc2, 0x14, 0x35, 0x78, 0x9b
	.byte	0x00, 0x07, 0x40, 0x3b, 0x87, 0xfb, 0x7b, 0x7c
	.byte	0x3c, 0xbb, 0x80, 0xc0, 0xfc, 0xc7, 0xbc, 0x47
.Lorders:	/* Blocks are stored by column: to shifted rows, and to rows or back */
	.byte	0, 4, 8, 12, 5, 9, 13, 1, 10, 14, 2, 6, 15, 3, 7, 11
	.byte	0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
.Lshift_rows:
	.byte	0, 1, 2, 3, 5, 6, 7, 4, 10, 11, 8, 9, 15, 12, 13, 14

FUNC teasel_aes_chain , : , .text.teasel_aes_serial
	push	{r4-r6, lr}
UNWIND(	.save	{r4-r6, lr})
	ldr	r4, [sp, #16]		@ the IV
	vmov.i8	nibble, #0x0f
	adr	r12, .Lshift_rows
	vld1.8	{shift_rows}, [r12:64]
	load	one_over, a_over, .Linverses
	load	single_p, single_q, .Lsingle
	load	double_p, double_q, .Ldouble
	vld1.8	{q0}, [r4]

1:	mov	r5, r0
	ldr	r6, [r0, #ROUNDS_OFFSET]
	vld1.8	{q1}, [r2]!
	vld1.8	{q2}, [r5]!
	load	q14, q15, .Ltower
	veor	q1, q1, q2
	load	q2, q3, .Lorders
	veor	q1, q1, q0
	look_up	q0, q1, q2
	to_tower
	b	3f

2:	mix_columns r5
	look_up	q0, q1, shift_rows
3:	invert
	subs	r6, r6, #1
	bpl	2b

	to_plain
	load	q2, q3, .Lorders
	vld1.8	{q5}, [r5]
	look_up	q1, q0, q3
	veor	q0, q1, q5
	subs	r3, r3, #1
	vst1.8	{q0}, [r1]!
	bne	1b

	vst1.8	{q0}, [r4]
	pop	{r4-r6, pc}
END_FUNC teasel_aes_chain
