# shellcheck shell=bash
# nginx, whose workers run as a user who may not open /dev/tee0.

declare -A PORTS=([rsa2048]=8441 [p256]=8442)

start_nginx() {
    local key source sites=''
    for key in "${TLS_KEYS[@]}"; do
        key_files "$key"
        source=$PWD/$key.pem
        # The engine also takes a name.
        [[ $FRONTEND/$key != engine/rsa2048 ]] || source=engine:teasel:teasel:$key
        sites+="server {
            listen 127.0.0.1:${PORTS[$key]} ssl;
            ssl_certificate $FIXTURES/$key.crt;
            ssl_certificate_key $source;
            return 200 '\$ssl_protocol \$pid\\n';
        }"
    done
    cat >nginx.conf <<END
daemon off; user www-data; worker_processes 2;
pid $PWD/nginx.pid; error_log $PWD/nginx.log notice;
events {}
http {
    access_log off; keepalive_timeout 0; ssl_protocols TLSv1.2 TLSv1.3; ssl_session_tickets off;
    $sites
}
END
    nginx -c "$PWD/nginx.conf" &>start.log &
    master=$!
    await workers_started 2
}

workers_started() {
    kill -0 "$master" || die "nginx ended"
    [[ -e nginx.log ]] && (($(grep -c 'start worker process [0-9]' nginx.log) >= $1))
}

# fetch VERSION KEY TIMES: each request is a full handshake.
fetch() {
    native /usr/bin/curl -sS --fail --fail-early --no-sessionid --cacert "$CA" \
        "--tlsv$1" --tls-max "$1" "https://127.0.0.1:${PORTS[$2]}/[1-$3]" >>replies
}

case_serves() { # board setups +rsa2048 +p256
    local key version worker
    start_nginx
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            : >replies
            handshake fetch "$version" "$key" 2
            (($(grep -c "^TLSv$version " replies) == 2))
        done
    done
    read -r _ worker <replies
    [[ $(ps -o user= -p "$worker") == www-data ]]
}

signatures_reach() {
    (($(count PRIVATE_CALLS) >= $1))
}

case_reloads_during_100_requests() { # board cores +rsa2048 +p256
    local client first last
    configure "$FRONTEND"
    start_nginx
    fetch 1.3 p256 90 &
    client=$!
    await signatures_reach 10
    kill -HUP "$master"
    await workers_started 4
    wait "$client"
    await grep -q 'worker process [0-9]* exited' nginx.log
    fetch 1.2 rsa2048 10
    (($(grep -c ^TLS replies) == 100 && $(count PRIVATE_CALLS) == 100))
    first=$(head -n 1 replies) last=$(tail -n 1 replies)
    [[ ${first#* } != "${last#* }" ]]
    fails_with '' grep -E '\[(crit|alert|emerg)\]' nginx.log
}
