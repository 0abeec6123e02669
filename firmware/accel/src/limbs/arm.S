@ The products of portable.rs. Branches and addresses depend on lengths alone.
@ Lengths count blocks of four limbs, and lie between 1 and 32.

.macro limbs_function name
	.globl \name
	.hidden \name
	.type \name, %function
\name:
.endm

.macro limbs_clear_carries
	.irp carry, r8, r9, r10, r11
	mov	\carry, #0
	.endr
.endm

@ Clears r3 blocks at r0, and the carries.
.macro limbs_clear_product
	limbs_clear_carries
	add	r12, r0, r3, lsl #4
1:	stmdb	r12!, {r8-r11}
	cmp	r12, r0
	bne	1b
.endm

.section .text.teasel_limbs, "ax", %progbits
.balign 8
.arm

@ Adds r2 blocks at r1, times the block r4-r7, to those at r0. The carries are r8-r11, in and out.
@ It moves r0 and r1 on, and overwrites r2, r3, r12 and lr. No register is left to count with, so it
@ jumps into unrolled code, where a block takes 88 bytes.
limbs_function teasel_limbs_add_row
	push	{lr}
	rsb	r2, r2, #32
	mov	r3, #88
	mul	r2, r2, r3
	add	pc, pc, r2
	nop
	@ Two limbs take turns, so that a product seldom waits for the one before it.
	.rept 64
	ldm	r1!, {r12, lr}
	ldrd	r2, r3, [r0]
	umaal	r2, r8, r12, r4
	umaal	r8, r9, r12, r5
	umaal	r9, r10, r12, r6
	umaal	r3, r8, lr, r4
	umaal	r10, r11, r12, r7
	umaal	r8, r9, lr, r5
	umaal	r9, r10, lr, r6
	umaal	r10, r11, lr, r7
	strd	r2, r3, [r0], #8
	.endr
	pop	{pc}
	.size	teasel_limbs_add_row, . - teasel_limbs_add_row

@ (product, a, b, blocks). The frame holds those, as they move on, and the end of b.
limbs_function teasel_limbs_multiply
	add	r12, r2, r3, lsl #4
	push	{r4-r12, lr}
	push	{r0-r3}
	limbs_clear_product
2:	ldm	r2!, {r4-r7}
	add	r12, r0, #16
	str	r12, [sp]
	str	r2, [sp, #8]
	mov	r2, r3
	bl	teasel_limbs_add_row
	ldr	r12, [sp, #48]
	stm	r0, {r8-r11}
	ldm	sp, {r0-r3}
	limbs_clear_carries
	cmp	r2, r12
	bne	2b
	add	sp, sp, #16
	pop	{r4-r12, pc}
	.size	teasel_limbs_multiply, . - teasel_limbs_multiply

@ (product, a, blocks). It sums the products of distinct limbs, doubles that and adds the squares.
limbs_function teasel_limbs_square
	push	{r0-r2, r4-r11, lr}
	mov	r3, r2
	limbs_clear_product
2:	ldm	r1!, {r4-r7}
	ldmib	r0, {r3, r12, lr}
	umaal	r3, r8, r4, r5
	umaal	r12, r8, r4, r6
	umaal	lr, r8, r4, r7
	umaal	lr, r9, r5, r6
	umaal	r8, r9, r5, r7
	umaal	r9, r10, r6, r7
	stmib	r0, {r3, r12, lr}
	add	r0, r0, #16
	sub	r2, r2, #1
	push	{r0-r3}
	bl	teasel_limbs_add_row
	stm	r0, {r8-r11}
	pop	{r0-r3}
	limbs_clear_carries
	add	r0, r0, #16
	cmp	r2, #0
	bne	2b

	pop	{r0-r2}
	add	r2, r1, r2, lsl #4
	cmn	r0, #0
3:	ldm	r1!, {r12, lr}
	ldm	r0, {r4-r7}
	.irp limb, r4, r5, r6, r7
	adcs	\limb, \limb, \limb
	.endr
	umaal	r4, r8, r12, r12
	umaal	r5, r8, r9, r9
	umaal	r6, r8, lr, lr
	umaal	r7, r8, r9, r9
	teq	r1, r2
	stm	r0!, {r4-r7}
	bne	3b
	pop	{r4-r11, pc}
	.size	teasel_limbs_square, . - teasel_limbs_square

@ Finds the limb q whose multiple of n's first block (r1-r3, lr) cancels s0, with the inverse in r7.
@ s4 is zero before and s0 after, so the five registers rotate.
.macro limbs_cancel q, s0, s1, s2, s3, s4
	mul	\q, \s0, r7
	umaal	\s0, \s4, \q, r1
	umaal	\s1, \s4, \q, r2
	umaal	\s2, \s4, \q, r3
	umaal	\s3, \s4, \q, lr
.endm

@ (product, n, blocks, inverse), returning the overflow. The frame holds the overflow, the rows left,
@ the row's place, n, its blocks but the first, and the inverse.
limbs_function teasel_limbs_reduce
	push	{r4-r11, lr}
	mov	r4, #0
	mov	r5, r2
	sub	r2, r2, #1
	push	{r0-r3}
	push	{r4, r5}
2:	ldr	r7, [sp, #20]
	ldm	r0!, {r9-r12}
	ldm	r1, {r1-r3, lr}
	mov	r8, #0
	limbs_cancel r4, r9, r10, r11, r12, r8
	limbs_cancel r5, r10, r11, r12, r8, r9
	limbs_cancel r6, r11, r12, r8, r9, r10
	limbs_cancel r7, r12, r8, r9, r10, r11
	ldr	r1, [sp, #12]
	ldr	r2, [sp, #16]
	str	r0, [sp, #8]
	add	r1, r1, #16
	bl	teasel_limbs_add_row
	ldrd	r2, r3, [sp]
	ldm	r0, {r4-r7}
	cmp	r2, #1
	adcs	r4, r4, r8
	adcs	r5, r5, r9
	adcs	r6, r6, r10
	adcs	r7, r7, r11
	mov	r2, #0
	stm	r0, {r4-r7}
	adc	r2, r2, #0
	ldrd	r0, r1, [sp, #8]
	subs	r3, r3, #1
	strd	r2, r3, [sp]
	bne	2b
	mov	r0, r2
	add	sp, sp, #24
	pop	{r4-r11, pc}
	.size	teasel_limbs_reduce, . - teasel_limbs_reduce

.text
