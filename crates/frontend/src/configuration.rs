//! Finds Teasel's section in an OpenSSL configuration.
//!
//! OpenSSL hides a misspelt key from both modules. A provider can only ask for keys by name. At a
//! key that an engine does not know, OpenSSL gives up the whole file, and programs ignore that.

use std::path::Path;

use teasel_cnf::{Cnf, Generation, Libcrypto, Section};

/// How one generation of OpenSSL configures a module.
#[derive(Debug)]
pub struct Syntax {
    /// The OpenSSL that loads such modules.
    pub generation: Generation,
    /// The key that names the list of modules.
    pub list: &'static str,
    /// The key that names the module's file.
    pub path_key: &'static str,
    id_key: &'static str,
    /// The other keys of a module's section that OpenSSL reads itself.
    own_keys: &'static [&'static str],
}

/// An engine of OpenSSL 1.1.1.
pub const ENGINE: Syntax = Syntax {
    generation: Generation::OneOne,
    list: "engines",
    path_key: "dynamic_path",
    id_key: "engine_id",
    own_keys: &["init", "soft_load", "default_algorithms"],
};

/// A provider of OpenSSL 3.
pub const PROVIDER: Syntax = Syntax {
    generation: Generation::Three,
    list: "providers",
    path_key: "module",
    id_key: "identity",
    own_keys: &["activate", "soft_load"],
};

impl Syntax {
    /// The list of modules, and the name of Teasel's section, if it is on that list.
    pub fn find(&self, cnf: &Cnf<'_>) -> Option<(Vec<(String, String)>, String)> {
        let is_teasel = |(name, section): &&(String, String)| {
            let entries = cnf.section(section).unwrap_or_default();
            value(&entries, self.id_key).unwrap_or(without_prefix(name)) == "teasel"
        };
        modules(cnf, self.list).iter().find_map(|name| {
            let list = cnf.section(name)?;
            let section = list.iter().find(is_teasel)?.1.clone();
            Some((list, section))
        })
    }

    /// The keys and values of `section` that are left to Teasel.
    pub fn settings(&self, section: &Section) -> Vec<(String, String)> {
        let is_openssls =
            |key: &str| key == self.id_key || key == self.path_key || self.own_keys.contains(&key);
        let ours = section
            .iter()
            .filter(|(key, _)| !is_openssls(without_prefix(key)));
        ours.cloned().collect()
    }

    /// The same for Teasel's section in a file. `None` if it has none, or cannot be read twice.
    pub fn settings_in(&self, path: &Path) -> Option<Vec<(String, String)>> {
        let text = path.is_file().then(|| teasel_cnf::read(path).ok())??;
        let libcrypto = Libcrypto::open(self.generation)?;
        let cnf = libcrypto.parse(&text)?;
        Some(self.settings(&cnf.section(&self.find(&cnf)?.1)?))
    }
}

/// The sections that set up one of OpenSSL's own parts, such as `providers`, in their order.
pub(crate) fn modules(cnf: &Cnf<'_>, part: &str) -> Vec<String> {
    let first = cnf.section("default").unwrap_or_default();
    let list = first.iter().find(|(key, _)| key == "openssl_conf");
    let list = list
        .and_then(|(_, name)| cnf.section(name))
        .unwrap_or_default();
    // Here OpenSSL lets a key be repeated as `KEY.1`, `KEY.2` and so on.
    let is_part = |key: &str| key.rsplit_once('.').map_or(key, |(start, _)| start) == part;
    let chosen = list.into_iter().filter(|(key, _)| is_part(key));
    chosen.map(|(_, section)| section).collect()
}

/// The last value of `key` in a module's section.
pub fn value<'a>(section: &'a Section, key: &str) -> Option<&'a str> {
    let entry = section.iter().rfind(|(it, _)| without_prefix(it) == key);
    Some(&entry?.1)
}

/// OpenSSL lets a key be repeated as `1.KEY`, `2.KEY` and so on.
pub fn without_prefix(key: &str) -> &str {
    key.split_once('.').map_or(key, |(_, rest)| rest)
}
