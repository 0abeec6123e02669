/*
 * The SHA-256 compression function of FIPS 180-4.
 *
 * The integer unit runs the rounds while NEON computes the message schedule
 * sixteen rounds ahead. NEON instructions are spread between the others,
 * because an in-order core would stall on each one's result.
 *
 * r4-r11  working variables		q0-q3	the last sixteen words
 * r0, r1  two rounds' word + constant	q8-q11	scratch
 * r2, r3  a ^ b of this and the last round
 * r12     scratch			lr	next constants
 */

#include <asm.S>

	.fpu	neon

/* The frame starts with sixteen sums of a word and its constant */
#define STATE	64
#define INPUT	68
#define COUNT	72
#define PASSES	76
#define FRAME	80

/* One round. \sum is free as scratch once added. \n0 to \n7 are for NEON */
.macro round a, b, c, d, e, f, g, h, sum, ab, bc, n0, n1, n2, n3, n4, n5, n6, n7
	eor	r12, \e, \e, ror #5
	add	\h, \h, \sum
	\n0
	eor	\sum, \f, \g
	eor	r12, r12, \e, ror #19
	\n1
	and	\sum, \sum, \e
	eor	\ab, \a, \b
	\n2
	add	\h, \h, r12, ror #6		@ Sigma1(e)
	eor	\sum, \sum, \g
	\n3
	eor	r12, \a, \a, ror #11
	add	\h, \h, \sum			@ Ch(e, f, g)
	\n4
	and	\bc, \bc, \ab
	eor	r12, r12, \a, ror #20
	\n5
	add	\d, \d, \h
	eor	\bc, \bc, \b
	\n6
	add	\h, \h, r12, ror #2		@ Sigma0(a)
	\n7
	add	\h, \h, \bc			@ Maj(a, b, c)
.endm

.macro four_rounds slot, a, b, c, d, e, f, g, h
	ldrd	r0, r1, [sp, #\slot]
	round	\a, \b, \c, \d, \e, \f, \g, \h, r0, r2, r3
	round	\h, \a, \b, \c, \d, \e, \f, \g, r1, r3, r2
	ldrd	r0, r1, [sp, #\slot + 8]
	round	\g, \h, \a, \b, \c, \d, \e, \f, r0, r2, r3
	round	\f, \g, \h, \a, \b, \c, \d, \e, r1, r3, r2
.endm

/* A round that adds sigma1 of the two words in \from to those in \to */
.macro round_with_sigma1 to, from, registers:vararg
	round	\registers, \
		"vshr.u32 d16, \from, #17", "vshr.u32 d17, \from, #19", \
		"vshr.u32 d18, \from, #10", "vsli.32 d16, \from, #15", \
		"vsli.32 d17, \from, #13", "veor d18, d18, d16", \
		"veor d18, d18, d17", "vadd.i32 \to, \to, d18"
.endm

/*
 * Four rounds, which also replace the oldest four words, \w0 with its halves
 * \low and \high, by the next four. \last is the high half of \w3.
 */
.macro four_rounds_and_words slot, w0, w1, w2, w3, low, high, last, \
			     a, b, c, d, e, f, g, h
	ldrd	r0, r1, [sp, #\slot]
	round	\a, \b, \c, \d, \e, \f, \g, \h, r0, r2, r3, \
		"vext.8 q8, \w0, \w1, #4", "vext.8 q11, \w2, \w3, #4", \
		"vshr.u32 q9, q8, #7", "vshr.u32 q10, q8, #18", \
		"vadd.i32 \w0, \w0, q11", "vsli.32 q9, q8, #25", \
		"vsli.32 q10, q8, #14", "vshr.u32 q8, q8, #3"
	round	\h, \a, \b, \c, \d, \e, \f, \g, r1, r3, r2, \
		"veor q9, q9, q10", "vld1.32 {q11}, [lr]!", \
		"veor q9, q9, q8", , "vadd.i32 \w0, \w0, q9"
	ldrd	r0, r1, [sp, #\slot + 8]
	round_with_sigma1 \low, \last, \g, \h, \a, \b, \c, \d, \e, \f, r0, r2, r3
	round_with_sigma1 \high, \low, \f, \g, \h, \a, \b, \c, \d, \e, r1, r3, r2
	add	r12, sp, #\slot
	vadd.i32 q11, q11, \w0
	vst1.32	{q11}, [r12]
.endm

/* void teasel_sha256_blocks(uint32_t state[8], const void *in, size_t count) */
FUNC teasel_sha256_blocks , :
	push	{r4-r12, lr}
UNWIND(	.save	{r4-r12, lr})
	sub	sp, sp, #FRAME
UNWIND(	.pad	#FRAME)
	add	r12, sp, #STATE
	stm	r12, {r0-r2}
	ldm	r0, {r4-r11}
	b	.Lblock

	.balign	16
.Lconstants:
	.word	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5
	.word	0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5
	.word	0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3
	.word	0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174
	.word	0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc
	.word	0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da
	.word	0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7
	.word	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967
	.word	0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13
	.word	0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85
	.word	0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3
	.word	0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070
	.word	0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5
	.word	0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3
	.word	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208
	.word	0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2

.Lblock:
	ldr	r1, [sp, #INPUT]
	adr	lr, .Lconstants
	vld1.8	{q0-q1}, [r1]!
	vld1.8	{q2-q3}, [r1]!
	vld1.32	{q8-q9}, [lr]!
	vld1.32	{q10-q11}, [lr]!
	pld	[r1, #64]
	str	r1, [sp, #INPUT]
	vrev32.8 q0, q0
	vrev32.8 q1, q1
	vrev32.8 q2, q2
	vrev32.8 q3, q3
	vadd.i32 q8, q8, q0
	vadd.i32 q9, q9, q1
	vadd.i32 q10, q10, q2
	vadd.i32 q11, q11, q3
	vstm	sp, {q8-q11}
	eor	r3, r5, r6
	mov	r0, #3

.Lpass:
	str	r0, [sp, #PASSES]
	four_rounds_and_words 0, q0, q1, q2, q3, d0, d1, d7, \
		r4, r5, r6, r7, r8, r9, r10, r11
	four_rounds_and_words 16, q1, q2, q3, q0, d2, d3, d1, \
		r8, r9, r10, r11, r4, r5, r6, r7
	four_rounds_and_words 32, q2, q3, q0, q1, d4, d5, d3, \
		r4, r5, r6, r7, r8, r9, r10, r11
	four_rounds_and_words 48, q3, q0, q1, q2, d6, d7, d5, \
		r8, r9, r10, r11, r4, r5, r6, r7
	ldr	r0, [sp, #PASSES]
	subs	r0, r0, #1
	bne	.Lpass

	four_rounds 0, r4, r5, r6, r7, r8, r9, r10, r11
	four_rounds 16, r8, r9, r10, r11, r4, r5, r6, r7
	four_rounds 32, r4, r5, r6, r7, r8, r9, r10, r11
	four_rounds 48, r8, r9, r10, r11, r4, r5, r6, r7

	ldr	r12, [sp, #STATE]
	ldm	r12, {r0-r3}
	add	r4, r4, r0
	add	r5, r5, r1
	add	r6, r6, r2
	add	r7, r7, r3
	stm	r12!, {r4-r7}
	ldm	r12, {r0-r3}
	add	r8, r8, r0
	add	r9, r9, r1
	add	r10, r10, r2
	add	r11, r11, r3
	stm	r12, {r8-r11}

	ldr	r0, [sp, #COUNT]
	subs	r0, r0, #1
	str	r0, [sp, #COUNT]
	bne	.Lblock

	add	sp, sp, #FRAME
	pop	{r4-r12, pc}
END_FUNC teasel_sha256_blocks
