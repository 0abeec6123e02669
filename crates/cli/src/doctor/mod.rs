//! `teasel doctor`: walks the chain from the device to OpenSSL, and changes nothing.

mod certificate;
mod chain;
mod device;
mod key;
mod openssl;
mod reading;
mod report;
mod security;
mod self_test;
mod storage;

use std::path::PathBuf;

use clap::Args;

use crate::failure::Result;
use crate::terminal::{Format, with_spinner};
use report::Report;

#[derive(Args)]
pub struct Doctor {
    /// Check this OpenSSL configuration, as if OPENSSL_CONF named it
    #[arg(long, value_name = "FILE")]
    openssl_conf: Option<PathBuf>,
    /// Check that this user can use a key: the file that a program is given, or a key's name
    #[arg(long, value_name = "FILE|NAME")]
    key: Option<PathBuf>,
    /// Check that this certificate file goes with the key [default: its stored certificates]
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
}

impl Doctor {
    pub fn run(self, format: Format) -> Result {
        let mut report = Report::default();
        with_spinner("Checking", || {
            let backend = chain::walk(&mut report);
            openssl::check(&mut report, self.openssl_conf);
            self_test::run(&mut report, backend.as_ref());
            let state = device::check(&mut report, backend.as_ref());
            security::check(&mut report, backend.as_ref(), state);
            if let Some(key) = &self.key {
                key::check(&mut report, backend.as_ref(), key, self.cert);
            }
        });
        report.finish(format)
    }
}
