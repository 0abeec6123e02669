# shellcheck shell=bash
# Each application's guide, after the steps that they all begin with.

# shellcheck source=tests/openssl/lib/guide.sh
source "$SUITE/lib/guide.sh"

# guide NAME TEXT: the guide's commands use a stored key, and print TEXT.
guide() {
    afterwards rm -rf /etc/gateway
    afterwards manage key delete gateway --yes
    follow README
    in_tee PRIVATE_CALLS follow "$1" >output.log
    grep -q "$2" output.log
}

case_openssl() { # board
    guide openssl 'Peer certificate: CN *= *localhost'
    grep -q 'Verified OK' output.log
}

stop_nginx() {
    kill "$(</run/nginx.pid)"
    await test ! -e /run/nginx.pid
}

case_nginx() { # board
    # By now the guide's configuration and key will be gone.
    afterwards stop_nginx
    guide nginx 'Hello from the gateway'
}

case_curl() { # board
    guide curl 'Subject: CN=localhost'
}

case_mosquitto() { # board
    # The guide's usermod, which this board lacks.
    cp /etc/group group
    afterwards cp "$PWD/group" /etc/group
    sed -i '/^tee:/s/$/,mosquitto/' /etc/group
    afterwards manage key delete broker --yes
    guide mosquitto 'reading 42'
}

case_python() { # board
    guide python 'Hello, localhost'
}
