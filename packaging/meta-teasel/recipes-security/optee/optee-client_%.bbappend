require ${@bb.utils.contains('DISTRO_FEATURES', 'teasel', 'optee-client-teasel.inc', '', d)}
