//! What people see: results, tables, questions and the spinner.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use crate::failure::{Cause, Failure, Result};
use crate::files;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// The one of a result's two forms that was asked for.
    pub fn choose(self, text: &str, json: &Value) -> String {
        match self {
            Format::Text => text.to_owned(),
            Format::Json => format!("{json:#}\n"),
        }
    }

    pub fn print(self, text: &str, json: &Value) -> Result {
        files::print(&self.choose(text, json))
    }

    /// Reports a change. In text it goes to standard error, which leaves standard output for data.
    pub fn announce(self, text: &str, json: &Value) -> Result {
        use io::Write;
        match self {
            Format::Json => self.print(text, json),
            // The change is made, so being unable to say so is no failure.
            Format::Text => writeln!(io::stderr(), "{}", plain(text)).or(Ok(())),
        }
    }

    /// Tells of what is amiss although the command has succeeded.
    pub fn warn(self, warnings: impl IntoIterator<Item = impl AsRef<str>>) {
        use io::Write;
        for warning in warnings {
            let line = match self {
                Format::Text => format!("teasel: warning: {}", plain(warning.as_ref())),
                Format::Json => serde_json::json!({ "warning": warning.as_ref() }).to_string(),
            };
            // The work is done, so being unable to say this is no failure.
            let _ = writeln!(io::stderr(), "{line}");
        }
    }
}

/// `text` with everything that a terminal would obey, or that reorders text, written as an escape.
pub fn plain(text: &str) -> String {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| match is_active(c) {
            true => c.escape_default().to_string(),
            false => c.to_string(),
        })
        .collect()
}

/// As [`plain`], but keeping line ends.
pub fn plain_lines(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(plain).collect();
    lines.join("\n")
}

/// Aligned columns.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows
        .into_iter()
        .map(|row| row.map(|cell| plain(&cell)))
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let cells = rows.iter().map(|row| row[column].chars().count());
        cells.max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths);
        let line: String = cells
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// A table under `headings`, or nothing if there are no rows.
pub fn listing<const N: usize>(headings: [&str; N], rows: Vec<[String; N]>) -> String {
    let headings = (!rows.is_empty()).then(|| headings.map(String::from));
    table(headings.into_iter().chain(rows))
}

/// Asks before something that cannot be undone.
pub fn confirm(question: &str) -> Result {
    if !io::stdin().is_terminal() {
        let message = format!("{question} There is no terminal to ask on; pass --yes.");
        return Err(Failure::new(Cause::Usage, message));
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    let answered = io::stdin().read_line(&mut answer).is_ok();
    if answered && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        return Ok(());
    }
    Err(Failure::new(Cause::Other, "nothing was changed"))
}

/// Runs `work` behind a spinner, which shows only if standard error is a terminal.
pub fn with_spinner<T>(message: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let spinner = ProgressBar::new_spinner()
        .with_style(ProgressStyle::default_spinner().tick_chars("|/-\\ "))
        .with_message(message.to_owned());
    spinner.enable_steady_tick(Duration::from_millis(150));
    let result = work();
    spinner.finish_and_clear();
    result
}
