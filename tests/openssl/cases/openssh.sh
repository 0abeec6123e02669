# shellcheck shell=bash
# Debian's OpenSSH cannot use a key file, and must say so instead of crashing.

# shellcheck source=tests/openssl/lib/version1.sh
source "$SUITE/lib/version1.sh"

OPENSSH=$SUITE/host/openssh-$FRONTEND/usr
# As root, sshd would want the user and the directory that its package makes.
SSHD=("$OPENSSH/sbin/sshd" -f /dev/null)
((EUID != 0)) || SSHD=(setpriv --reuid nobody --{inh,ambient}-caps=+dac_override "${SSHD[@]}")

# refuses COMMAND...: OpenSSH may fail with the status 255, which `fails_with` takes for a crash.
refuses() {
    local status=0
    "$@" 2>refusal.log || status=$?
    ((status == 1 || status == 255)) || die "status $status from: $*"
    grep -q 'OpenSSH cannot use a key file.*PKCS#11' refusal.log
}

# log_in IDENTITY HOST_KEY: talks to a server of its own through a pipe. That admits nobody.
log_in() {
    "$OPENSSH/bin/ssh" -F /dev/null -o "ProxyCommand=${SSHD[*]} -i -o AuthorizedKeysFile=none -h $PWD/$2" \
        -o BatchMode=yes -o IdentityAgent=none -o StrictHostKeyChecking=no \
        -o "UserKnownHostsFile=$PWD/known" -i "$1" nobody@gateway true
}

case_key_files_are_refused() { # host not-3.5 +rsa2048 +p256 +ed25519
    local file files=({rsa2048,p256,ed25519}.pem)
    [[ $FRONTEND == engine ]] || files+=({rsa2048,p256}.engine)
    key_files rsa2048 p256 ed25519
    version_1_files rsa2048 p256
    cp "$FIXTURES/peer.key" other.pem
    chmod 600 ./*.pem ./*.engine
    configure "$FRONTEND"
    for file in "${files[@]}"; do
        refuses "$OPENSSH/bin/ssh-keygen" -y -f "$file"
        refuses "${SSHD[@]}" -t -h "$PWD/$file"
        grep -q 'no hostkeys available' refusal.log
        # The server carries on with its other key.
        "${SSHD[@]}" -t -h "$PWD/$file" -h "$PWD/other.pem"
        refuses log_in "$file" other.pem
        grep -q 'Permission denied' refusal.log
    done
    (($(count PRIVATE_CALLS) == 0))
}

case_a_host_key_of_version_1_still_serves() { # engine host
    local type name owner=()
    ((EUID != 0)) || owner=(--owner nobody)
    install -m 600 "$FIXTURES/peer.key" other.pem
    configure engine
    for type in rsa2048 p256; do
        name=$type-host-$$
        manage key import "$name" "$FIXTURES/$type.key" "${owner[@]}"
        version_1_files "$name"
        chmod 600 "$name.engine"
        : >known
        in_tee PRIVATE_CALLS gets_as_far_as_a_denial "$name.engine"
        grep -F "$(ssh-keygen -i -m PKCS8 -f "$FIXTURES/$type.pub")" known
    done
}

# By then the client has checked the server's signature.
gets_as_far_as_a_denial() {
    log_in other.pem "$1" 2>client.log || grep -q 'Permission denied' client.log
}
