//! What the tests of the SD card share.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use openssl::pkey::{PKey, Public};
use openssl::ssl::{SslConnector, SslMethod, SslVerifyMode};
use xtask::SerialConsole;

/// Flags for a card that serves HTTPS, in a directory that [`prepare`] has seen.
pub const GATEWAY: &str = "--boot-keys ./keys --sign-development --root-files ./example";

/// Puts new `keys` and the `example` gateway in `directory`.
pub fn prepare(directory: &Path) -> Result<()> {
    let example = xtask::checkout("firmware/device/example");
    symlink(example, directory.join("example"))?;
    xtask::image::generate_keys(&directory.join("keys"), 2048)
}

/// Boots the card, fetches its page, and returns the stored key that it proved to have.
pub fn serves_tls(card: &Path) -> Result<(SerialConsole, Vec<u8>)> {
    let mut console = SerialConsole::boot(card)?;
    let checks = console.expect("Starting kernel")?;
    ensure!(checks.contains("sha256,rsa2048:fit+ OK"), "{checks}");
    console.expect("Serving HTTPS with this stored key:")?;
    let stored = console.expect("-----END PUBLIC KEY-----")?;
    let begin = stored.find("-----BEGIN").context("no key")?;
    let stored = PKey::public_key_from_pem(&stored.as_bytes()[begin..])?;

    // nginx is still starting, and the board may have no address yet.
    let deadline = Instant::now() + Duration::from_secs(180);
    let (served, page) = loop {
        match fetch(console.https) {
            Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_millis(200)),
            outcome => break outcome?,
        }
    };
    ensure!(page.ends_with("Hello from the gateway\n"), "{page}");
    ensure!(served.public_eq(&stored), "the server has another key");
    Ok((console, stored.public_key_to_der()?))
}

/// The handshake checks the server's signature against the key in its certificate.
fn fetch(address: SocketAddr) -> Result<(PKey<Public>, String)> {
    let mut client = SslConnector::builder(SslMethod::tls())?;
    client.set_verify(SslVerifyMode::NONE);
    let socket = TcpStream::connect(address)?;
    socket.set_read_timeout(Some(Duration::from_secs(20)))?;
    let mut stream = client.build().connect("localhost", socket)?;
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
    let mut page = String::new();
    stream.read_to_string(&mut page)?;
    let certificate = stream.ssl().peer_certificate().context("no certificate")?;
    Ok((certificate.public_key()?, page))
}
