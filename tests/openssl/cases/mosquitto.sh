# shellcheck shell=bash
# mosquitto as a broker, and as a bridge to another broker. Both read only key files.

# broker NAME PORT [PREFIX...] <CONFIGURATION: also listens on PORT, in the clear.
broker() {
    printf '%s\n' 'user root' 'allow_anonymous true' "$(cat)" "listener $2 127.0.0.1" >"$1.conf"
    "${@:3}" mosquitto -c "$1.conf" &>"$1.log" &
    await listening "$2"
}

# tls_listener PORT CERTIFICATE KEY
tls_listener() {
    printf '%s\n' "listener $1 127.0.0.1" "cafile $CA" "certfile $2" "keyfile $3"
}

# holds PORT TOPIC...: waits for the reading under each. A bridge may deliver one twice.
holds() {
    local topic
    for topic in "${@:2}"; do
        [[ $(native mosquitto_sub -h 127.0.0.1 -p "$1" -t "$topic" -C 1 -W 180) == 42 ]]
    done
}

case_broker() { # board setups +rsa2048 +p256
    local -A ports=([rsa2048]=8881 [p256]=8882)
    local key version
    key_files "${TLS_KEYS[@]}"
    broker ours 1883 < <(for key in "${TLS_KEYS[@]}"; do
        tls_listener "${ports[$key]}" "$FIXTURES/$key.crt" "$key.pem"
    done)
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            handshake native_tls "$version" mosquitto_pub -h localhost -p "${ports[$key]}" --cafile "$CA" \
                -q 1 -r -t "reading/$key/$version" -m 42
        done
    done
    holds 1883 reading/{p256,rsa2048}/1.{2,3}
}

bridges() {
    local key version
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            printf '%s\n' "connection $key-$version" "address localhost:888${version#1.}" \
                "topic # out 1 reading/ reading/$key/" "bridge_cafile $CA" \
                "bridge_certfile $FIXTURES/$key.crt" "bridge_keyfile $key.pem"
        done
    done
}

relay() {
    local version
    broker ours 1880 < <(bridges)
    native mosquitto_pub -h 127.0.0.1 -p 1880 -q 1 -r -t reading/meter -m 42
    for version in "${TLS_VERSIONS[@]}"; do
        holds "188${version#1.}" reading/{p256,rsa2048}/meter
    done
}

case_bridge() { # board setups +rsa2048 +p256
    local version
    key_files "${TLS_KEYS[@]}"
    for version in "${TLS_VERSIONS[@]}"; do
        broker "theirs-$version" "188${version#1.}" native_tls "$version" < <(
            tls_listener "888${version#1.}" "$FIXTURES"/peer.{crt,key}
            echo 'require_certificate true'
        )
    done
    handshake relay
}
