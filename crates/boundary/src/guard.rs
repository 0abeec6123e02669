//! Keeps panics from crossing into C.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why an entry point failed.
#[derive(Debug, Eq, PartialEq)]
pub enum Failure<E> {
    /// It returned this error.
    Error(E),
    /// It has a bug.
    Panic,
}

/// Runs the body of an entry point. If that fails or panics, the cause goes to `report`, and the
/// result is `None`.
#[inline]
pub fn guard<T, E>(
    body: impl FnOnce() -> Result<T, E>,
    report: impl FnOnce(Failure<E>),
) -> Option<T> {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => Failure::Error(error),
        Err(_) => Failure::Panic,
    };
    // If even the report panics, the caller's failure value alone must do.
    let _ = catch_unwind(AssertUnwindSafe(|| report(failure)));
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_and_panics_are_reported_and_go_no_further() {
        let mut seen = Vec::new();
        let mut run = |body: fn() -> Result<u8, u8>| guard(body, |failure| seen.push(failure));
        let results = [run(|| Ok(1)), run(|| Err(2)), run(|| panic!("a bug"))];
        assert_eq!(results, [Some(1), None, None]);
        assert_eq!(seen, [Failure::Error(2), Failure::Panic]);
        assert_eq!(guard(|| Err::<u8, _>(2), |_| panic!("a bug")), None);
    }
}
