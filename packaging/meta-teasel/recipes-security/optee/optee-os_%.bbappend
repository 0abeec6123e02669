require ${@bb.utils.contains('DISTRO_FEATURES', 'teasel', 'optee-os-teasel.inc', '', d)}
