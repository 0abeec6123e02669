################################################################################
#
# teasel-optee-client
#
################################################################################

# Only source, from which the package teasel builds its tee-supplicant. The
# patch is for this release, whichever the package optee-client is.
TEASEL_OPTEE_CLIENT_VERSION = 4.5.0
TEASEL_OPTEE_CLIENT_SITE = $(call github,OP-TEE,optee_client,$(TEASEL_OPTEE_CLIENT_VERSION))
TEASEL_OPTEE_CLIENT_LICENSE = BSD-2-Clause
TEASEL_OPTEE_CLIENT_LICENSE_FILES = LICENSE

$(eval $(generic-package))
