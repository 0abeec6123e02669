# shellcheck shell=bash disable=SC2034
# What the cases share. They run in /etc/gateway, where the guides' first steps end.

declare -A OPENSSL_VERSIONS=([engine]=1.1 [provider]=3.0 [provider35]=3.5)

clear_tally() {
    printf '\0\0\0\0%.0s' "${TALLY_WORDS[@]}" >"$WITNESS_TALLY"
    chmod 666 "$WITNESS_TALLY"
}

# section GUIDE HEADING: follows the guide from that heading to the next of any rank.
section() {
    awk -v heading="$2" '
        /^```/ { fenced = !fenced }
        !fenced && /^#+ / { title = $0; sub(/^#+ /, "", title); wanted = title == heading }
        wanted
    ' "$SUITE/guides/$1.md" >"$SUITE/guides/section.md"
    follow section
}

# Gives the other end of each connection an ordinary key, peer.key, and peer.crt for server.example.
make_peer() {
    native openssl ecparam -genkey -noout -name prime256v1 -out peer.key
    native openssl req -new -key peer.key -subj /CN=server.example -out peer.csr
    printf '%s\n' 'subjectAltName = DNS:server.example' 'keyUsage = digitalSignature' \
        'extendedKeyUsage = serverAuth' >peer.cnf
    native openssl x509 -req -in peer.csr -extfile peer.cnf -CA ca.crt -CAkey ca.key -out peer.crt
}

# peer COMMAND...: starts a program without Teasel, which writes to peer.log.
peer() {
    native "$@" &>peer.log &
    PEER=$!
}

# peer_says PATTERN: waits for it.
peer_says() {
    await peer_has_said "$1"
}

peer_has_said() {
    grep -qs "$1" peer.log && return
    kill -0 "$PEER" || grep -q "$1" peer.log || die "the peer ended without saying: $1"
    return 1
}

# listens tcp|udp PORT
listens() {
    grep -Eq "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$2") 0+:0000 " "/proc/net/$1"{,6}
}

# runs_as USER PROGRAM: a process of that name has given up root.
runs_as() {
    busybox ps -o user,comm | grep -E "^$1 +$2" >/dev/null
}

# certifies CERTIFICATE KEY: the certificate is for that stored key.
certifies() {
    cmp <(native openssl x509 -in "$1" -noout -pubkey) <(manage key public "$2")
}
