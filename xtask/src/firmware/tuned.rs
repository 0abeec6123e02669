//! What the tuned firmware adds to OP-TEE.

use anyhow::Result;

use super::Tuning;

pub fn tuning() -> Result<Tuning> {
    Ok(Tuning {
        options: vec!["CFG_CC_OPT_LEVEL=2".into()],
        ..Tuning::default()
    })
}
