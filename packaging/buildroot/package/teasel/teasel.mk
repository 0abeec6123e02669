################################################################################
#
# teasel
#
################################################################################

# The package builds the checkout that holds it. See docs/building.md.
TEASEL_SITE = $(BR2_EXTERNAL_TEASEL_PATH)/../..
TEASEL_SITE_METHOD = local
TEASEL_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude target
TEASEL_LICENSE = Apache-2.0, licenses of crates not listed
TEASEL_LICENSE_FILES = LICENSE
TEASEL_DEPENDENCIES = \
	host-openssl \
	host-python-cryptography \
	host-rustc \
	optee-client \
	optee-os \
	teasel-optee-client

TEASEL_TA_KEY = $(call qstrip,$(BR2_PACKAGE_TEASEL_TA_KEY))
TEASEL_OPTS = \
	--target $(RUSTC_TARGET_NAME) \
	--sysroot $(STAGING_DIR) \
	--dev-kit $(OPTEE_OS_SDK) \
	--ta-key $(or $(TEASEL_TA_KEY),$(OPTEE_OS_SDK)/keys/default_ta.pem) \
	--optee-client $(TEASEL_OPTEE_CLIENT_DIR) \
	--libdir /usr/lib \
	--ta-dir /lib/optee_armtz \
	--udev-dir /lib/udev/rules.d \
	--without engine,manual \
	$(if $(BR2_INIT_SYSTEMD),,--without systemd) \
	$(if $(BR2_PACKAGE_HAS_UDEV),,--without udev) \
	$(if $(BR2_PACKAGE_TEASEL_PRODUCTION),--production) \
	$(if $(BR2_PACKAGE_TEASEL_TA_ARITHMETIC),--ta-arithmetic) \
	$(call qstrip,$(BR2_PACKAGE_TEASEL_OPTIONS))

ifeq ($(BR2_PACKAGE_LIBOPENSSL),y)
TEASEL_DEPENDENCIES += libopenssl
else
TEASEL_OPTS += --without provider
endif

# The supplicant looks in /data/tee by itself, and then refuses a store in RAM.
TEASEL_STORE = $(filter-out /data/tee,$(call qstrip,$(BR2_PACKAGE_OPTEE_CLIENT_TEE_FS_PATH)))
TEASEL_OPTS += $(addprefix --store=,$(TEASEL_STORE))

# Not PKG_CARGO_ENV, which would build xtask for the device too.
TEASEL_ENV = \
	$(TARGET_CONFIGURE_OPTS) \
	$(PKG_COMMON_CARGO_ENV) \
	CARGO_TARGET_$(call UPPERCASE,$(RUSTC_HOST_NAME))_LINKER=$(HOSTCC_NOCCACHE) \
	PYTHON3=$(HOST_DIR)/bin/python3

# A local package has no download step. The crates stay in the download
# directory, so only the first build needs the network.
define TEASEL_CONFIGURE_CMDS
	cd $(@D) && $(TEASEL_ENV) cargo fetch --locked
	cd $(@D)/tas && $(TEASEL_ENV) cargo fetch --locked
endef

define TEASEL_BUILD_CMDS
	rm -rf $(@D)/target/root
	cd $(@D) && $(TEASEL_ENV) cargo run --frozen --package xtask -- \
		install $(TEASEL_OPTS) --destdir $(@D)/target/root
endef

# With a merged /usr, /lib is a link that must stay one.
define TEASEL_INSTALL_TARGET_CMDS
	rm -f $(TARGET_DIR)/etc/teasel/development-image
	rsync -rlp --keep-dirlinks $(@D)/target/root/ $(TARGET_DIR)/
endef

define TEASEL_INSTALL_INIT_SYSV
	$(INSTALL) -D -m 0755 $(@D)/packaging/tee-supplicant.init \
		$(TARGET_DIR)/etc/init.d/S30tee-supplicant
endef

define TEASEL_USERS
	- - tee -1 * - - - Users of the TEE
endef

ifeq ($(BR2_PACKAGE_TEASEL),y)
define TEASEL_APPLY_FIXES
	$(TEASEL_SITE)/firmware/optee/apply.sh $(@D)
endef
# Before the build, because a tree that overrides the source is never patched.
OPTEE_OS_PRE_BUILD_HOOKS += TEASEL_APPLY_FIXES
OPTEE_OS_MAKE_OPTS += CFG_SYSTEM_PTA=y

# With per-package directories, either package's copy could end up in the root.
define TEASEL_REMOVE_USUAL_SUPPLICANT
	rm -f $(TARGET_DIR)/usr/sbin/tee-supplicant $(TARGET_DIR)/etc/init.d/S30tee-supplicant
endef
OPTEE_CLIENT_POST_INSTALL_TARGET_HOOKS += TEASEL_REMOVE_USUAL_SUPPLICANT
# Its unit and udev rule would name accounts that Buildroot does not make.
OPTEE_CLIENT_CONF_OPTS += \
	-DCFG_TEE_GROUP=tee \
	-DCFG_TEEPRIV_GROUP=root \
	-DCFG_TEE_SUPPL_USER=root \
	-DCFG_TEE_SUPPL_GROUP=root
endif

$(eval $(generic-package))
