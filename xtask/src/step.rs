//! Named steps: progress with times, a log, a deadline, and a remedy when they fail.

use std::fs::File;
use std::io::Write;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use crate::{cache, files};

/// No single program of a build may take longer.
pub const DEADLINE: Duration = Duration::from_secs(45 * 60);

static SHOW_ROUTINE: AtomicBool = AtomicBool::new(false);

/// Also reports the steps that run every time, once they have taken a few seconds.
pub fn show_routine_steps() {
    SHOW_ROUTINE.store(true, Ordering::Relaxed);
}

/// Runs programs on behalf of one step.
pub struct Step {
    log: File,
}

impl Step {
    /// Runs `command` to success, with its output in the log.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let status = self.logged(command)?.stdout(self.log.try_clone()?).status();
        check(command, status?)
    }

    /// Runs `command` to success and returns its standard output.
    pub fn read(&self, command: &mut Command) -> Result<String> {
        let (output, outcome) = self.try_read(command)?;
        outcome.map(|()| output)
    }

    /// Like [`Step::read`], but a failed command's output is kept.
    pub fn try_read(&self, command: &mut Command) -> Result<(String, Result<()>)> {
        let output = self.logged(command)?.output()?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        Ok((text, check(command, output.status)))
    }

    fn logged(&self, command: &Command) -> Result<Command> {
        let arguments: Vec<_> = command.get_args().collect();
        writeln!(&self.log, "$ {:?} {arguments:?}", command.get_program())?;
        let mut command = supervised(command, DEADLINE);
        command.stderr(self.log.try_clone()?);
        Ok(command)
    }
}

/// Performs a step that is seldom needed, and says so.
pub fn perform<T>(title: &str, remedy: &str, work: impl FnOnce(&Step) -> Result<T>) -> Result<T> {
    with_progress(title, Some(Duration::ZERO), || logged(title, remedy, work))
}

/// Performs a step that runs every time and usually finds nothing to do.
pub fn routine<T>(title: &str, remedy: &str, work: impl FnOnce(&Step) -> Result<T>) -> Result<T> {
    let shown = SHOW_ROUTINE.load(Ordering::Relaxed);
    let delay = shown.then_some(Duration::from_secs(2));
    with_progress(title, delay, || logged(title, remedy, work))
}

/// A copy of `command` whose whole process group ends at the deadline, or when the calling
/// thread does.
pub fn supervised(command: &Command, deadline: Duration) -> Command {
    let mut outer = Command::new("setpriv");
    outer
        .args(["--pdeathsig", "TERM", "timeout", "--kill-after=10"])
        .arg(deadline.as_secs().to_string())
        .arg(command.get_program())
        .args(command.get_args())
        .stdin(Stdio::null());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    if let Some(directory) = command.get_current_dir() {
        outer.current_dir(directory);
    }
    outer
}

/// Turns the status of a [`supervised`] command into an error that names it.
pub fn check(command: &Command, status: ExitStatus) -> Result<()> {
    let program = command.get_program().display();
    match status.code() {
        Some(0) => Ok(()),
        Some(124) => bail!("{program} passed its deadline"),
        _ => bail!("{program} failed ({status})"),
    }
}

fn logged<T>(title: &str, remedy: &str, work: impl FnOnce(&Step) -> Result<T>) -> Result<T> {
    let logs = cache::directory()?.join("logs");
    files::create_dir(&logs)?;
    let log = tempfile::Builder::new()
        .prefix("step-")
        .suffix(".log")
        .append(true)
        .tempfile_in(logs)
        .context("cannot create a log in the cache")?;
    let step = Step {
        log: log.as_file().try_clone()?,
    };
    work(&step).or_else(|cause| {
        let (_, path) = log.keep()?;
        let end = files::tail(&files::read(&path)?, 40);
        let path = path.display();
        Err(anyhow!(
            "{title}: {cause:#}\n--- end of {path}\n{end}\n---\nRemedy: {remedy}"
        ))
    })
}

/// Announces `work` once it has outlasted `delay`, then every minute, and at its end.
fn with_progress<T>(
    title: &str,
    delay: Option<Duration>,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Some(delay) = delay else {
        return work();
    };
    let start = Instant::now();
    let (finish, finished) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            if !delay.is_zero() && finished.recv_timeout(delay).is_ok() {
                return;
            }
            eprintln!("==> {title}");
            loop {
                let news = match finished.recv_timeout(Duration::from_secs(60)) {
                    Err(RecvTimeoutError::Timeout) => None,
                    Ok(true) => Some("done in"),
                    Ok(false) | Err(RecvTimeoutError::Disconnected) => Some("failed after"),
                };
                let seconds = start.elapsed().as_secs();
                eprintln!("    {} {seconds} s", news.unwrap_or("still working after"));
                if news.is_some() {
                    return;
                }
            }
        });
        let result = work();
        // The reporter listens until it has this message.
        let _ = finish.send(result.is_ok());
        drop(finish);
        result
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_past_its_deadline_is_stopped_and_named() {
        let mut command = Command::new("sleep");
        command.arg("600");
        let status = supervised(&command, Duration::from_secs(1)).status();
        let error = check(&command, status.unwrap()).unwrap_err();
        assert_eq!(error.to_string(), "sleep passed its deadline");
    }
}
