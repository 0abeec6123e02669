//! `teasel doctor`: walks the chain from the device to OpenSSL, and changes nothing.

mod chain;
mod device;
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
        });
        report.finish(format)
    }
}
