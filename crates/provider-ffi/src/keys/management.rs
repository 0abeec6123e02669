//! Key management's entry points.

use std::ffi::c_int;
use std::sync::OnceLock;

use super::generator::{self, Generator};
use super::key::Key;
use super::kind::{Kind, each_kind};
use crate::error::Result;
use crate::ffi::entry::{Opaque, entry, frees};
use crate::ffi::sys::OSSL_OP_KEYMGMT;
use crate::ffi::{Algorithms, Ask, Functions, Params, Query, slot};

macro_rules! of_kind {
    ($kind:expr) => {{
        fn builtin() -> Result<crate::ffi::builtin::Builtin> {
            $kind.builtin(OSSL_OP_KEYMGMT)
        }
        let functions = [
            entry!(keymgmt_new, |_: Opaque| Key::empty($kind)),
            entry!(keymgmt_query_operation_name, |operation: c_int| {
                Ok(Some($kind.operation_name(operation)))
            }),
            entry!(keymgmt_gettable_params, |_: Opaque| {
                builtin()?.describe::<slot::keymgmt_gettable_params>()
            }),
            entry!(keymgmt_settable_params, |_: Opaque| {
                let settable = builtin()?.describe::<slot::keymgmt_settable_params>();
                Ok(settable.unwrap_or(Params::NONE))
            }),
            entry!(keymgmt_import_types, |selection: c_int| {
                builtin()?.describe_parts::<slot::keymgmt_import_types>(selection)
            }),
            entry!(keymgmt_export_types, |selection: c_int| {
                builtin()?.describe_parts::<slot::keymgmt_export_types>(selection)
            }),
            entry!(
                keymgmt_gen_init,
                |_: Opaque, selection: c_int, params: Params| {
                    Generator::new($kind, selection, params)
                }
            ),
            entry!(keymgmt_gen_settable_params, |_: Opaque, _: Opaque| {
                static SETTABLE: OnceLock<crate::ffi::Descriptions> = OnceLock::new();
                let settable = generator::settable($kind)?;
                Ok(SETTABLE.get_or_init(|| settable).params())
            }),
        ];
        ($kind, functions)
    }};
}

pub fn algorithms() -> Result<Algorithms> {
    let common = [
        frees!(keymgmt_free, Key),
        entry!(keymgmt_load, |key: Offered| Ok::<Key, _>(key)),
        entry!(keymgmt_dup, |key: &Key, selection: c_int| key
            .duplicate(selection)),
        entry!(keymgmt_has, |key: Option<&Key>, selection: c_int| {
            key.map_or(Ok(false), |key| key.has(selection))
        }),
        entry!(
            keymgmt_validate,
            |key: &Key, selection: c_int, depth: c_int| key.validate(selection, depth)
        ),
        entry!(keymgmt_match, |key: &Key, other: &Key, selection: c_int| {
            key.matches(other, selection)
        }),
        entry!(
            keymgmt_import,
            |key: &mut Key, selection: c_int, params: Params| key.import(selection, params)
        ),
        entry!(
            keymgmt_export,
            |key: &Key, selection: c_int, callback: Callback| key.export(selection, callback)
        ),
        entry!(keymgmt_get_params, |key: &Key, query: Query| key
            .get_params(query)),
        entry!(keymgmt_set_params, |key: &mut Key, params: Params| key
            .set_params(params)),
        frees!(keymgmt_gen_cleanup, Generator),
        entry!(
            keymgmt_gen_set_template,
            |own: &mut Generator, key: &Key| own.set_template(key)
        ),
        entry!(
            keymgmt_gen_set_params,
            |own: &mut Generator, params: Params| own.set_params(params)
        ),
        entry!(keymgmt_gen, |own: &mut Generator, progress: Callback| own
            .generate(progress)),
    ];
    let mut algorithms = Algorithms::default();
    for (kind, own) in each_kind!(of_kind) {
        let names = kind.builtin(OSSL_OP_KEYMGMT)?.names();
        algorithms.add(names, "", Functions::new(&[&common, &own]));
    }
    Ok(algorithms)
}
