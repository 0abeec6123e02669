//! Shared memory that fails, or that is no longer what it was.

use std::{ptr, slice};

use gp_transport::{Digest, Hash, Rules, TransferMode};
use teasel_conformance::{Data, MODES, Names, connect, reference};

use crate::witness::{self, Failing};
use crate::{LONG, check_all, check_digest, counter_mode, hmac_key, in_counter_mode, turn};

#[test]
fn work_goes_copy_based_if_shared_memory_fails_from_the_start() {
    let (_turn, mut data) = (turn(), Data::new(110));
    for failing in [Failing::Registration, Failing::References] {
        let tee = witness::connect(TransferMode::Shared);
        witness::fail(failing);
        let names = Names::new(&tee);
        check_all(&hmac_key(&names, &Rules::default()), &mut data);
        let mut buffer = tee.allocate(3 * LONG).unwrap();
        buffer.copy_from_slice(&data.bytes(3 * LONG));
        check_digest(&tee, &buffer).unwrap();
        let counters = tee.counters();
        assert_eq!(
            (counters.shared_calls, counters.fallbacks),
            (0, counters.calls)
        );
    }
}

#[test]
fn streams_survive_shared_memory_failing_midway_and_it_is_tried_again() {
    let (_turn, mut data) = (turn(), Data::new(111));
    for failing in [Failing::Registration, Failing::References] {
        let tee = witness::connect(TransferMode::Shared);
        let message = data.bytes(4 * LONG);
        let (mut digest, mut cipher) = (Digest::new(&tee, Hash::Sha256), counter_mode(&tee));
        let mut text = message.clone();
        // The second piece is the larger, so it needs more shared memory than the first.
        let (first, second) = text.split_at_mut(LONG);
        for piece in [first, second] {
            assert_eq!(tee.counters().fallbacks, 0);
            digest.update(piece).unwrap();
            cipher.update_in_place(piece).unwrap();
            witness::fail(failing);
        }
        assert_eq!(
            digest.finish().unwrap(),
            reference::digest(Hash::Sha256, &message)
        );
        assert!(text == in_counter_mode(&message));
        let failed = tee.counters();
        assert!(
            failed.shared_calls > 0 && failed.fallbacks > 0,
            "{failing:?} {failed:?}"
        );

        witness::fail(Failing::Nothing);
        (0..100).for_each(|_| check_digest(&tee, b"text").unwrap());
        assert!(tee.counters().shared_calls > failed.shared_calls);
    }
}

#[test]
fn new_pages_at_an_old_address_are_seen() {
    const LEN: usize = 8 * 4096;
    let _turn = turn();
    for tee in MODES.map(connect) {
        let mut address = ptr::null_mut::<libc::c_void>();
        for byte in 1..=4 {
            let fixed = if address.is_null() {
                0
            } else {
                libc::MAP_FIXED
            };
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | fixed;
            // SAFETY: it replaces only our own mapping, to which no reference is left.
            let buffer = unsafe {
                address = libc::mmap(
                    address,
                    LEN,
                    libc::PROT_READ | libc::PROT_WRITE,
                    flags,
                    -1,
                    0,
                );
                assert_ne!(address, libc::MAP_FAILED);
                slice::from_raw_parts_mut(address.cast::<u8>(), LEN)
            };
            buffer.fill(byte);
            check_digest(&tee, buffer).unwrap();
            tee.with_registered(buffer, |buffer| check_digest(&tee, buffer))
                .unwrap();
        }
    }
}

/// Every block of shared memory costs a descriptor, even a temporary one.
#[cfg(feature = "board")]
#[test]
fn running_out_of_descriptors_is_an_error_that_passes() {
    let _turn = turn();
    for tee in MODES.map(connect) {
        crate::child::in_child(|| {
            check_digest(&tee, b"text").unwrap();
            tee.close();
            let files: Vec<_> =
                std::iter::from_fn(|| std::fs::File::open("/dev/null").ok()).collect();
            assert!(check_digest(&tee, &[1; LONG]).is_err());
            drop(files);
            check_digest(&tee, &[1; LONG]).unwrap();
        });
    }
}
