/*
 * The AES S-box without its constant, on the planes in q0 (lowest bit) to q7.
 *
 * This is the circuit of Boyar and Peralta, "A new combinational logic
 * minimization technique with applications to cryptology", and the comments
 * give their names for the wires: x0 and s0 are the highest bits in and out.
 * The gates are ordered so that only nine values leave the registers, and few
 * gates wait for the one before. r4 to r12 each point to room for one value.
 */
.macro substitute
	veor	q15, q7, q2	@ y8
	veor	q14, q7, q1	@ y13
	veor	q13, q4, q2	@ y14
	veor	q12, q6, q5	@ t0
	veor	q11, q7, q4	@ y9
	veor	q10, q14, q13	@ y12
	veor	q9, q12, q0	@ y1
	veor	q8, q3, q10	@ t1
	veor	q5, q9, q1	@ y5
	veor	q3, q8, q2	@ y15
	veor	q2, q5, q15	@ y3
	veor	q8, q8, q6	@ y20
	vand	q6, q10, q3	@ t2
	veor	q1, q3, q0	@ y6
	veor	q4, q9, q4	@ y4
	vst1.64	{q10}, [r4:64]	@ put y12 aside
	vand	q10, q2, q1	@ t3
	vst1.64	{q1}, [r5:64]	@ put y6 aside
	vand	q1, q4, q0	@ t5
	veor	q10, q10, q6	@ t4
	vst1.64	{q4}, [r6:64]	@ put y4 aside
	veor	q4, q8, q11	@ y11
	vst1.64	{q2}, [r7:64]	@ put y3 aside
	veor	q2, q3, q12	@ y10
	vst1.64	{q3}, [r8:64]	@ put y15 aside
	vand	q3, q5, q9	@ t8
	vst1.64	{q5}, [r9:64]	@ put y5 aside
	vand	q5, q11, q4	@ t12
	veor	q6, q1, q6	@ t6
	veor	q1, q2, q4	@ y17
	veor	q12, q12, q4	@ y16
	vst1.64	{q11}, [r10:64]	@ put y9 aside
	vand	q11, q13, q1	@ t13
	vst1.64	{q13}, [r11:64]	@ put y14 aside
	vand	q13, q14, q12	@ t7
	vst1.64	{q1}, [r12:64]	@ put y17 aside
	vand	q1, q15, q2	@ t15
	veor	q11, q11, q5	@ t14
	veor	q5, q1, q5	@ t16
	veor	q3, q3, q13	@ t9
	veor	q1, q9, q7	@ y2
	veor	q10, q10, q11	@ t17
	veor	q11, q3, q11	@ t19
	veor	q3, q14, q12	@ y21
	veor	q10, q10, q8	@ t21
	veor	q8, q0, q4	@ y7
	veor	q3, q11, q3	@ t23
	veor	q11, q6, q5	@ t18
	vand	q6, q1, q8	@ t10
	veor	q7, q7, q12	@ y18
	veor	q13, q6, q13	@ t11
	veor	q6, q2, q15	@ y19
	veor	q13, q13, q5	@ t20
	veor	q11, q11, q6	@ t22
	veor	q13, q13, q7	@ t24
	vand	q7, q10, q3	@ t26
	veor	q6, q3, q13	@ t30
	veor	q10, q10, q11	@ t25
	veor	q5, q11, q7	@ t31
	veor	q7, q13, q7	@ t27
	vand	q5, q5, q6	@ t32
	vand	q6, q10, q7	@ t28
	veor	q5, q5, q13	@ t33
	veor	q11, q6, q11	@ t29
	veor	q6, q7, q5	@ t35
	veor	q3, q3, q5	@ t34
	vand	q13, q13, q6	@ t36
	veor	q6, q11, q5	@ t42
	veor	q7, q7, q13	@ t38
	vand	q8, q11, q8	@ z5
	vand	q7, q11, q7	@ t39
	vand	q4, q6, q4	@ z6
	veor	q10, q10, q7	@ t40
	veor	q13, q13, q3	@ t37
	vand	q7, q11, q1	@ z14
	veor	q1, q10, q13	@ t41
	veor	q11, q11, q10	@ t43
	vand	q9, q10, q9	@ z4
	vld1.64	{q3}, [r10:64]	@ y9
	vand	q3, q6, q3	@ z15
	vand	q2, q1, q2	@ z8
	vand	q14, q11, q14	@ z12
	veor	q6, q6, q1	@ t45
	vand	q15, q1, q15	@ z17
	vld1.64	{q1}, [r9:64]	@ y5
	vand	q10, q10, q1	@ z13
	vand	q12, q11, q12	@ z3
	veor	q11, q5, q13	@ t44
	vld1.64	{q1}, [r12:64]	@ y17
	vand	q1, q6, q1	@ z7
	vand	q0, q5, q0	@ z2
	veor	q4, q4, q1	@ t54
	veor	q1, q1, q2	@ t52
	vld1.64	{q2}, [r11:64]	@ y14
	vand	q6, q6, q2	@ z16
	veor	q2, q8, q10	@ t48
	vld1.64	{q10}, [r8:64]	@ y15
	vand	q10, q11, q10	@ z0
	veor	q15, q6, q15	@ t55
	veor	q6, q3, q6	@ t46
	veor	q3, q10, q12	@ t53
	veor	q12, q12, q4	@ t59
	veor	q4, q0, q14	@ t50
	vld1.64	{q10}, [r7:64]	@ y3
	vand	q10, q13, q10	@ z10
	veor	q8, q0, q8	@ t51
	vld1.64	{q0}, [r4:64]	@ y12
	vand	q0, q11, q0	@ z9
	veor	q11, q4, q3	@ t57
	vld1.64	{q4}, [r6:64]	@ y4
	vand	q5, q5, q4	@ z11
	vld1.64	{q4}, [r5:64]	@ y6
	vand	q13, q13, q4	@ z1
	veor	q4, q9, q6	@ t58
	veor	q0, q0, q10	@ t49
	veor	q6, q6, q11	@ t60
	veor	q1, q1, q4	@ t62
	veor	q4, q0, q4	@ t63
	veor	q11, q7, q11	@ t61
	veor	q0, q2, q6	@ s7
	veor	q6, q13, q4	@ t66
	veor	q7, q12, q4	@ s0
	veor	q4, q3, q6	@ s3
	veor	q3, q8, q6	@ s4
	veor	q13, q9, q12	@ t64
	veor	q12, q11, q1	@ t65
	veor	q11, q10, q5	@ t47
	veor	q6, q13, q4	@ s1
	veor	q13, q13, q12	@ t67
	veor	q14, q14, q2	@ t56
	veor	q2, q11, q12	@ s5
	veor	q5, q15, q13	@ s2
	veor	q1, q14, q1	@ s6
.endm
