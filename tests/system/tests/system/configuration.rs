//! What is tested differs from what ships only as these lists say.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use xtask::{Core, Crypto, Firmware, Production};

type Configuration = BTreeMap<String, String>;

/// Each name stands for all variables that begin with it.
const SHIMMED: &[(&str, &str)] = &[("CFG_TEASEL_SHIM", "QEMU has no CAAM, SNVS or TZASC")];

#[rustfmt::skip]
const TUNED: &[(&str, &str)] = &[
    ("CFG_NXP_CAAM CFG_CAAM_ CFG_DBG_CAAM_ CFG_JR_", "the driver that gives the device key and the seed"),
    ("CFG_IMX_CAAM", "the stub that hands the CAAM to Linux where there is no driver"),
    ("CFG_CORE_BIGNUM_MAX_BITS", "that driver wants room for its blobs"),
    ("CFG_IMX_CSU CFG_TZC380 CFG_TZASC_REGION0_SECURE CFG_TEASEL_LOCK_SRC", "the bus protects secure RAM"),
    ("CFG_RPMB_FS CFG_REE_FS_INTEGRITY_RPMB", "storage is anchored in RPMB"),
    ("CFG_INSECURE CFG_TEASEL_PRODUCTION", "no stubs, and no keys on an unprotected device"),
    ("CFG_WITH_STATS", "only tests watch the core's heap"),
    ("CFG_TEE_CORE_LOG_LEVEL CFG_TEE_TA_LOG_LEVEL CFG_TEE_CORE_TA_TRACE", "no logs"),
];

/// All that the device key, and the storage keys derived from it, depend on.
const DEVICE_KEY: [(&str, &str); 6] = [
    ("CFG_NXP_CAAM_BLOB_DRV", "y"),
    ("CFG_CAAM_INC_PRIBLOB", "n"),
    ("CFG_IMX_SNVS", "y"),
    ("CFG_IMX_OCOTP", "y"),
    ("CFG_CORE_HUK_SUBKEY_COMPAT", "y"),
    ("CFG_CORE_HUK_SUBKEY_COMPAT_USE_OTP_DIE_ID", "y"),
];

#[test]
fn the_emulated_firmwares_differ_from_production_only_as_listed() -> Result<()> {
    let production = || Core::production(&Production::default());
    let real = production()?.configuration()?;
    assert_eq!(value(&real, "CFG_TEASEL_ACCEL"), "y");
    assert_eq!(value(&real, "CFG_WITH_SOFTWARE_PRNG"), "y");

    let shimmed = production()?.with_shim()?.configuration()?;
    assert_differences(&real, &shimmed, SHIMMED);
    let tuned = Core::emulated(Firmware::Tuned, true)?.configuration()?;
    assert_differences(&real, &tuned, TUNED);
    Ok(())
}

#[test]
fn the_choice_of_cryptography_leaves_the_device_key_alone() -> Result<()> {
    for (crypto, uses_drivers) in [(Crypto::Tuned, "n"), (Crypto::Caam, "y")] {
        let choices = Production {
            crypto,
            ..Production::default()
        };
        let configuration = Core::production(&choices)?.configuration()?;
        assert_eq!(value(&configuration, "CFG_NXP_CAAM_RSA_DRV"), uses_drivers);
        for (name, released) in DEVICE_KEY {
            assert_eq!(value(&configuration, name), released, "{name}, {crypto:?}");
        }
    }
    Ok(())
}

#[test]
fn a_core_with_the_shim_is_refused_for_an_image() -> Result<()> {
    let shimmed = Core::production(&Production::default())?.with_shim()?;
    assert!(xtask::refuse_shim(&shimmed.build()?).is_err());
    xtask::refuse_shim(&Core::emulated(Firmware::Tuned, true)?.build()?)
}

#[track_caller]
fn assert_differences(real: &Configuration, other: &Configuration, allowed: &[(&str, &str)]) {
    let names: BTreeSet<_> = real.keys().chain(other.keys()).collect();
    let differs = |name: &&String| value(real, name) != value(other, name);
    let mut differing: Vec<_> = names.into_iter().filter(differs).collect();
    for (starts, reason) in allowed {
        for start in starts.split(' ') {
            let before = differing.len();
            differing.retain(|name| !name.starts_with(start));
            assert!(
                differing.len() < before,
                "{start} no longer differs ({reason})"
            );
        }
    }
    assert!(differing.is_empty(), "no reason is given for {differing:?}");
}

/// An option that is not set is off.
fn value<'a>(configuration: &'a Configuration, name: &str) -> &'a str {
    let set = configuration.get(name).filter(|value| !value.is_empty());
    set.map_or("n", String::as_str)
}
