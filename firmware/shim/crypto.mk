CFG_TEASEL_SHIM := y
core-platform-subdirs += core/drivers/crypto/teasel-shim
