//! Reads an OpenSSL configuration file as OpenSSL does, as far as Teasel needs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const DEFAULT: &str = "default";
const FILE_LEN: u64 = 1024 * 1024;
const VALUE_LEN: usize = 64 * 1024;
const FILES: usize = 64;

/// A section's keys and values, in order.
pub type Section = [(String, String)];

/// A configuration, with all that it includes.
#[derive(Debug, Default)]
pub struct Cnf {
    sections: HashMap<String, Vec<(String, String)>>,
    /// OpenSSL passes over these in silence.
    pub missing_includes: Vec<PathBuf>,
    current: String,
    files: usize,
}

impl Cnf {
    /// Reads the file. A failure says where and why.
    pub fn load(path: &Path) -> Result<Cnf, String> {
        let mut cnf = Cnf {
            current: DEFAULT.into(),
            ..Cnf::default()
        };
        cnf.read(path)?;
        Ok(cnf)
    }

    /// The section of this name.
    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.get(name).map(Vec::as_slice)
    }

    /// The value in `section`, or else in the default section.
    pub fn get(&self, section: &str, name: &str) -> Option<&str> {
        let find = |section| self.section(section)?.iter().find(|(key, _)| key == name);
        Some(&find(section).or_else(|| find(DEFAULT))?.1)
    }

    fn read(&mut self, path: &Path) -> Result<(), String> {
        self.files += 1;
        if self.files > FILES {
            return Err(format!("it includes itself, or more than {FILES} files"));
        }
        let mut content = Vec::new();
        let outcome =
            File::open(path).and_then(|file| file.take(FILE_LEN + 1).read_to_end(&mut content));
        if outcome.map_err(|error| format!("{}: {error}", path.display()))? as u64 > FILE_LEN {
            return Err(format!("{} has more than {FILE_LEN} bytes", path.display()));
        }
        let text = String::from_utf8_lossy(&content);
        let mut statement = String::new();
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            match line
                .strip_suffix('\\')
                .filter(|start| !start.ends_with('\\'))
            {
                Some(start) => statement += start,
                None => self
                    .statement((std::mem::take(&mut statement) + line).trim())
                    .map_err(|why| why.at(path, index + 1))?,
            }
        }
        Ok(())
    }

    fn statement(&mut self, line: &str) -> Result<(), Problem> {
        if line.is_empty() || line.starts_with('#') || line.starts_with(".pragma") {
            return Ok(());
        }
        if let Some(header) = line.strip_prefix('[') {
            let (name, _) = header
                .split_once(']')
                .ok_or(Problem::here("a ']' is missing"))?;
            self.current = name.trim().into();
            self.sections.entry(self.current.clone()).or_default();
            return Ok(());
        }
        if let Some(path) = line.strip_prefix(".include") {
            let path = self.expand(&self.current, path.trim_start().trim_start_matches('='))?;
            return self.include(Path::new(&path)).map_err(Problem::Included);
        }
        let (name, value) = line
            .split_once('=')
            .ok_or(Problem::here("a '=' is missing"))?;
        let (section, name) = name
            .trim()
            .split_once("::")
            .unwrap_or((&self.current, name.trim()));
        let value = self.expand(section, value)?;
        let section = self.sections.entry(section.into()).or_default();
        section.retain(|(earlier, _)| earlier != name);
        section.push((name.into(), value));
        Ok(())
    }

    fn include(&mut self, path: &Path) -> Result<(), String> {
        if !path.exists() {
            self.missing_includes.push(path.into());
            return Ok(());
        }
        let Ok(directory) = fs::read_dir(path) else {
            return self.read(path);
        };
        let is_cnf = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| it == "cnf" || it == "conf")
        };
        let mut paths = directory.flatten().map(|entry| entry.path()).filter(is_cnf);
        paths.try_for_each(|path| self.read(&path))
    }

    /// Removes quotes, escapes and the comment, and replaces variables.
    fn expand(&self, section: &str, text: &str) -> Result<String, Problem> {
        let mut value = String::new();
        let mut characters = text.trim().chars();
        while let Some(next) = characters.next() {
            match next {
                '#' => break,
                '\\' => value.extend(characters.next()),
                '"' | '\'' => value.extend(characters.by_ref().take_while(|c| *c != next)),
                '$' => {
                    let (name, rest) = variable_name(characters.as_str());
                    value += &self.variable(section, name)?;
                    characters = rest.chars();
                }
                _ => value.push(next),
            }
            if value.len() > VALUE_LEN {
                return Err(Problem::here("the value is too long"));
            }
        }
        Ok(value.trim_end().into())
    }

    fn variable(&self, section: &str, full_name: &str) -> Result<String, Problem> {
        let (section, name) = full_name.split_once("::").unwrap_or((section, full_name));
        let from_environment = (section == "ENV")
            .then(|| std::env::var(name).ok())
            .flatten();
        from_environment
            .or_else(|| self.get(section, name).map(String::from))
            .ok_or_else(|| Problem::here(&format!("the variable {full_name} has no value")))
    }
}

enum Problem {
    Here(String),
    Included(String),
}

impl Problem {
    fn here(why: &str) -> Problem {
        Problem::Here(why.into())
    }

    fn at(self, path: &Path, line: usize) -> String {
        match self {
            Problem::Here(why) => format!("line {line} of {}: {why}", path.display()),
            Problem::Included(message) => message,
        }
    }
}

/// Splits what follows a `$` into the variable's name and the rest.
fn variable_name(text: &str) -> (&str, &str) {
    if let Some(inner) = text.strip_prefix(['{', '(']) {
        return inner.split_once(['}', ')']).unwrap_or((inner, ""));
    }
    let word = |text: &str| {
        text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(text.len())
    };
    let first = word(text);
    let second = text[first..]
        .strip_prefix("::")
        .map_or(0, |name| 2 + word(name));
    text.split_at(first + second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_those_of_the_section_assigned_to() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "a = 1\r\n[ one ]\nb = ${a}\\\n2 # note\ntwo::b = '3#'\ntwo::c = $b-${one::b}\n";
        fs::write(&file, text).unwrap();
        let cnf = Cnf::load(file.path()).unwrap();
        assert_eq!(cnf.get("two", "c"), Some("3#-12"));
    }
}
