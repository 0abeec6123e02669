# shellcheck shell=bash disable=SC2034
# What differs between the emulated board and a workstation with the software backend.

if [[ -d $SUITE/host ]]; then
    PLACE=host
elif [[ -e /usr/sbin/board-init ]]; then
    PLACE=board
else
    # The cases stop services and move TAs about.
    echo "this suite runs only through 'cargo xtask suite'" >&2
    exit 2
fi
RELEASES=(engine provider provider35)

set_up_place() {
    unset OPENSSL_CONF "${!TEASEL_@}"
    export SUITE PLACE FIXTURES=$SUITE/fixtures TEASEL_LIBRARY=$SUITE/witness.so
    if [[ $PLACE == host ]]; then
        local host=$SUITE/host
        export WITNESS_LIBRARY=$host/libteasel_soft_tee.so TEASEL_SOFT_STORE=$SCRATCH/store
        export CONFIGS=$host OPENSSL_ENGINES=$host/engines OPENSSL_MODULES=$host/modules
        export OPENSSL_1_1=$host/engine/bin/openssl OPENSSL_3=$host/provider/bin/openssl
        export FIPS_MODULE=$host/fips.so
        openssl35=$host/openssl35
        export LD_LIBRARY_PATH=$host/engine/lib:$host/provider/lib
        base_path=$host:$SUITE/bin:$PATH
    else
        local libraries=(/usr/lib/*-linux-*)
        local clients=("${libraries[0]}"/libteec.so.?)
        export WITNESS_LIBRARY=${clients[0]##*/} CONFIGS=/etc/teasel
        export ENGINE_MODULE=${libraries[0]}/engines-1.1/teasel.so
        export PROVIDER_MODULE=${libraries[0]}/ossl-modules/teasel.so
        export OPENSSL_1_1=/usr/bin/openssl OPENSSL_3=/usr/bin/openssl3
        openssl35=/usr/bin/openssl35
        base_path=$SUITE/bin:$PATH
    fi
}

# Makes `openssl`, `evp` and the applications on PATH those of one release of OpenSSL.
choose_release() {
    local bin=$SCRATCH/$1 openssl=$OPENSSL_3
    export RELEASE=$1 FRONTEND=${1%35} PATH=$bin:$base_path
    mkdir "$bin"
    if [[ $1 == provider35 ]]; then
        openssl=$openssl35
        # That wrapper names trixie's loader and libraries, and then the program.
        sed "s|[^ ]*/bin/openssl |$SUITE/evp-provider |" "$openssl" >"$bin/evp"
        chmod +x "$bin/evp"
    else
        ln -s "$SUITE/evp-$FRONTEND" "$bin/evp"
    fi
    if [[ $1 == engine ]]; then
        openssl=$OPENSSL_1_1
        [[ $PLACE == board ]] && PATH=$bin:/opt/bullseye/bin:$base_path
    fi
    ln -s "$openssl" "$bin/openssl"
}
