//! Counts of tests, read from what the suites print.

use std::fmt;
use std::iter::Sum;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

impl Tally {
    /// Of a single test.
    pub fn of_one(passed: bool) -> Self {
        Self {
            passed: passed.into(),
            failed: (!passed).into(),
            skipped: 0,
        }
    }

    /// Adds up Rust's `test result:` lines, and lines like this type's own text.
    pub fn from_output(output: &str) -> Self {
        output.lines().filter_map(Self::from_line).sum()
    }

    fn from_line(line: &str) -> Option<Self> {
        let counts = match line.strip_prefix("test result: ") {
            Some(result) => result.split_once(". ")?.1,
            None => line,
        };
        let mut counts = counts.split([',', ';']).map(str::trim);
        let mut count = |words: &[&str]| {
            let (number, word) = counts.next()?.split_once(' ')?;
            number.parse().ok().filter(|_| words.contains(&word))
        };
        Some(Self {
            passed: count(&["passed"])?,
            failed: count(&["failed"])?,
            skipped: count(&["ignored", "skipped"]).unwrap_or(0),
        })
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            passed: sum.passed + tally.passed,
            failed: sum.failed + tally.failed,
            skipped: sum.skipped + tally.skipped,
        })
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)?;
        if self.skipped > 0 {
            write!(formatter, ", {} skipped", self.skipped)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_summary_are_counted_and_nothing_else() {
        let output = "\
test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 9 filtered out; finished in 0.00s
test result: FAILED. 10 passed; 2 failed; 0 ignored; 0 measured; 0 filtered out
expected 7 passed, 7 failed
5 passed the test, 1 failed
100 passed, 4 failed
";
        assert_eq!(
            Tally::from_output(output).to_string(),
            "113 passed, 6 failed, 1 skipped"
        );
    }
}
