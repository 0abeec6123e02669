# shellcheck shell=bash
# Runs one case in an empty directory, with a tally of its own.
# Usage: start.sh evp|shell GROUP.NAME TAGS
set -Eeuo pipefail
shopt -s inherit_errexit
kind=$1 name=$2 tags=" $3 "
# shellcheck source=tests/openssl/lib/case.sh
source "$SUITE/lib/case.sh"

mkdir -m 1777 "$SCRATCH/$$"
cd "$SCRATCH/$$"
export WITNESS_TALLY=$PWD/tally
umask 0
printf '\0\0\0\0%.0s' "${TALLY_WORDS[@]}" >"$WITNESS_TALLY"
umask 022

for tag in $tags; do
    [[ $tag != +* ]] || store "${tag#+}"
done

[[ $VARIANT != copy ]] || export TEASEL_TRANSFER=copy
[[ $tags != *" setups "* ]] || configure "$FRONTEND" "$VARIANT"

if [[ $kind == shell ]]; then
    # shellcheck source=tests/openssl/lib/tls.sh
    source "$SUITE/lib/tls.sh"
    # shellcheck source=/dev/null
    source "$SUITE/cases/${name%%.*}.sh"
    trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
    trap 'finish $?' EXIT
    "case_${name#*.}"
elif [[ $VALGRIND ]]; then
    leaks=definite
    [[ $tags != *" leaks "* ]] || leaks=none
    valgrind --quiet --error-exitcode=99 --leak-check=full --show-leak-kinds="$leaks" \
        --errors-for-leak-kinds="$leaks" --num-callers=30 evp "$name"
else
    evp "$name"
fi

if [[ $tags == *" modes "* ]]; then
    used=SHARED_CALLS unused=COPY_CALLS
    [[ $VARIANT != copy ]] || used=COPY_CALLS unused=SHARED_CALLS
    read_tally
    ((TALLY[$used] > 0 && TALLY[$unused] == 0)) ||
        die "wrong transfer: ${TALLY[SHARED_CALLS]} shared calls, ${TALLY[COPY_CALLS]} by copy"
fi
