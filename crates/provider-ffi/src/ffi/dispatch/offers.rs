//! The algorithms of every operation, in the form that OpenSSL reads.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int};
use std::ptr;

use super::entries::Entries;
use crate::ffi::sys::OSSL_ALGORITHM;

/// All that a provider offers.
#[derive(Default)]
pub struct Offers {
    /// A terminated list for each operation.
    lists: BTreeMap<c_int, Vec<OSSL_ALGORITHM>>,
    /// What the lists point into.
    parts: Vec<(CString, Entries)>,
}

// SAFETY: the pointers lead to static strings and to `parts`, and nothing is written through them.
unsafe impl Send for Offers {}
// SAFETY: as above.
unsafe impl Sync for Offers {}

/// A table of any operation.
pub struct Implementation {
    operation: c_int,
    entries: Entries,
}

impl Implementation {
    pub(super) fn new(operation: c_int, entries: Entries) -> Implementation {
        Implementation { operation, entries }
    }
}

const END: OSSL_ALGORITHM = OSSL_ALGORITHM {
    algorithm_names: ptr::null(),
    property_definition: ptr::null(),
    implementation: ptr::null(),
    algorithm_description: ptr::null(),
};

impl Offers {
    /// Adds an algorithm that has the property `provider=teasel`, and `properties` if any.
    pub fn add(
        &mut self,
        names: &'static CStr,
        properties: &str,
        table: impl Into<Implementation>,
    ) {
        let Implementation { operation, entries } = table.into();
        let properties = format!("provider=teasel,{properties}");
        let properties = CString::new(properties.trim_end_matches(','));
        let properties = properties.expect("properties are literals without NUL");
        let algorithm = OSSL_ALGORITHM {
            algorithm_names: names.as_ptr(),
            property_definition: properties.as_ptr(),
            implementation: entries.as_ptr(),
            algorithm_description: ptr::null(),
        };
        let list = self.lists.entry(operation).or_insert_with(|| vec![END]);
        list.insert(list.len() - 1, algorithm);
        self.parts.push((properties, entries));
    }

    /// Whether there is any algorithm for `operation`.
    pub fn has(&self, operation: c_int) -> bool {
        self.lists.contains_key(&operation)
    }

    pub(super) fn list(&self, operation: c_int) -> *const OSSL_ALGORITHM {
        self.lists.get(&operation).map_or(ptr::null(), Vec::as_ptr)
    }
}
