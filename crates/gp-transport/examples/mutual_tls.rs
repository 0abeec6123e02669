//! A rustls server and client that each prove themselves with a key in the TEE.
//!
//! Usage: `mutual_tls CA.pem SERVER_KEY SERVER.pem CLIENT_KEY CLIENT.pem`, where the keys are names
//! in the store and the server's certificate is for `localhost`.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::{env, thread};

use gp_transport::tls::TlsKey;
use gp_transport::{Ta, Tee};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [ca, server_key, server_chain, client_key, client_chain] = &arguments[..] else {
        return Err("usage: mutual_tls CA.pem SERVER_KEY SERVER.pem CLIENT_KEY CLIENT.pem".into());
    };
    let tee = Tee::open()?;
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(ca)?)?;
    let roots = Arc::new(roots);

    #[allow(
        deprecated,
        reason = "ring cross-compiles easily; any provider will do"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let clients = WebPkiClientVerifier::builder_with_provider(roots.clone(), crypto.clone());
    let server = ServerConfig::builder_with_provider(crypto.clone())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients.build()?)
        .with_cert_resolver(identity(&tee, server_key, server_chain)?);
    let client = ClientConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_client_cert_resolver(identity(&tee, client_key, client_chain)?);
    let calls_before = tee.counters().calls_to(Ta::Keys);

    let (near, far) = UnixStream::pair()?;
    let serving = thread::spawn(move || -> Result<()> {
        let mut stream = StreamOwned::new(ServerConnection::new(Arc::new(server))?, far);
        stream.write_all(b"hello from the server")?;
        stream.conn.send_close_notify();
        Ok(stream.flush()?)
    });
    let connection = ClientConnection::new(Arc::new(client), "localhost".try_into()?)?;
    let mut greeting = String::new();
    StreamOwned::new(connection, near).read_to_string(&mut greeting)?;
    serving.join().map_err(|_| "the server panicked")??;

    let signatures = tee.counters().calls_to(Ta::Keys) - calls_before;
    println!("{greeting}, after {signatures} signatures in the TEE");
    Ok(())
}

fn identity(tee: &Tee, name: &str, chain: &str) -> Result<Arc<SingleCertAndKey>> {
    let chain = CertificateDer::pem_file_iter(chain)?.collect::<std::result::Result<_, _>>()?;
    let key = tee.open_key(name)?;
    let identity = CertifiedKey::new(chain, Arc::new(TlsKey::new(&key)?));
    identity.keys_match()?;
    Ok(Arc::new(identity.into()))
}
