//! Doctor's findings, and how they are shown.

use std::fmt::Display;

use serde_json::{Value, json};

use crate::failure::{Cause, Failure, Result};
use crate::terminal::{Format, table};

const CANNOT_CHECK: [&str; 4] = [
    "secure boot: whether the fuses hold your key's hash, and each stage verifies the next",
    "the device key: whether OP-TEE has one of its own, or the all-zero stand-in",
    "random numbers: whether OP-TEE has a hardware source",
    "the TA signing key: whether the firmware trusts any other, and who holds yours",
];

#[derive(Default)]
pub struct Report(Vec<(String, Finding)>);

#[derive(Clone, Debug)]
pub struct Finding {
    pub status: Status,
    detail: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Status {
    Ok,
    Warning,
    Failed,
    Skipped,
}

impl Finding {
    pub fn ok(detail: impl Display) -> Self {
        Self::new(Status::Ok, detail, None)
    }

    pub fn skipped(detail: impl Display) -> Self {
        Self::new(Status::Skipped, detail, None)
    }

    pub fn warning(detail: impl Display, fix: impl Display) -> Self {
        Self::new(Status::Warning, detail, Some(fix.to_string()))
    }

    pub fn failed(detail: impl Display, fix: impl Display) -> Self {
        Self::new(Status::Failed, detail, Some(fix.to_string()))
    }

    fn new(status: Status, detail: impl Display, fix: Option<String>) -> Self {
        let detail = detail.to_string();
        Self {
            status,
            detail,
            fix,
        }
    }
}

impl Report {
    /// Records a finding, and tells whether the checks that depend on it can run.
    pub fn add(&mut self, check: impl Into<String>, finding: Finding) -> bool {
        let passed = finding.status != Status::Failed;
        self.0.push((check.into(), finding));
        passed
    }

    pub fn skip(&mut self, checks: &[&str]) {
        for check in checks {
            self.add(*check, Finding::skipped("needs the failures above mended"));
        }
    }

    pub fn finish(self, format: Format) -> Result {
        let is_failure = |(_, finding): &&(_, Finding)| finding.status == Status::Failed;
        let failures: Vec<_> = self
            .0
            .iter()
            .filter(is_failure)
            .map(|(check, _)| check.as_str())
            .collect();
        format.print(&self.text(), &self.json(failures.is_empty()))?;
        match failures.is_empty() {
            true => Ok(()),
            false => Err(Failure::new(
                Cause::Other,
                format!("failed checks: {}", failures.join(", ")),
            )),
        }
    }

    fn text(&self) -> String {
        let rows = self.0.iter().flat_map(|(check, finding)| {
            let first = [
                finding.status.name().into(),
                check.clone(),
                finding.detail.clone(),
            ];
            let fix = finding.fix.as_ref();
            let second = fix.map(|fix| [String::new(), String::new(), format!("fix: {fix}")]);
            [first].into_iter().chain(second)
        });
        let unchecked = CANNOT_CHECK.map(|item| format!("  - {item}\n")).concat();
        format!("{}\nDoctor cannot check:\n{unchecked}", table(rows))
    }

    fn json(&self, ok: bool) -> Value {
        let checks = self.0.iter().map(
            |(
                check,
                Finding {
                    status,
                    detail,
                    fix,
                },
            )| {
                json!({ "check": check, "status": status.name(), "detail": detail, "fix": fix })
            },
        );
        json!({ "ok": ok, "checks": checks.collect::<Value>(), "cannot_check": CANNOT_CHECK })
    }
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::Warning => "warning",
            Status::Failed => "failed",
            Status::Skipped => "skipped",
        }
    }
}
