//! `cargo xtask panics`: which functions of the linked TAs can panic.
//!
//! Link-time optimisation drops the panic handler's marker unless something can reach it. Where the
//! marker stays, the branches in the machine code lead back to the functions that are to blame.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Result, ensure};
use teasel_descriptor::Ta;

use crate::product::{CRASH_COMMAND, link_tas};
use crate::{Target, cache, checkout, files, firmware, step};

const MARKER: &str = "teasel_panic_is_possible";
const LIST: &str = "tas/panics.txt";
/// Where the feature `crash-command` adds a panic.
const CONTROL: &str = "TA_InvokeCommandEntryPoint";
const TARGET: &Target = &Target::ARMHF;

/// Compares the TAs with the list, and returns whether they agree.
pub fn panics() -> Result<bool> {
    for (ta, functions) in inspect(&[CRASH_COMMAND])? {
        let name = ta.name();
        ensure!(
            functions.contains(CONTROL),
            "the check is blind: it missed the panic of the crashable {name} TA"
        );
    }

    let list = String::from_utf8(files::read(&checkout(LIST))?)?;
    let is_name = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let listed: BTreeSet<String> = list.lines().filter(is_name).map(str::to_owned).collect();
    let mut found = BTreeSet::new();
    for (ta, functions) in inspect(&[])? {
        let name = ta.name();
        println!("{name}: {} functions can panic", functions.len());
        for new in functions.difference(&listed) {
            eprintln!("error: in the {name} TA, {new} can panic; see docs/internals/testing.md");
        }
        found.extend(functions);
    }
    for gone in listed.difference(&found) {
        eprintln!("error: {gone} cannot panic; take it out of {LIST}");
    }
    Ok(found == listed)
}

/// The functions that can panic, in each TA as the board's tests build it.
fn inspect(features: &[&str]) -> Result<Vec<(Ta, BTreeSet<String>)>> {
    let directory = checkout("tas/target");
    let _lock = cache::lock(&directory.join("staging"))?;
    let built = link_tas(TARGET, &firmware::dev_kit(TARGET)?, &directory, features)?;
    step::routine("Disassembling the TAs", "mend the errors above", |step| {
        let inspect = |&ta: &Ta| {
            let mut objdump = Command::new(TARGET.tool("objdump"));
            objdump.args(["--disassemble", "--demangle", "--no-show-raw-insn"]);
            let code = step.read(objdump.arg(built.join(ta.name())))?;
            Ok((ta, panicking_functions(&code)))
        };
        Ta::ALL.iter().map(inspect).collect()
    })
}

/// The nearest callers of the marker that are no part of Rust's own libraries. A function of those
/// that has no direct caller is named itself, since a pointer to it must have kept it.
fn panicking_functions(disassembly: &str) -> BTreeSet<String> {
    let mut names = BTreeMap::new();
    let mut callers: BTreeMap<u64, BTreeSet<u64>> = BTreeMap::new();
    let mut current = 0;
    for line in disassembly.lines() {
        if let Some((address, name)) = heading(line) {
            names.insert(address, name);
            current = address;
        } else if let Some(target) = branch(line).filter(|&target| target != current) {
            callers.entry(target).or_default().insert(current);
        }
    }

    let markers = names.iter().filter(|(_, name)| name.ends_with(MARKER));
    let mut pending: Vec<u64> = markers.map(|(&address, _)| address).collect();
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    while let Some(address) = pending.pop() {
        if !seen.insert(address) {
            continue;
        }
        let name = names[&address];
        match callers.get(&address) {
            Some(callers) if is_runtime(name) => pending.extend(callers),
            _ => _ = found.insert(name.to_owned()),
        }
    }
    found
}

fn is_runtime(name: &str) -> bool {
    let path = name.trim_start_matches('<');
    let libraries = ["core::", "alloc::", "__rustc::"];
    name.ends_with(MARKER) || libraries.iter().any(|library| path.starts_with(library))
}

/// Reads `00001234 <name>:`.
fn heading(line: &str) -> Option<(u64, &str)> {
    let (address, name) = line.strip_suffix(">:")?.split_once(" <")?;
    Some((u64::from_str_radix(address, 16).ok()?, name))
}

/// The target of `1238: bl 5678 <name>`, or of any other branch. Tabs part the fields.
fn branch(line: &str) -> Option<u64> {
    let mut fields = line.split('\t').skip(1);
    fields.next().filter(|mnemonic| mnemonic.starts_with('b'))?;
    u64::from_str_radix(fields.next()?.split_once(" <")?.0, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_blamed_on_the_first_caller_outside_the_runtime() {
        let code = "\
00000010 <ta::teasel_panic_is_possible>:
  10:\tb\t10 <ta::teasel_panic_is_possible>
00000020 <core::panicking::panic>:
  20:\tbl\t10 <ta::teasel_panic_is_possible>
00000030 <ta::indexes>:
  30:\tblcs\t20 <core::panicking::panic>
00000040 <ta::only_calls>:
  40:\tbl\t30 <ta::indexes>
00000050 <<core::Error as core::Debug>::fmt>:
  50:\tb.w\t20 <core::panicking::panic>
";
        let found = Vec::from_iter(panicking_functions(code));
        assert_eq!(found, ["<core::Error as core::Debug>::fmt", "ta::indexes"]);
        assert!(panicking_functions(&code.replace(MARKER, "other")).is_empty());
    }
}
