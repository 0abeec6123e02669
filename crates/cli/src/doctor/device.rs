//! What the firmware tells of the device: its fuses, its RAM and its storage.

use gp_transport::{DeviceState, Ta};

use super::chain::Backend;
use super::report::{Finding, Report};

const CHECKS: [&str; 3] = ["device-closed", "secure-ram", "rollback"];

/// Returns the state, if a TA could be asked for it.
pub fn check(report: &mut Report, backend: Option<&Backend>) -> Option<DeviceState> {
    let state = backend.and_then(|backend| {
        let ta = Ta::ALL.iter().find(|ta| backend.has(**ta))?;
        Some(backend.tee.status(*ta).ok()?.device)
    });
    match (state, backend) {
        (Some(state), _) => {
            for (check, finding) in CHECKS.into_iter().zip(findings(state)) {
                report.add(check, finding);
            }
        }
        (None, Some(_)) => {
            report.skip(&CHECKS[..2]);
            let detail = "no TA loads. Production firmware loads none until the eMMC's RPMB key \
                          is written, nor with a store that is older than RPMB's record of it";
            report.add(CHECKS[2], Finding::skipped(detail));
        }
        (None, None) => report.skip(&CHECKS),
    }
    state
}

fn findings(state: DeviceState) -> [Finding; 3] {
    // Production firmware makes no keys until these two are mended.
    let lacking = |detail: &str, fix: &str| match state.guarded {
        true => Finding::failed(detail, fix),
        false => Finding::warning(detail, fix),
    };
    let judge = |fact: Option<bool>, good: &str, bad: Finding| match fact {
        Some(true) => Finding::ok(good),
        Some(false) => bad,
        None => Finding::skipped("unknown: only Teasel's firmware for the i.MX7 tells"),
    };
    [
        judge(
            state.closed,
            "the fuses enforce secure boot",
            lacking(
                "the device is open: it boots any firmware, and its device key is not secret",
                "sign the boot loader, burn the key hash, and close the device",
            ),
        ),
        judge(
            state.secure_ram,
            "the TZASC keeps Linux out of the TEE's RAM",
            lacking(
                "Linux can read the TEE's RAM",
                "boot production firmware from a boot loader that enables the TZASC, \
                 with the RAM's true size in the device tree and in CFG_DDR_SIZE",
            ),
        ),
        judge(
            state.rollback_protected,
            "the firmware takes only the store that RPMB vouches for",
            Finding::warning(
                "root can put an older copy of the store back",
                "use production firmware with an eMMC's RPMB, built without CFG_REE_FS_ALLOW_RESET",
            ),
        ),
    ]
}
