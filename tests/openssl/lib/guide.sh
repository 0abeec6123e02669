# shellcheck shell=bash
# Runs the commands of the guides in docs/guides.

# follow GUIDE...: runs, in this shell, the blocks fenced as "sh". A further word "engine" or
# "provider" keeps a block to that front end. "server" leaves it running, once it listens.
follow() {
    local guide
    for guide; do
        awk -v frontend="$FRONTEND" '
            /^```/ && inside { if (wanted && server) print "} &>\"$SERVER_LOG\" &\nawait_server $!"; inside = 0; next }
            /^```/ {
                inside = 1
                server = / server/
                wanted = /^```sh( |$)/ && ($0 ~ frontend || !/engine|provider/)
                if (wanted && server) print "before_server\n{"
                next
            }
            inside && wanted
        ' "$SUITE/guides/$guide.md" >"$SCRATCH/$guide.sh"
        [[ -s $SCRATCH/$guide.sh ]] || die "$guide.md has no commands"
        # shellcheck source=/dev/null
        source "$SCRATCH/$guide.sh"
    done
}

listeners() {
    grep -c ' 0A ' /proc/net/tcp || true
}

before_server() {
    listeners_before=$(listeners)
    # shellcheck disable=SC2034
    SERVER_LOG=$PWD/server-$listeners_before.log
}

await_server() {
    await server_listens "$1"
}

server_listens() {
    kill -0 "$1" || die "the guide's server ended"
    (($(listeners) > listeners_before))
}
