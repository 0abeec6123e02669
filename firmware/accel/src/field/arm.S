@ The functions of portable.rs. Each takes the addresses of its result and its two operands.
@ There is no branch, and no address depends on a value.

.macro field_function name
	.section .text.\name, "ax", %progbits
	.globl \name
	.hidden \name
	.type \name, %function
	.balign 8
	.arm
\name:
.endm

@ Adds the limbs r12 and lr, times r4-r7, to the limbs r2 and r3. The carries are r8-r11.
@ The two rows take turns, so that a product seldom waits for the one before it.
.macro field_two_rows
	umaal	r2, r8, r12, r4
	umaal	r8, r9, r12, r5
	umaal	r9, r10, r12, r6
	umaal	r3, r8, lr, r4
	umaal	r10, r11, r12, r7
	umaal	r8, r9, lr, r5
	umaal	r9, r10, lr, r6
	umaal	r10, r11, lr, r7
.endm

.macro field_clear_carries
	.irp carry, r8, r9, r10, r11
	mov	\carry, #0
	.endr
.endm

@ Leaves limbs 0 to 11 of the product in a frame of 16 limbs, and the other four in r8-r11.
.macro field_product
	push	{r0, r4-r11, lr}
	sub	sp, sp, #64
	mov	r0, r2
	ldm	r0!, {r4-r7}
	field_clear_carries
	.irp at, 0, 8, 16, 24
	ldm	r1!, {r12, lr}
	mov	r2, #0
	mov	r3, #0
	field_two_rows
	strd	r2, r3, [sp, #\at]
	.endr
	ldm	r0, {r4-r7}
	sub	r1, r1, #32
	strd	r8, r9, [sp, #32]
	strd	r10, r11, [sp, #40]
	field_clear_carries
	.irp at, 16, 24, 32, 40
	ldm	r1!, {r12, lr}
	ldrd	r2, r3, [sp, #\at]
	field_two_rows
	strd	r2, r3, [sp, #\at]
	.endr
.endm

@ Leaves a sum or difference in r0-r7 and the carry flag, and the result's address in r12.
.macro field_chain first, next
	push	{r4-r10, lr}
	mov	r12, r0
	mov	lr, r2
	ldm	r1, {r0-r7}
	ldm	lr!, {r8, r9}
	\first	r0, r0, r8
	\next	r1, r1, r9
	ldm	lr!, {r8-r10}
	\next	r2, r2, r8
	\next	r3, r3, r9
	\next	r4, r4, r10
	ldm	lr, {r8-r10}
	\next	r5, r5, r8
	\next	r6, r6, r9
	\next	r7, r7, r10
.endm

.macro field_end_chain
	stm	r12, {r0-r7}
	pop	{r4-r10, pc}
.endm

@ Adds p to r0-r7 if r8 is all ones, and nothing if it is zero.
.macro p256_add_prime
	adds	r0, r0, r8
	adcs	r1, r1, r8
	adcs	r2, r2, r8
	adcs	r3, r3, #0
	adcs	r4, r4, #0
	adcs	r5, r5, #0
	adcs	r6, r6, r8, lsr #31
	adc	r7, r7, r8
.endm

@ Reduces r0-r7 and the carry flag, which together are below 2p. It adds 2^256 - p, and takes that
@ back unless one of the two additions overflowed.
.macro p256_reduce_once
	sbc	r8, r8, r8
	adds	r0, r0, #1
	adcs	r1, r1, #0
	adcs	r2, r2, #0
	sbcs	r3, r3, #0
	sbcs	r4, r4, #0
	sbcs	r5, r5, #0
	sbcs	r6, r6, #1
	adcs	r7, r7, #0
	adc	r8, r8, #0
	p256_add_prime
.endm

field_function teasel_p256_add
	field_chain adds, adcs
	p256_reduce_once
	field_end_chain
	.size	teasel_p256_add, . - teasel_p256_add

field_function teasel_p256_subtract
	field_chain subs, sbcs
	sbc	r8, r8, r8
	p256_add_prime
	field_end_chain
	.size	teasel_p256_subtract, . - teasel_p256_subtract

@ Limb j of the product t plus q p is t[j] + q[j-3] + q[j-6] + (2^32 - 1) q[j-7] - q[j]. The three
@ terms carry in the flag, r11 and r10.
.macro p256_column limb, t, back3, back6, back7
	adcs	\limb, \t, \back3
	umaal	\limb, r11, \back6, r9
	umaal	\limb, r10, \back7, r8
.endm

@ Each q[j] is chosen to cancel its column, so it is the sum of the other terms. It stays in r0-r7
@ until limb j + 8 takes its place.
field_function teasel_p256_multiply
	field_product
	pop	{r0-r7}
	strd	r8, r9, [sp, #16]
	strd	r10, r11, [sp, #24]
	mvn	r8, #0
	mov	r9, #1
	adds	r3, r3, r0
	mov	r10, #0
	adcs	r4, r4, r1
	mov	r11, #0
	adcs	r5, r5, r2
	adcs	r6, r6, r3
	umaal	r6, r11, r0, r9
	pop	{r12, lr}
	p256_column r7, r7, r4, r1, r0
	p256_column r0, r12, r5, r2, r1
	p256_column r1, lr, r6, r3, r2
	pop	{r12, lr}
	p256_column r2, r12, r7, r4, r3
	p256_column r3, lr, #0, r5, r4
	pop	{r12, lr}
	p256_column r4, r12, #0, r6, r5
	p256_column r5, lr, #0, r7, r6
	pop	{r12, lr}
	adcs	r6, r12, r11
	umaal	r6, r10, r7, r8
	pop	{r12}
	adcs	r7, lr, r10
	p256_reduce_once
	stm	r12, {r0-r7}
	pop	{r4-r11, pc}
	.size	teasel_p256_multiply, . - teasel_p256_multiply

@ 2^256 is 38. If adding that for a carry overflows again, the sum is too small to do so once more.
field_function teasel_p25519_add
	field_chain adds, adcs
	sbc	r8, r8, r8
	mov	r9, #38
	bic	r8, r9, r8
	adds	r0, r0, r8
	.irp limb, r1, r2, r3, r4, r5, r6, r7
	adcs	\limb, \limb, #0
	.endr
	sbc	r8, r8, r8
	bic	r8, r9, r8
	add	r0, r0, r8
	field_end_chain
	.size	teasel_p25519_add, . - teasel_p25519_add

field_function teasel_p25519_subtract
	field_chain subs, sbcs
	sbc	r8, r8, r8
	and	r8, r8, #38
	subs	r0, r0, r8
	.irp limb, r1, r2, r3, r4, r5, r6, r7
	sbcs	\limb, \limb, #0
	.endr
	sbc	r8, r8, r8
	and	r8, r8, #38
	sub	r0, r0, r8
	field_end_chain
	.size	teasel_p25519_subtract, . - teasel_p25519_subtract

@ The upper four limbs are folded first. All of them from bit 255 up, times 19, is the lower four's
@ first carry, and that leaves room for their last.
field_function teasel_p25519_multiply
	field_product
	pop	{r0-r7}
	mov	r12, #38
	mov	lr, #0
	umaal	r4, lr, r8, r12
	umaal	r5, lr, r9, r12
	umaal	r6, lr, r10, r12
	umaal	r7, lr, r11, r12
	ldm	sp, {r8-r11}
	adds	r7, r7, r7
	adc	lr, lr, lr
	mul	lr, lr, r12
	lsr	r7, r7, #1
	add	sp, sp, #32
	lsr	lr, lr, #1
	umaal	r0, lr, r8, r12
	umaal	r1, lr, r9, r12
	umaal	r2, lr, r10, r12
	umaal	r3, lr, r11, r12
	pop	{r12}
	adds	r4, r4, lr
	adcs	r5, r5, #0
	adcs	r6, r6, #0
	adc	r7, r7, #0
	stm	r12, {r0-r7}
	pop	{r4-r11, pc}
	.size	teasel_p25519_multiply, . - teasel_p25519_multiply

.text
