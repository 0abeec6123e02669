cflags-y += -Wall -Wextra -Werror

srcs-$(CFG_TEASEL_SEED_FORTUNA) += fortuna.c

ifeq ($(CFG_TEASEL_GUARD),y)
srcs-y += state.c ram.c
srcs-$(CFG_TEASEL_LOCK_SRC) += reset.c
# For firmware/optee/open-device.patch.
global-incdirs-y += .
ldflags-external += --wrap=tee_fs_rpc_create_dfh

ifeq ($(CFG_CORE_ASLR),y)
srcs-y += aslr.c
ldflags-external += --wrap=get_aslr_seed
endif
endif
