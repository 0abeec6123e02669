#!/bin/sh
# Cargo runs rustc through this for `cargo xtask install`. Usage: rustc.sh RUSTC ARGUMENT...
#
# Nothing that is built for the device may depend on where its source lies. Cargo hashes the path
# of a package outside the workspace into `-C metadata`, and so into every symbol, and panic
# messages name source files. A device's build has each package once, so its name will do for both.
set -eu
case " $* " in
*" --target "*" -C metadata="* | *" -C metadata="*" --target "*) ;;
*) exec "$@" ;;
esac

package=$CARGO_PKG_NAME-$CARGO_PKG_VERSION
for argument; do
    shift
    case $argument in
    metadata=*) argument=metadata=$package ;;
    esac
    set -- "$@" "$argument"
done
# Cargo's own setting of the linker would apply to build scripts too, if the device is of the
# workstation's kind. The last mapping that fits a path is the one that counts.
exec "$@" -C "linker=$TEASEL_LINKER" ${TEASEL_CFG:+--cfg "$TEASEL_CFG"} \
    --remap-path-prefix "$(pwd -P)=teasel" --remap-path-prefix "$CARGO_MANIFEST_DIR=$package" \
    ${OUT_DIR:+--remap-path-prefix "$OUT_DIR=$package/out"}
