# shellcheck shell=bash disable=SC2034
# Runs one case in the system that enter.sh made, after the steps that all guides begin with.
# Usage: start.sh engine|provider|provider35 GROUP.NAME KEY_TYPE
set -Eeuo pipefail
shopt -s inherit_errexit
RELEASE=$1 FRONTEND=${1%35} KEY_TYPE=$3
SUITE=/suite SCRATCH=/tmp FIXTURES=
# shellcheck source=tests/openssl/lib/case.sh
source "$SUITE/lib/case.sh"
# shellcheck source=tests/openssl/lib/guide.sh
source "$SUITE/lib/guide.sh"
# shellcheck source=tests/programs/lib.sh
source "$SUITE/programs/lib.sh"
# shellcheck source=/dev/null
source "$SUITE/programs/cases/${2%%.*}.sh"

export TEASEL_LIBRARY=$SUITE/witness.so WITNESS_LIBRARY=$SUITE/soft_tee.so
export TEASEL_SOFT_STORE=/var/lib/soft-store WITNESS_TALLY=/run/tally
umask 022
clear_tally
busybox ip link set lo up

trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
# A case may fail while its output is redirected.
exec {log}>&1
trap 'finish $? >&$log' EXIT
sed -i "s/--type p256/--type $KEY_TYPE/" "$SUITE"/guides/*.md
follow README
[[ $(openssl version) == "OpenSSL ${OPENSSL_VERSIONS[$RELEASE]}."* ]] || die "another OpenSSL"
make_peer
clear_tally
"case_${2#*.}"
