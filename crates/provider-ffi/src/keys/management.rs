//! Key management's entry points.

use std::sync::OnceLock;

use super::generator::{self, Generator};
use super::key::Key;
use super::kind::{Kind, each_kind};
use crate::ffi::sys::OSSL_OP_KEYMGMT;
use crate::ffi::{Ask, Descriptions, Offers, Params, Result, dispatch, slot};

pub fn offer(offers: &mut Offers) -> Result<()> {
    let common = dispatch::KeyManagement::<Key, Generator>::new()
        .keymgmt_load(Ok)
        .keymgmt_dup(Key::duplicate)
        .keymgmt_has(|key, selection| key.map_or(Ok(false), |key| key.has(selection)))
        .keymgmt_validate(Key::validate)
        .keymgmt_match(Key::matches)
        .keymgmt_import(Key::import)
        .keymgmt_export(Key::export)
        .keymgmt_get_params(Key::get_params)
        .keymgmt_set_params(Key::set_params)
        .keymgmt_gen_set_template(Generator::set_template)
        .keymgmt_gen_set_params(Generator::set_params)
        .keymgmt_gen(Generator::generate);
    macro_rules! of_kind {
        ($kind:expr) => {{
            let builtin = || $kind.builtin(OSSL_OP_KEYMGMT);
            static SETTABLE: OnceLock<Descriptions> = OnceLock::new();
            let settable = generator::settable($kind)?;
            SETTABLE.get_or_init(|| settable);
            let table = common
                .clone()
                .keymgmt_new(|| Key::empty($kind))
                .keymgmt_query_operation_name(|operation| Ok($kind.operation_name(operation)))
                .keymgmt_gettable_params(move || {
                    builtin()?.describe::<slot::keymgmt_gettable_params>()
                })
                .keymgmt_settable_params(move || {
                    let settable = builtin()?.describe::<slot::keymgmt_settable_params>();
                    Ok(settable.unwrap_or(Params::NONE))
                })
                .keymgmt_import_types(move |selection| {
                    builtin()?.describe_parts::<slot::keymgmt_import_types>(selection)
                })
                .keymgmt_export_types(move |selection| {
                    builtin()?.describe_parts::<slot::keymgmt_export_types>(selection)
                })
                .keymgmt_gen_init(|selection, params| Generator::new($kind, selection, params))
                .keymgmt_gen_settable_params(|| {
                    Ok(SETTABLE.get().map_or(Params::NONE, Descriptions::params))
                });
            offers.add(builtin()?.names(), "", table);
        }};
    }
    each_kind!(of_kind);
    Ok(())
}
