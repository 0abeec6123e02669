/*
 * The SHA-512 compression function of FIPS 180-4, in NEON's 64-bit registers.
 *
 * d0-d15   the last sixteen words	d24-d31  scratch
 * d16-d23  working variables		r3       next constant
 */

#include <asm.S>

	.fpu	neon

/* Three rotations of \x to the right, into \u, \v and \w */
.macro rotations x, u, i, v, j, w, k
	vshr.u64 \u, \x, #\i
	vshr.u64 \v, \x, #\j
	vshr.u64 \w, \x, #\k
	vsli.64	\u, \x, #64 - \i
	vsli.64	\v, \x, #64 - \j
	vsli.64	\w, \x, #64 - \k
.endm

.macro round word, a, b, c, d, e, f, g, h
	vld1.64	{d24}, [r3:64]!
	vmov	d28, \e
	rotations \e, d25, 14, d26, 18, d27, 41
	vadd.i64 d24, d24, \word
	vbsl	d28, \f, \g			@ Ch(e, f, g)
	veor	d25, d25, d26
	vadd.i64 \h, \h, d24
	veor	d24, \a, \b
	veor	d25, d25, d27			@ Sigma1(e)
	vadd.i64 \h, \h, d28
	rotations \a, d29, 28, d30, 34, d31, 39
	vbsl	d24, \c, \b			@ Maj(a, b, c)
	vadd.i64 \h, \h, d25
	veor	d29, d29, d30
	vadd.i64 \d, \d, \h
	veor	d29, d29, d31			@ Sigma0(a)
	vadd.i64 \h, \h, d24
	vadd.i64 \h, \h, d29
.endm

.macro eight_rounds w0, w1, w2, w3, w4, w5, w6, w7
	round	\w0, d16, d17, d18, d19, d20, d21, d22, d23
	round	\w1, d23, d16, d17, d18, d19, d20, d21, d22
	round	\w2, d22, d23, d16, d17, d18, d19, d20, d21
	round	\w3, d21, d22, d23, d16, d17, d18, d19, d20
	round	\w4, d20, d21, d22, d23, d16, d17, d18, d19
	round	\w5, d19, d20, d21, d22, d23, d16, d17, d18
	round	\w6, d18, d19, d20, d21, d22, d23, d16, d17
	round	\w7, d17, d18, d19, d20, d21, d22, d23, d16
.endm

/* Adds to \to two rotations of \x and a shift, combined by exclusive or */
.macro add_sigma to, x, i, j, shift
	vshr.u64 q13, \x, #\i
	vshr.u64 q14, \x, #\j
	vshr.u64 q15, \x, #\shift
	vsli.64	q13, \x, #64 - \i
	vsli.64	q14, \x, #64 - \j
	veor	q15, q15, q13
	veor	q15, q15, q14
	vadd.i64 \to, \to, q15
.endm

/* Replaces the oldest pair of words, given the pairs 1, 4, 5 and 7 after it */
.macro next_words w0, w1, w4, w5, w7
	vext.8	q13, \w4, \w5, #8
	vext.8	q12, \w0, \w1, #8
	vadd.i64 \w0, \w0, q13
	add_sigma \w0, q12, 1, 8, 7
	add_sigma \w0, \w7, 19, 61, 6
.endm

FUNC teasel_sha512_blocks , :
	vldm	r0, {d16-d23}
	b	.Lblock

	.balign	8
.Lconstants:
	.quad	0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f
	.quad	0xe9b5dba58189dbbc, 0x3956c25bf348b538, 0x59f111f1b605d019
	.quad	0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242
	.quad	0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2
	.quad	0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235
	.quad	0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3
	.quad	0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65, 0x2de92c6f592b0275
	.quad	0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5
	.quad	0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f
	.quad	0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725
	.quad	0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc
	.quad	0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df
	.quad	0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6
	.quad	0x92722c851482353b, 0xa2bfe8a14cf10364, 0xa81a664bbc423001
	.quad	0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218
	.quad	0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8
	.quad	0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99
	.quad	0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb
	.quad	0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc
	.quad	0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec
	.quad	0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915
	.quad	0xc67178f2e372532b, 0xca273eceea26619c, 0xd186b8c721c0c207
	.quad	0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba
	.quad	0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b
	.quad	0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc
	.quad	0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a
	.quad	0x5fcb6fab3ad6faec, 0x6c44198c4a475817

.Lblock:
	adr	r3, .Lconstants
	mov	r12, #5
	vld1.8	{q0-q1}, [r1]!
	vld1.8	{q2-q3}, [r1]!
	vld1.8	{q4-q5}, [r1]!
	vld1.8	{q6-q7}, [r1]!
	.irp w, q0, q1, q2, q3, q4, q5, q6, q7
	vrev64.8 \w, \w
	.endr
	b	.Lrounds

.Lwords:
	next_words q0, q1, q4, q5, q7
	next_words q1, q2, q5, q6, q0
	next_words q2, q3, q6, q7, q1
	next_words q3, q4, q7, q0, q2
	next_words q4, q5, q0, q1, q3
	next_words q5, q6, q1, q2, q4
	next_words q6, q7, q2, q3, q5
	next_words q7, q0, q3, q4, q6
.Lrounds:
	eight_rounds d0, d1, d2, d3, d4, d5, d6, d7
	eight_rounds d8, d9, d10, d11, d12, d13, d14, d15
	subs	r12, r12, #1
	bne	.Lwords

	vldm	r0, {d24-d31}
	vadd.i64 q8, q8, q12
	vadd.i64 q9, q9, q13
	vadd.i64 q10, q10, q14
	vadd.i64 q11, q11, q15
	vstm	r0, {d16-d23}
	subs	r2, r2, #1
	bne	.Lblock
	bx	lr
END_FUNC teasel_sha512_blocks
