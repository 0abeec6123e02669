# shellcheck shell=bash

case_openvpn() {
    # The server gives out no address, so the client's tunnel stays down and carries nothing.
    peer openvpn --dev null --dev-type tun --local 127.0.0.1 --tls-server --dh none --verb 3 \
        --ca ca.crt --cert peer.crt --key peer.key --mode server --reneg-sec 2
    await listens udp 1194
    in_tee PRIVATE_CALLS connect_openvpn
    await runs_as nobody openvpn
    in_tee PRIVATE_CALLS openvpn_renegotiates
}

connect_openvpn() {
    section network OpenVPN
    peer_says '\[localhost\] Peer Connection Initiated'
}

openvpn_handshakes() {
    grep -c 'Control Channel: TLS' peer.log
}

openvpn_has_passed() {
    (($(openvpn_handshakes) > $1))
}

# One handshake may be under way already, so this waits for two.
openvpn_renegotiates() {
    await openvpn_has_passed $(($(openvpn_handshakes) + 1))
}

case_strongswan() {
    strongswan_peer
    # The peer has IKE's usual ports.
    echo 'charon {
        port = 1500
        port_nat_t = 14500
    }' >/etc/strongswan.d/ports.conf
    # Unlike a device's engine, the workstation's is not linked to libcrypto, and so cannot find the
    # one that strongSwan's plugin loads.
    [[ $FRONTEND != engine ]] || export LD_PRELOAD=libcrypto.so.1.1
    /usr/lib/ipsec/charon &>charon.log &
    await swanctl --stats &>/dev/null
    in_tee PRIVATE_CALLS section network strongSwan >output.log
    native swanctl --list-sas --uri unix:///run/peer.vici >sas.log
    grep -q ESTABLISHED sas.log
    grep -q "remote 'CN=localhost'" sas.log
}

strongswan_peer() {
    mkdir -p peer/{x509,x509ca,private}
    cp peer.crt peer/x509
    cp ca.crt peer/x509ca
    cp peer.key peer/private
    cat >peer/strongswan.conf <<END
include /etc/strongswan.conf
charon {
    plugins {
        vici {
            socket = unix:///run/peer.vici
        }
    }
}
END
    cat >peer/swanctl.conf <<END
connections {
    gateways {
        local {
            certs = peer.crt
            id = server.example
        }
        remote {
            auth = pubkey
        }
    }
}
END
    STRONGSWAN_CONF=$PWD/peer/strongswan.conf peer /usr/lib/ipsec/charon
    await native swanctl --stats --uri unix:///run/peer.vici &>/dev/null
    SWANCTL_DIR=$PWD/peer native swanctl --load-all --uri unix:///run/peer.vici
    # A second daemon does not start while this file names the first.
    rm /run/charon.pid
}

case_eap_tls() {
    echo '127.0.0.1/32 trial' >clients
    echo '"gateway" TLS' >users
    printf '%s\n' driver=none eap_server=1 eap_user_file=users radius_server_clients=clients \
        ca_cert=ca.crt server_cert=peer.crt private_key=peer.key >hostapd.conf
    peer hostapd hostapd.conf
    await listens udp 1812
    in_tee PRIVATE_CALLS section network EAP-TLS >output.log
    [[ $(tail -n 1 output.log) == SUCCESS ]]
    peer_says CTRL-EVENT-EAP-SUCCESS
}
