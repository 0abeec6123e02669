# shellcheck shell=bash
# Runs one case in an empty directory, with an empty token and a tally of its own.
# Usage: start.sh GROUP.NAME
set -Eeuo pipefail
shopt -s inherit_errexit
export FIXTURES=$SUITE/fixtures FRONTEND=provider PATH=$SUITE/bin:/usr/local/sbin:$PATH
# shellcheck source=tests/openssl/lib/case.sh
source "$SUITE/lib/case.sh"
# shellcheck source=tests/openssl/lib/tls.sh
source "$SUITE/lib/tls.sh"
# shellcheck source=tests/openssl/lib/guide.sh
source "$SUITE/lib/guide.sh"
# shellcheck source=tests/pkcs11/lib/token.sh
source "$SUITE/lib/token.sh"
# shellcheck source=/dev/null
source "$SUITE/cases/${1%%.*}.sh"

mkdir -m 755 "$SCRATCH/$$"
cd "$SCRATCH/$$"
HERE=$PWD
export TEASEL_LIBRARY=$SUITE/witness.so WITNESS_TALLY=$HERE/tally
printf '\0\0\0\0%.0s' "${TALLY_WORDS[@]}" >"$WITNESS_TALLY"
chmod 666 "$WITNESS_TALLY"

trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
trap 'finish $?' EXIT
set_up_token
"case_${1#*.}"
