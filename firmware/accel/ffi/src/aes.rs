//! The AES key schedule and table.

use teasel_accel::aes::{self, Schedule, Table};

use crate::Span;

#[unsafe(export_name = "teasel_aes_table")]
static TABLE: Table = Table::VALUES;

#[unsafe(no_mangle)]
extern "C" fn teasel_aes_expand_key(key: &Span<u8>, schedule: &mut Schedule) -> usize {
    aes::expand_key(key.get(), schedule, &TABLE).unwrap_or(0)
}
