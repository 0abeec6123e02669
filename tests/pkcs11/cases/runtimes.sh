# shellcheck shell=bash
# Java's SunPKCS11, and Go with crypto11.

JAVA_HOME=$(echo /usr/lib/jvm/java-17-openjdk-*)
PATH=$JAVA_HOME/bin:$PATH

keytool_on_token() {
    printf '%s\n' "name = $TOKEN" "library = $MODULE" "slot = $SLOT" \
        'attributes(generate, CKO_PRIVATE_KEY, *) = { CKA_TOKEN = true }' >pkcs11.cfg
    keytool -keystore NONE -storetype PKCS11 -addprovider SunPKCS11 -providerarg pkcs11.cfg \
        -storepass "$PIN" "$@"
}

case_keytool_lists_and_signs() { # runtimes control
    local key
    keep "${TLS_KEYS[@]}"
    keytool_on_token -list >list.log
    for key in "${TLS_KEYS[@]}"; do
        grep -q "^$key, PrivateKeyEntry" list.log
        uses_key keytool_on_token -certreq -alias "$key" -file request.csr
        is_request_of request.csr "$FIXTURES/$key.pub"
    done
}

case_keytool_makes_a_key_and_renews_its_certificate() { # runtimes control
    uses_key keytool_on_token -genkeypair -alias made -keyalg EC -groupname secp256r1 -dname CN=made
    uses_key keytool_on_token -certreq -alias made -file made.csr
    openssl req -in made.csr -CA "$CA" -CAkey "$FIXTURES/ca.key" -addext basicConstraints=CA:FALSE -out made.crt
    cat made.crt "$CA" >chain.pem
    keytool_on_token -importcert -alias made -noprompt -file chain.pem
    keytool_on_token -list -rfc -alias made >list.log
    grep -q 'chain length: 2' list.log
    openssl x509 -in list.log | cmp - made.crt
    if [[ $TOKEN == teasel ]]; then
        manage key list --json >keys.log
        grep -q '"origin": *"generated"' keys.log
        manage cert get "$(sed -n 's/.*"name": *"\([^"]*\)".*/\1/p' keys.log)" | cmp - chain.pem
    fi
    keytool_on_token -delete -alias made
    tool --list-objects --type privkey >objects
    [[ ! -s objects ]]
}

# connects_with COMMAND...: that client fetches a page with each key, in each version of TLS.
connects_with() {
    local key version
    keep "${TLS_KEYS[@]}"
    demanding_server
    for key in "${TLS_KEYS[@]}"; do
        for version in "${TLS_VERSIONS[@]}"; do
            uses_key "$@" "$key" "$CA" "$version" "$PORT" >page.log
            page_shows "$version" "$key"
        done
    done
}

case_java_client() { # runtimes control
    javac -Xlint:all -Werror -d . "$SUITE/clients/Client.java"
    connects_with java Client "$MODULE" "$SLOT" "$PIN"
}

case_java_sends_a_chain() { # runtimes
    javac -d . "$SUITE/clients/Client.java"
    keep_with_chain "${TLS_KEYS[@]}"
    demanding_server -Verify 2
    uses_key java Client "$MODULE" "$SLOT" "$PIN" p256 "$CA" 1.3 "$PORT" >page.log
    page_shows 1.3 p256
}

case_go_client() { # runtimes control
    export GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$SCRATCH/go CC=gcc
    gofmt -d "$SUITE/clients/client.go" | cmp - /dev/null
    go vet "$SUITE/clients/client.go"
    go build -o client "$SUITE/clients/client.go"
    connects_with ./client "$MODULE" "$TOKEN" "$PIN"
}
