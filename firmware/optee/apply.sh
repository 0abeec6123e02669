#!/bin/sh
# Applies the fixes that suit any board to an OP-TEE OS tree that another build system builds.
# It skips a fix that the tree has or does not need, and stops at one that neither fits nor is there.
# Usage: apply.sh TREE
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "${1:?usage: apply.sh TREE}"

fits() {
    patch --strip=1 --force --fuzz=0 --dry-run --input="$fix" "$@" >/dev/null
}

for name in keep-index keep-new-object keep-unread-object gcm-counter long-gcm check-anchor resume-rpmb; do
    fix=$here/$name.patch
    condition=$(sed -n 's/^Only where //p' "$fix")
    if [ -n "$condition" ] && ! grep -qF -e "${condition#* says }" "${condition%% says *}"; then
        echo "$name: not needed"
    elif ! grep -q '^-[^-]' "$fix" && fits --reverse; then
        # A fix that only adds lines may fit a second time.
        echo "$name: already there"
    elif fits; then
        patch --strip=1 --force --fuzz=0 --silent --no-backup-if-mismatch --input="$fix"
        echo "$name: applied"
    elif fits --reverse; then
        echo "$name: already there"
    else
        echo "This OP-TEE neither takes $fix nor has its change; make that change in your tree" >&2
        exit 1
    fi
done
