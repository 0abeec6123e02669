//! Completions and the man page, made from the command's own definition.

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::Cli;
use crate::failure::{Cause, Failure, Result};
use crate::files;

#[derive(Subcommand)]
pub enum Command {
    /// Print completions for a shell
    #[command(after_help = "Example:
  teasel completions bash > /usr/share/bash-completion/completions/teasel")]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  teasel man | man -l -")]
    Man,
}

impl Command {
    pub fn run(self) -> Result {
        let mut text = Vec::new();
        match self {
            Command::Completions { shell } => {
                clap_complete::generate(shell, &mut Cli::command(), "teasel", &mut text);
            }
            Command::Man => {
                man_page(&mut text).map_err(|error| Failure::new(Cause::Other, error))?
            }
        }
        files::print(&String::from_utf8_lossy(&text))
    }
}

/// One page for everything, since the usual page for each subcommand would mean thirty.
fn man_page(page: &mut Vec<u8>) -> std::io::Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true).term_width(72);
    root.build();
    let man = Man::new(root.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;

    let mut roff = Roff::new();
    roff.control("SH", ["COMMANDS"]);
    describe_commands(&mut root, &mut roff);
    let closing = root.get_after_long_help().map(ToString::to_string);
    for section in closing.iter().flat_map(|text| text.split("\n\n")) {
        let (heading, body) = section.split_once(":\n").unwrap_or(("", section));
        roff.control("SH", [heading.to_uppercase().as_str()]);
        verbatim(&mut roff, body);
    }
    roff.to_writer(page)
}

fn describe_commands(parent: &mut clap::Command, roff: &mut Roff) {
    for command in parent.get_subcommands_mut() {
        if command.has_subcommands() {
            describe_commands(command, roff);
        } else {
            roff.control("SS", command.get_bin_name());
            verbatim(roff, &command.render_long_help().to_string());
        }
    }
}

fn verbatim(roff: &mut Roff, text: &str) {
    roff.control("nf", []);
    for line in text.lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
}
