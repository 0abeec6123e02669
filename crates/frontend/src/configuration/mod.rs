//! Finds Teasel's section in an OpenSSL configuration.
//!
//! OpenSSL hides a misspelt key from both modules. A provider can only ask for keys by name. At a
//! key that an engine does not know, OpenSSL gives up the whole file, and programs ignore that.

mod cnf;

use std::path::Path;

pub use cnf::{Cnf, Section};

/// How one generation of OpenSSL configures a module.
#[derive(Debug)]
pub struct Syntax {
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
    list: "engines",
    path_key: "dynamic_path",
    id_key: "engine_id",
    own_keys: &["init", "soft_load", "default_algorithms"],
};

/// A provider of OpenSSL 3.
pub const PROVIDER: Syntax = Syntax {
    list: "providers",
    path_key: "module",
    id_key: "identity",
    own_keys: &["activate", "soft_load"],
};

impl Syntax {
    /// The list of modules, and the name of Teasel's section, if it is on that list.
    pub fn find<'a>(&self, cnf: &'a Cnf) -> Option<(&'a Section, &'a str)> {
        let modules = cnf.get("default", "openssl_conf")?;
        let list = cnf.section(cnf.get(modules, self.list)?)?;
        let (_, section) = list.iter().find(|(name, section)| {
            cnf.get(section, self.id_key)
                .unwrap_or(without_prefix(name))
                == "teasel"
        })?;
        Some((list, section))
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
        let cnf = path.is_file().then(|| Cnf::load(path).ok())??;
        Some(self.settings(cnf.section(self.find(&cnf)?.1)?))
    }
}

/// OpenSSL lets a key be repeated as `1.KEY`, `2.KEY` and so on.
pub fn without_prefix(key: &str) -> &str {
    key.split_once('.').map_or(key, |(_, rest)| rest)
}
