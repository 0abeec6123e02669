# Stands for Buildroot: it sets the variables that Teasel's package reads, and runs its steps.
# The caller gives BR2_EXTERNAL_TEASEL_PATH, the directories, and the choices of a configuration.
SHELL = /bin/bash
qstrip = $(strip $(subst ",,$(1)))
UPPERCASE = $(shell echo $(1) | tr a-z.- A-Z__)
INSTALL = install
HOST_DIR = /usr
HOSTCC_NOCCACHE = cc
RUSTC_HOST_NAME = $(shell uname -m)-unknown-linux-gnu
RUSTC_TARGET_NAME = armv7-unknown-linux-gnueabihf
TARGET_CONFIGURE_OPTS = CC="$(CC)" LDFLAGS="$(LDFLAGS)" OBJCOPY=arm-linux-gnueabihf-objcopy
PKG_COMMON_CARGO_ENV = CARGO_HOME=$(CARGO_HOME)
BR2_PACKAGE_TEASEL = y

include $(BR2_EXTERNAL_TEASEL_PATH)/external.mk

%/.teasel:
	$(TEASEL_CONFIGURE_CMDS)
	$(TEASEL_BUILD_CMDS)
	$(TEASEL_INSTALL_TARGET_CMDS)
	$(TEASEL_INSTALL_INIT_SYSV)

%/.optee-os:
	$(foreach hook,$(OPTEE_OS_PRE_BUILD_HOOKS),$($(hook)))

%/.optee-client:
	$(foreach hook,$(OPTEE_CLIENT_POST_INSTALL_TARGET_HOOKS),$($(hook)))
