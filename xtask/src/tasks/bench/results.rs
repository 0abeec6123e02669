//! Measurements, and their JSON file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::plan::{Setup, on_openssl_3};
use crate::files;

#[derive(Default)]
pub struct Results(Vec<Measurement>);

#[derive(Debug, Deserialize, Serialize)]
pub struct Measurement {
    pub setup: Setup,
    pub operation: String,
    pub route: String,
    pub size: u64,
    pub value: f64,
    pub unit: String,
    pub samples: u32,
    /// An estimate for a Cortex-A7.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cycles: Option<f64>,
}

impl Measurement {
    /// Reads a line `SIZE VALUE SAMPLES`.
    pub fn parse(setup: Setup, operation: &str, route: &str, line: &str) -> Result<Self> {
        let mut words = line.split(' ');
        let mut next = || {
            words
                .next()
                .with_context(|| format!("not a measurement: {line:?}"))
        };
        let unit = match operation.split('-').next() {
            Some("memory" | "flash") => "bytes",
            Some("threads") => "times one thread",
            Some("signers") => "times one process",
            _ => "instructions",
        };
        Ok(Self {
            setup,
            operation: operation.to_owned(),
            route: route.to_owned(),
            size: next()?.parse()?,
            value: next()?.parse()?,
            unit: unit.to_owned(),
            samples: next()?.parse()?,
            cycles: None,
        })
    }

    fn key(&self) -> (Setup, &str, &str, u64) {
        (self.setup, &self.operation, &self.route, self.size)
    }
}

impl Results {
    /// A missing file holds no results.
    pub fn load(file: &Path) -> Result<Self> {
        if !file.exists() {
            return Ok(Self::default());
        }
        let measurements = serde_json::from_slice(&files::read(file)?);
        Ok(Self(measurements.with_context(|| {
            format!("cannot read {}", file.display())
        })?))
    }

    /// Writes a measurement a line, so that two files compare well.
    pub fn save(&self, file: &Path) -> Result<()> {
        let lines: Vec<_> = self
            .0
            .iter()
            .map(serde_json::to_string)
            .collect::<Result<_, _>>()?;
        Ok(fs::write(file, format!("[\n{}\n]\n", lines.join(",\n")))?)
    }

    /// Replaces an earlier measurement of the same thing.
    pub fn insert(&mut self, measurement: Measurement) {
        self.0.retain(|old| old.key() != measurement.key());
        self.0.push(measurement);
        self.0.sort_by(|a, b| a.key().cmp(&b.key()));
    }

    pub fn find(
        &self,
        setup: Setup,
        operation: &str,
        route: &str,
        size: u64,
    ) -> Option<&Measurement> {
        self.0
            .iter()
            .find(|m| m.key() == (setup, operation, route, size))
    }

    pub fn value(&self, setup: Setup, operation: &str, route: &str, size: u64) -> Option<f64> {
        let found = self.find(setup, operation, route, size);
        found.map(|measurement| measurement.value)
    }

    /// Speed over that of the same release of OpenSSL, in the same boot.
    pub fn speed(&self, setup: Setup, operation: &str, route: &str, size: u64) -> Option<f64> {
        let native = if on_openssl_3(route) {
            "native-3"
        } else {
            "native"
        };
        Some(
            self.value(setup, operation, native, size)?
                / self.value(setup, operation, route, size)?,
        )
    }

    /// The sizes that a route was measured at, in order.
    pub fn sizes(&self, setup: Setup, operation: &str, route: &str) -> Vec<u64> {
        let matching = self
            .0
            .iter()
            .filter(|m| m.key() == (setup, operation, route, m.size));
        matching.map(|measurement| measurement.size).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_measurement_replaces_the_old_and_is_compared_with_its_own_openssl() -> Result<()> {
        let mut results = Results::default();
        for (route, line) in [
            ("native", "16 100 9"),
            ("native-3", "16 300 9"),
            ("provider", "16 999 9"),
            ("provider", "16 400 9"),
        ] {
            results.insert(Measurement::parse(Setup::Tuned, "sha256", route, line)?);
        }
        assert_eq!(
            results.speed(Setup::Tuned, "sha256", "provider", 16),
            Some(0.75)
        );
        assert_eq!(results.speed(Setup::Stock, "sha256", "provider", 16), None);
        Ok(())
    }
}
