//! Reads the three numbers that Linux gives to libteec and that no function hands on.
//!
//! Callers allocate libteec's structures, so `tee_client_api.h` declares their fields, and each
//! soname fixes their layout. They are only ever read, as plain bytes, and a number counts only
//! if what we know already is in its place beside it.

use std::ffi::c_int;
use std::mem::offset_of;

use optee_teec_sys::{TEEC_Context, TEEC_Session, TEEC_SharedMemory};

/// `TEEC_SharedMemory` of soname 1. Soname 2 gathers the fields from `id` on in a structure, which
/// moves them on 64-bit machines.
#[repr(C)]
struct SharedMemoryV1 {
    buffer: usize,
    size: usize,
    flags: u32,
    id: c_int,
    alloced_size: usize,
    shadow_buffer: usize,
    registered_fd: c_int,
}

struct MemoryLayout {
    alloced_size: usize,
    shadow_buffer: usize,
    registered_fd: usize,
}

/// The library's name does not tell which applies, because it may be a wrapper around libteec.
const MEMORY_LAYOUTS: [MemoryLayout; 2] = [
    MemoryLayout {
        alloced_size: offset_of!(TEEC_SharedMemory, imp.alloced_size),
        shadow_buffer: offset_of!(TEEC_SharedMemory, imp.shadow_buffer),
        registered_fd: offset_of!(TEEC_SharedMemory, imp.registered_fd),
    },
    MemoryLayout {
        alloced_size: offset_of!(SharedMemoryV1, alloced_size),
        shadow_buffer: offset_of!(SharedMemoryV1, shadow_buffer),
        registered_fd: offset_of!(SharedMemoryV1, registered_fd),
    },
];

/// The device's descriptor, if the context is libteec's. Only the kernel can confirm that.
pub(super) fn device_fd(context: &[u8]) -> Option<c_int> {
    descriptor(context, offset_of!(TEEC_Context, imp.fd))
}

/// The driver's number for a session of the context at `context`.
pub(super) fn session_id(session: &[u8], context: usize) -> Option<u32> {
    let id = field(session, offset_of!(TEEC_Session, imp.session_id))?;
    (word(session, offset_of!(TEEC_Session, imp.ctx))? == context).then(|| u32::from_ne_bytes(id))
}

/// The descriptor of a block of `len` bytes that libteec has registered where they lie. `None` if
/// it has registered a shadow copy instead, or if the structure is not one of libteec's.
///
/// No block fits both layouts where they differ: one has the size where the other has the null.
pub(super) fn memory_fd(block: &[u8], len: usize) -> Option<c_int> {
    let layout = MEMORY_LAYOUTS.iter().find(|layout| {
        word(block, layout.alloced_size) == Some(len)
            && word(block, layout.shadow_buffer) == Some(0)
    })?;
    descriptor(block, layout.registered_fd).filter(|_| len > 0)
}

fn descriptor(structure: &[u8], offset: usize) -> Option<c_int> {
    let number = c_int::from_ne_bytes(field(structure, offset)?);
    (number >= 0).then_some(number)
}

fn word(structure: &[u8], offset: usize) -> Option<usize> {
    field(structure, offset).map(usize::from_ne_bytes)
}

fn field<const N: usize>(structure: &[u8], offset: usize) -> Option<[u8; N]> {
    structure.get(offset..)?.first_chunk().copied()
}

#[cfg(all(test, target_pointer_width = "64", target_endian = "little"))]
mod tests {
    use super::*;

    const LEN: u64 = 4096;
    const ADDRESS: u64 = 0x7f00_0000_1000;

    /// Eight-byte words, at the offsets that a C compiler gives the fields of 3.19.0 and 4.9.0.
    fn blocks(id: u64, shadow: u64, fd: u64) -> [Vec<u8>; 2] {
        let soname_1 = [ADDRESS, LEN, id << 32 | 3, LEN, shadow, fd, 0, 0];
        let soname_2 = [ADDRESS, LEN, 3, id, LEN, shadow, fd, 0];
        [soname_1, soname_2].map(|words| words.map(u64::to_ne_bytes).concat())
    }

    #[test]
    fn the_descriptor_is_found_in_both_sonames_whatever_the_numbers() {
        for (id, fd) in [(1, 7), (0, 0), (LEN, 0), (LEN, LEN)] {
            for block in blocks(id, 0, fd) {
                assert_eq!(memory_fd(&block, LEN as usize), Some(fd as c_int));
            }
        }
    }

    #[test]
    fn shadow_copies_and_other_libraries_blocks_give_no_descriptor() {
        let unknown = [vec![0; 64], vec![0xff; 64]];
        for block in [blocks(1, ADDRESS + LEN, 7), unknown].concat() {
            assert_eq!(memory_fd(&block, LEN as usize), None);
        }
    }

    #[test]
    fn a_session_counts_only_if_it_points_to_its_context() {
        let session = [ADDRESS, 5].map(u64::to_ne_bytes).concat();
        assert_eq!(session_id(&session, ADDRESS as usize), Some(5));
        assert_eq!(session_id(&session, ADDRESS as usize + 16), None);
    }
}
