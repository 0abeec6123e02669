#!/bin/sh
# Builds tee-supplicant from optee-client's source, and tee-standby, with the features of Debian's
# build. RPMB_EMU is not defined, so RPMB requests go to the eMMC.
# Usage: build.sh SOURCE OUT COMPILER [FLAG...]
set -eu
here=$(dirname "$0") source=$1 out=$2
shift 2

patch --directory "$source" --strip 1 --batch --fuzz 0 --input "$here/optee-client.patch"
cd "$source/tee-supplicant/src"
set -- "$@" -Os -s -Wall -Wextra -Werror -fstack-protector-strong -D_FORTIFY_SOURCE=2 \
    -Wl,-z,relro,-z,now -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
    -I "$here" -I . -I ../../libteec/include -I ../../libteec/src

"$@" -o "$out/tee-standby" "$here"/standby.c "$here"/driver.c
# With no path built in, store.c looks in the usual places.
"$@" -o "$out/tee-supplicant" -DTEE_FS_PARENT_PATH='""' -DTEEC_LOAD_PATH='"/lib"' \
    -DTEE_SUPP_PLUGINS -DTEE_PLUGIN_LOAD_PATH='"/usr/lib/tee-supplicant/plugins/"' \
    -DCFG_GP_SOCKETS=1 -DCFG_TA_GPROF_SUPPORT -DCFG_FTRACE_SUPPORT \
    -DDEBUGLEVEL_1 -DBINARY_PREFIX='"TEES"' \
    handle.c plugin.c prof.c rpmb.c sd_notify.c tee_socket.c tee_supplicant.c teec_ta_load.c \
    ../../libteec/src/teec_trace.c \
    "$here"/driver.c "$here"/files.c "$here"/marks.c "$here"/ram.c "$here"/report.c \
    "$here"/reserve.c "$here"/service.c "$here"/store.c -pthread -ldl
