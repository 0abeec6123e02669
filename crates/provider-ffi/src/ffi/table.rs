//! Tables of functions and algorithms, in the form that OpenSSL reads.

use std::ffi::{CStr, CString};
use std::{mem, ptr};

use super::slot::Slot;
use super::sys::{Algorithm, Dispatch};

/// A dispatch table.
pub struct Functions(Vec<Dispatch>);

/// The algorithms of one operation.
#[derive(Default)]
pub struct Algorithms {
    list: Vec<Algorithm>,
    /// What `list` points into.
    parts: Vec<(CString, Functions)>,
}

// SAFETY: the pointers lead to static strings and to `parts`, and nothing is written through them.
unsafe impl Send for Algorithms {}
// SAFETY: as above.
unsafe impl Sync for Algorithms {}

impl Dispatch {
    /// The entry that puts `function` in slot `S`.
    pub fn new<S: Slot>(function: S::Function) -> Dispatch {
        Dispatch {
            function_id: S::ID,
            // SAFETY: every slot's type is a function pointer.
            function: Some(unsafe { mem::transmute_copy(&function) }),
        }
    }

    /// The function in slot `S`.
    ///
    /// # Safety
    /// `table` is a terminated table for `S`'s operation.
    pub(super) unsafe fn find<S: Slot>(table: *const Dispatch) -> Option<S::Function> {
        // SAFETY: reading stops at the terminator.
        let entries = (0..).map(|index| unsafe { table.add(index).read() });
        let mut entries = entries.take_while(|entry| entry.function_id != 0);
        let function = entries.find(|entry| entry.function_id == S::ID)?.function?;
        // SAFETY: the number stands for this function type.
        Some(unsafe { mem::transmute_copy(&function) })
    }
}

impl Functions {
    /// A table of all these entries.
    pub fn new(groups: &[&[Dispatch]]) -> Functions {
        let mut entries = groups.concat();
        entries.push(Dispatch {
            function_id: 0,
            function: None,
        });
        Functions(entries)
    }

    pub(super) fn as_ptr(&self) -> *const Dispatch {
        self.0.as_ptr()
    }
}

impl Algorithms {
    /// Adds an algorithm that has the property `provider=teasel`, and `properties` if any.
    pub fn add(&mut self, names: &'static CStr, properties: &str, functions: Functions) {
        let properties = format!("provider=teasel,{properties}");
        let properties = CString::new(properties.trim_end_matches(','));
        let properties = properties.expect("properties are literals without NUL");
        self.list.pop();
        self.list.push(Algorithm {
            algorithm_names: names.as_ptr(),
            property_definition: properties.as_ptr(),
            implementation: functions.as_ptr(),
            algorithm_description: ptr::null(),
        });
        self.list.push(Algorithm {
            algorithm_names: ptr::null(),
            property_definition: ptr::null(),
            implementation: ptr::null(),
            algorithm_description: ptr::null(),
        });
        self.parts.push((properties, functions));
    }

    pub(super) fn as_ptr(&self) -> *const Algorithm {
        self.list
            .first()
            .map_or(ptr::null(), |_| self.list.as_ptr())
    }
}
