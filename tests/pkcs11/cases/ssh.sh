# shellcheck shell=bash
# OpenSSH's client and server, and the commands of their guide.

# ssh asks for any PIN through this program.
use_askpass() {
    printf '#!/bin/sh\necho %s\n' "$PIN" >askpass
    chmod +x askpass
    export SSH_ASKPASS=$PWD/askpass SSH_ASKPASS_REQUIRE=force
}

# public_half KEY: a fixture's public key, as OpenSSH writes it.
public_half() {
    ssh-keygen -i -m PKCS8 -f "$FIXTURES/$1.pub"
}

# serve SSHD PORT OPTION...: starts a server that admits the holders of `authorized`.
serve() {
    "$1" -D -e -f /dev/null -o ListenAddress=127.0.0.1 -p "$2" -o PidFile=none -o StrictModes=no \
        -o "AuthorizedKeysFile=$HERE/authorized" "${@:3}" &>"$HERE/sshd-$2.log" &
    await serves $! "$2"
}

serves() {
    kill -0 "$1" || die "sshd ended"
    listening "$2"
}

# log_in PORT OPTION...: succeeds only if the server proves a key of `known`.
log_in() {
    local said
    said=$(ssh -F none -p "$1" -o StrictHostKeyChecking=yes -o "UserKnownHostsFile=$HERE/known" \
        -o HostKeyAlias=gateway -o PreferredAuthentications=publickey "${@:2}" root@127.0.0.1 echo hello)
    [[ $said == hello ]]
}

# Makes `other`, an ordinary key for the end that is not under test.
other_key() {
    ssh-keygen -q -t ed25519 -N '' -f "$HERE/other"
}

case_client_key() { # bookworm trixie board quick control
    local key
    # OpenSSH must pass over the key that it cannot use.
    keep ed25519 rsa2048 p256
    use_askpass
    other_key
    echo "gateway $(<other.pub)" >known
    serve /usr/sbin/sshd 2200 -h "$HERE/other"
    ssh-keygen -D "$MODULE" >listed
    for key in rsa2048 p256; do
        public_half $key >authorized
        grep -qF "$(<authorized)" listed
        uses_key log_in 2200 -I "$MODULE"
    done
}

case_host_key() { # bookworm trixie control
    local key port=2200
    keep rsa2048 p256
    other_key
    cp other.pub authorized
    ssh-agent -D -a "$HERE/agent" &>agent.log &
    await test -S agent
    SSH_AUTH_SOCK=agent ssh-add -s "$MODULE" <<<"$PIN"
    for key in rsa2048 p256; do
        public_half $key >$key.pub
        echo "gateway $(<$key.pub)" >known
        serve /usr/sbin/sshd $((++port)) -h "$HERE/$key.pub" -o "HostKeyAgent=$HERE/agent"
        uses_key log_in $port -i other
    done
}

case_certificate_authority() { # bookworm trixie control
    keep p256
    use_askpass
    other_key
    public_half p256 >authority.pub
    uses_key ssh-keygen -s authority.pub -D "$MODULE" -I visitor -n root other.pub
    echo "gateway $(<other.pub)" >known
    echo "cert-authority $(<authority.pub)" >authorized
    serve /usr/sbin/sshd 2200 -h "$HERE/other"
    log_in 2200 -i other
}

# Gives the device Debian's own sshd_config, and takes back what the guide adds.
installed_sshd() {
    cp /usr/share/openssh/sshd_config /etc/ssh
    # This root's PAM is not configured.
    printf '%s\n' 'UsePAM no' 'ListenAddress 127.0.0.1' 'StrictModes no' \
        "AuthorizedKeysFile $HERE/authorized" >/etc/ssh/sshd_config.d/test.conf
    other_key
    cp other.pub authorized
    afterwards rm -f /etc/ssh/sshd_config.d/{teasel,test}.conf /run/host-key-agent
    afterwards stop_daemons
}

stop_daemons() {
    local file
    for file in /run/{sshd,rescue-sshd,host-key-agent}.pid; do
        [[ ! -e $file ]] || kill "$(<"$file")"
        rm -f "$file"
    done
}

case_guide_host_key() { # bookworm trixie board quick
    installed_sshd
    follow_section ssh 'Make the key'
    follow_section ssh 'Start the agent'
    follow_section ssh 'Configure sshd'
    echo "gateway $(manage key public ssh-host --format ssh)" >known
    /usr/sbin/sshd
    await listening 22
    uses_key log_in 22 -i other

    # sshd finds a new agent without being restarted.
    kill "$(</run/host-key-agent.pid)"
    await test ! -e /run/host-key-agent
    if log_in 22 -i other; then die "sshd did without its agent"; fi
    host-key-agent
    uses_key log_in 22 -i other
}

case_guide_keeps_an_existing_host_key() { # bookworm
    installed_sshd
    ssh-keygen -q -t ecdsa -N '' -f existing
    echo "gateway $(<existing.pub)" >known
    manage key import ssh-host existing
    follow_section ssh 'Start the agent'
    follow_section ssh 'Configure sshd'
    /usr/sbin/sshd
    await listening 22
    uses_key log_in 22 -i other
}

case_guide_client_key() { # bookworm trixie board
    local number
    afterwards rm -rf /root/.ssh
    # More keys than a server lets a client try.
    for number in {1..7}; do
        manage key create "another-$number" --type p256 &>/dev/null
    done
    follow_section ssh 'A client key' >authorized
    other_key
    echo "gateway $(<other.pub)" >known
    serve /usr/sbin/sshd 2200 -h "$HERE/other"
    uses_key ssh -p 2200 -o HostName=127.0.0.1 -o BatchMode=yes -o HostKeyAlias=gateway \
        -o "UserKnownHostsFile=$HERE/known" root@backend.example true
}

# The same stored key serves Debian 11's sshd and Debian 12's, and the way in needs no TEE.
case_guide_move_from_the_engine() { # bookworm
    local old=/opt/bullseye/usr/sbin/sshd
    installed_sshd
    manage key import ssh-host "$FIXTURES/p256.key"
    echo "gateway $(public_half p256)" >known-before

    afterwards rm -rf /etc/ssh/rescue_{key,key.pub,config} /root/.ssh
    install -D -m 600 other.pub /root/.ssh/authorized_keys
    follow_section ssh 'Keep a way in'
    await listening 2222
    echo "gateway $(</etc/ssh/rescue_key.pub)" >known

    follow_section ssh 'Start the agent'
    follow_section ssh 'Configure sshd'
    not_in_tee CALLS log_in 2222 -i other
    cp known-before known
    $old -D -e -p 2201 -o PidFile=none &>old.log &
    /usr/sbin/sshd
    await listening 2201
    await listening 22
    uses_key log_in 2201 -i other
    uses_key log_in 22 -i other
}
