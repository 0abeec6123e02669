//! Signing for scripts.

use crate::rig::Rig;

const PSS: &str = "-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest";

/// Checks a token on standard input as RFC 7518 says, given its algorithm and its key's file.
const VERIFY_JWT: &str = "
import base64, hmac, re, sys
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, utils
algorithm, material = sys.argv[1], open(sys.argv[2], 'rb').read()
signed, text = sys.stdin.buffer.read().rsplit(b'.', 1)
assert re.fullmatch(rb'[-_A-Za-z0-9]+', text)
signature = base64.urlsafe_b64decode(text + b'==')
if algorithm == 'HS256':
    sys.exit(signature != hmac.digest(material, signed, 'sha256'))
key = serialization.load_pem_public_key(material)
digest = getattr(hashes, 'SHA' + algorithm[2:], hashes.SHA512)()
if algorithm.startswith('ES'):
    width = (key.key_size + 7) // 8
    assert len(signature) == 2 * width
    r, s = (int.from_bytes(half, 'big') for half in (signature[:width], signature[width:]))
    signature = utils.encode_dss_signature(r, s)
key.verify(signature, signed, *{
    'ES': [ec.ECDSA(digest)], 'RS': [padding.PKCS1v15(), digest], 'Ed': [],
    'PS': [padding.PSS(padding.MGF1(digest), digest.digest_size), digest]}[algorithm[:2]])
";

/// Keys that are named after their types, each with a file of that name for its verifier.
fn with_keys() -> Rig {
    let rig = Rig::new();
    rig.run(
        "teasel key import rsa $FIXTURES/../../../keyfile/tests/fixtures/rsa2048.pem
         teasel key public rsa >rsa
         for type in p256 p384 p521 ed25519; do
             teasel key create $type --type $type; teasel key public $type >$type
         done
         printf 'a shared phrase' >hmac; teasel key import hmac hmac --type hmac --encoding raw",
    );
    rig
}

#[test]
fn openssl_verifies_each_kind_of_signature() {
    let rig = with_keys();
    rig.run("seq 1000 >data");
    for (key, options, theirs) in [
        ("rsa", "", "-sha256".into()),
        ("rsa", "--digest sha1", "-sha1".into()),
        ("rsa", "--pss", format!("-sha256 {PSS}")),
        ("rsa", "--pss --digest SHA512", format!("-sha512 {PSS}")),
        ("p256", "", "-sha256".into()),
        ("p256", "--digest sha384", "-sha384".into()),
        ("p384", "", "-sha256".into()),
        ("p521", "--digest sha224", "-sha224".into()),
    ] {
        rig.run(&format!(
            "teasel sign {key} {options} <data >signature
             openssl dgst {theirs} -verify {key} -signature signature data"
        ));
    }
    rig.run(
        "teasel sign ed25519 --out signature <data
         openssl pkeyutl -verify -rawin -pubin -inkey ed25519 -sigfile signature -in data
         teasel sign hmac <data | cmp - <(openssl dgst -sha256 -binary -hmac \"$(<hmac)\" data)
         test $(teasel sign p521 --format raw <data | wc -c) = 132",
    );
}

#[test]
fn input_may_have_any_size() {
    let rig = Rig::new();
    rig.run(
        "teasel key create k --type p256
         for size in 0 1 131071 131072 131073 3000000; do
             head -c $size /dev/urandom | tee data | teasel sign k >signature
             openssl dgst -sha256 -verify <(teasel key public k) -signature signature data
         done",
    );
}

#[test]
fn python_verifies_a_jwt_of_each_algorithm() {
    let rig = with_keys();
    rig.write("verify.py", VERIFY_JWT);
    for (algorithm, key, options) in [
        ("ES256", "p256", ""),
        ("ES384", "p384", ""),
        ("ES512", "p521", ""),
        ("RS256", "rsa", ""),
        ("PS384", "rsa", "--pss --digest sha384"),
        ("EdDSA", "ed25519", ""),
        ("HS256", "hmac", ""),
    ] {
        let said = rig.run(&format!(
            "exec 2>&1
             printf %s e30.e30.$(printf e30.e30 | teasel sign {key} {options} --format jwt) |
                 /usr/bin/python3 verify.py {algorithm} {key}"
        ));
        assert_eq!(said, "", "{algorithm}");
    }
    let said = rig.run("echo e30.e30 | teasel sign p256 --format jwt 2>&1");
    assert!(
        said.contains("warning: the input ends with a line end"),
        "{said}"
    );
}

#[test]
fn what_cannot_be_signed_is_refused() {
    let rig = with_keys();
    rig.run(
        "teasel key create aes --type aes128; teasel key create ecdh --type p256 --uses derive
         echo earlier >signature",
    );
    for (arguments, status, words) in [
        ("aes", 6, "cannot sign"),
        ("ecdh", 5, "uses"),
        ("absent", 3, "absent"),
        ("p256 --pss", 2, "--pss is for RSA"),
        ("ed25519 --digest sha512", 2, "takes no --digest"),
        ("p384 --format jwt --digest sha256", 2, "no JWT algorithm"),
        ("rsa --format jwt --digest sha1", 2, "no JWT algorithm"),
        ("ed25519 </dev/zero", 6, "the limit is 32768 bytes"),
        ("p256 <.", 6, "cannot read standard input"),
        ("p256 --out signature", 6, "--allow-empty"),
    ] {
        rig.fails(&format!("teasel sign {arguments}"), status, words);
    }
    assert_eq!(rig.read("signature"), b"earlier\n");
}
