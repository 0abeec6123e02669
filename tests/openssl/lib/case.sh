# shellcheck shell=bash disable=SC2034
# What shell cases share. A case fails at the first command that fails.

# As in tests/witness/tally.h.
TALLY_WORDS=(CALLS {DIGEST,CIPHER,KEYS,VAULT}_CALLS {DIGEST,CIPHER,KEYS,VAULT}_BYTES
    {PRIVATE,RANDOM,COPY,SHARED}_CALLS PANICS REFUSE_SHARED_MEMORY REFUSE_REFERENCES OTHER_VERSION)
declare -A TALLY
DATA=$FIXTURES/data
undo=:

# Options that load the front end, that also ask it for everything, and that go with teasel:NAME.
if [[ $FRONTEND == engine ]]; then
    LOAD=(-engine teasel) OFFLOAD=(-engine teasel) KEYFORM=(-engine teasel -keyform engine)
else
    LOAD=(-provider teasel -provider default)
    OFFLOAD=("${LOAD[@]}" -propquery '?provider=teasel') KEYFORM=("${LOAD[@]}")
fi

die() {
    echo "$*" >&2
    exit 1
}

# afterwards COMMAND...: runs when the case ends, however it ends.
afterwards() {
    undo="${*@Q}; $undo"
}

# hide FILE: moves it aside until the case ends.
hide() {
    mv "$1" "$1.hidden"
    afterwards mv -f "$1.hidden" "$1"
}

# Undoes what the case asked for, and shows its *.log files if it failed.
finish() {
    set +e
    trap - ERR
    eval "$undo"
    (($1 == 0)) || tail -v -n 8 ./*.log 2>/dev/null
}

read_tally() {
    local values at
    read -ra values < <(od -An -v -w256 -tu4 "$WITNESS_TALLY")
    for at in "${!TALLY_WORDS[@]}"; do
        TALLY[${TALLY_WORDS[at]}]=${values[at]}
    done
}

# Prints a word of the tally.
count() {
    read_tally
    echo "${TALLY[$1]}"
}

# in_tee WORD[,WORD...] COMMAND...: the command succeeds, and each word of the tally grows.
in_tee() {
    local word
    local -A before
    read_tally
    for word in ${1//,/ }; do
        before[$word]=${TALLY[$word]}
    done
    "${@:2}"
    read_tally
    for word in "${!before[@]}"; do
        ((TALLY[$word] > before[$word])) || die "the witness saw no $word from: ${*:2}"
    done
}

# not_in_tee WORD COMMAND...
not_in_tee() {
    local before
    before=$(count "$1")
    "${@:2}"
    (($(count "$1") == before)) || die "the witness saw $1 from: ${*:2}"
}

# fails_with PATTERN COMMAND...: the command fails without crashing, and says why.
fails_with() {
    local status=0 said
    "${@:2}" >failure.out 2>failure.log || status=$?
    ((status > 0 && status < 126)) || die "status $status from: ${*:2}"
    said=$(<failure.log)
    [[ ${said,,} =~ ${1,,} ]] || die "no mention of '$1' from: ${*:2}"
}

# await COMMAND...: waits for the command to succeed.
await() {
    local deadline=$((SECONDS + 180))
    until "$@"; do
        ((SECONDS < deadline)) || die "gave up waiting for: $*"
        sleep 0.2
    done
}

# Runs a program without Teasel.
native() (
    unset OPENSSL_CONF
    exec "$@"
)

# as USER COMMAND...
as() {
    setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"
}

# configure engine|provider [offloaded]: the shipped configuration, or that with everything in the TEE.
configure() {
    export OPENSSL_CONF=$CONFIGS/$1.cnf
    if [[ ${2-} == offloaded && $1 == engine ]]; then
        export TEASEL_LOCAL=none
    elif [[ ${2-} == offloaded ]]; then
        printf '%s\n' ".include $OPENSSL_CONF" '[teasel_algorithms]' \
            'default_properties = ?provider=teasel' >offloaded.cnf
        OPENSSL_CONF=$PWD/offloaded.cnf
    fi
}

# Runs the teasel command where the witness does not count it.
manage() {
    TEASEL_LIBRARY=$WITNESS_LIBRARY teasel "$@"
}

# Imports a fixture under its own name, unless an earlier case has.
store() {
    if [[ -e $SCRATCH/stored-$1 ]]; then
        return
    elif [[ -e $FIXTURES/$1.bin ]]; then
        manage key import "$1" "$FIXTURES/$1.bin" --type "$1"
    else
        manage key import "$1" "$FIXTURES/$1.key"
    fi
    : >"$SCRATCH/stored-$1"
}

# Writes NAME.pem, the key file for each stored key NAME.
key_files() {
    local name
    for name; do
        manage key reference "$name" >"$name.pem"
    done
}
