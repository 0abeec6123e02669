//! OpenSSL 3's default properties, which can hide every algorithm of the provider.

use teasel_cnf::Cnf;

use crate::configuration::modules;

/// The default properties that a configuration ends up with.
pub fn defaults(cnf: &Cnf<'_>) -> String {
    let sections = modules(cnf, "alg_section")
        .into_iter()
        .filter_map(|name| cnf.section(&name));
    sections
        .flatten()
        .fold(String::new(), |earlier, (key, value)| match key.as_str() {
            "default_properties" => value,
            "fips_mode" => {
                let others = earlier.split(',').filter(|clause| !clause.contains("fips"));
                let is_on = matches!(&*value.to_ascii_lowercase(), "true" | "y" | "yes");
                others
                    .chain(is_on.then_some("fips=yes"))
                    .collect::<Vec<_>>()
                    .join(",")
            }
            _ => earlier,
        })
}

/// The first clause of `query` that the provider's algorithms do not meet. Their only property is
/// `provider=teasel`, and OpenSSL takes one that is missing for `no`.
pub fn excluding_teasel(query: &str) -> Option<&str> {
    let clauses = query.split(',').map(str::trim);
    let mut demands = clauses.filter(|it| !it.is_empty() && !it.starts_with(['?', '-']));
    demands.find(|clause| {
        let (name, value) = clause.split_once('=').unwrap_or((clause, "yes"));
        let is_provider = name
            .trim_end_matches([' ', '!'])
            .eq_ignore_ascii_case("provider");
        let own = if is_provider { "teasel" } else { "no" };
        value
            .trim_matches([' ', '"', '\''])
            .eq_ignore_ascii_case(own)
            == name.ends_with('!')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_demand_that_teasel_does_not_meet_excludes_it() {
        for query in [
            "",
            "?fips=yes",
            "-fips",
            "fips=no",
            "fips!=yes",
            "provider = Teasel",
        ] {
            assert_eq!(excluding_teasel(query), None, "{query}");
        }
        for clause in [
            "fips=yes",
            "fips",
            "fips != no",
            "provider=default",
            "provider!=teasel",
        ] {
            assert_eq!(
                excluding_teasel(&format!("?provider=teasel, {clause}")),
                Some(clause)
            );
        }
    }
}
