srcs-y += shim.c
incdirs-y += ../caam/include
cflags-y += -Wall -Wextra -Werror

ldflags-external += $(addprefix --wrap=,caam_jr_init caam_jr_enqueue caam_jr_complete \
			caam_hal_rng_instantiated caam_hal_ctrl_hash_limit \
			core_mmu_get_va core_mmu_add_mapping)
