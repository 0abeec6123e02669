//! The `teasel` command.

#![forbid(unsafe_code)]

mod accounts;
mod backup;
mod certificates;
mod commands;
mod disk;
mod doctor;
mod failure;
mod files;
mod key_source;
mod request;
mod root_secret;
mod sender;
mod ssh;
mod terminal;
mod values;

use std::process::ExitCode;

use clap::Parser;

use commands::Cli;
use failure::{Cause, Failure};
use terminal::Format;

fn main() -> ExitCode {
    let (format, outcome) = match Cli::try_parse() {
        Ok(cli) => (cli.format(), cli.run()),
        Err(help) if !help.use_stderr() => (Format::Text, files::print(&help.to_string())),
        Err(usage) => {
            let json = std::env::args_os().any(|argument| argument == "--json");
            let text = usage.to_string();
            let message = text.strip_prefix("error: ").unwrap_or(&text).trim_end();
            let format = if json { Format::Json } else { Format::Text };
            (format, Err(Failure::new(Cause::Usage, message)))
        }
    };
    outcome.map_or_else(|failure| failure.report(format), |()| ExitCode::SUCCESS)
}
