#!/bin/sh
# A RUSTC_WRAPPER that adds libFuzzer's coverage to our own code and to the parsers under it.
# Arithmetic is left alone: tracing it would slow the fuzzers many times over and guide them nowhere.
case ${CARGO_PKG_NAME:-} in
teasel-* | postcard | der | pkcs1 | pkcs5 | pkcs8 | sec1 | spki)
    set -- "$@" -Cpasses=sancov-module \
        -Cllvm-args=-sanitizer-coverage-level=4 \
        -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
        -Cllvm-args=-sanitizer-coverage-pc-table \
        -Cllvm-args=-sanitizer-coverage-trace-compares
    ;;
esac
exec "$@"
