# shellcheck shell=bash
# The commands of docs/guides/pkcs11-programs.md.

# guide HEADING: the commands under that heading, after those that all begin with.
guide() {
    follow_section pkcs11-programs 'Make a key and store its certificate'
    in_tee KEYS_CALLS follow_section pkcs11-programs "$1" >output.log
}

case_pkcs11_tool() { # bookworm trixie
    guide pkcs11-tool
    grep -q 'label: *gateway' output.log
    grep -qx 'No errors' output.log
}

case_gnutls() { # bookworm trixie
    guide 'GnuTLS and wget'
    (($(grep -c 'Subject: CN=gateway' output.log) == 2))
}

case_nss() { # bookworm trixie
    guide NSS
    grep -q '^teasel:gateway  *u,u,u' output.log
}

case_java() { # runtimes
    PATH=$(echo /usr/lib/jvm/java-17-openjdk-*)/bin:$PATH
    guide Java
    grep -q '^gateway, PrivateKeyEntry' output.log
}

case_libp11() { # bookworm
    guide libp11
    is_request_of output.log <(manage key public gateway)
}

case_pkcs11_provider() { # trixie
    guide pkcs11-provider
    is_request_of output.log <(manage key public gateway)
}
