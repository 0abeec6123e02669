//! The names that one slip makes of a setting's, for places that hold other names too.

use crate::settings::{ALL, is_known};

/// Each setting's name in lower case, with `TEASEL_` in front, or with one letter dropped, added,
/// changed or swapped with the next.
pub fn misspellings() -> impl Iterator<Item = String> {
    let names = ALL.iter().flat_map(|setting| setting.name.to_str());
    names.flat_map(slips).filter(|name| !is_known(name))
}

fn slips(name: &str) -> Vec<String> {
    let mut all = vec![name.to_ascii_lowercase(), format!("TEASEL_{name}")];
    for at in 0..=name.len() {
        let (start, rest) = name.split_at(at);
        let (own, after) = rest.split_at(rest.len().min(1));
        let (next, end) = after.split_at(after.len().min(1));
        all.extend([[start, after].concat(), [start, next, own, end].concat()]);
        for letter in ('A'..='Z').chain(['_', '-']) {
            all.extend([rest, after].map(|end| format!("{start}{letter}{end}")));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_told_from_settings_and_from_other_names() {
        let is_slip = |name| misspellings().any(|slip| slip == name);
        for slip in [
            "TRANSFR",
            "TRASNFER",
            "LOKAL",
            "CALL_LOGS",
            "LOCALBELOW",
            "library",
        ] {
            assert!(is_slip(slip), "{slip}");
        }
        for other in ["TRANSFER", "LOCAL_BELOW", "SOFT_STORE", "CACHE", "PASSWORD"] {
            assert!(!is_slip(other), "{other}");
        }
    }
}
