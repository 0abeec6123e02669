use gp_transport::{
    Cipher, Direction, ErrorKind, Hash, Login, Mode, Param, Secret, Ta, Tee, TransferMode,
    descriptor, limits,
};
use teasel_conformance::{
    Data, MODES, ON_BOARD, connect, connect_through, failure, named_library, reference, tee,
};

const LEN: usize = 2 * limits::CHUNK_LEN + 4096;

/// Hashes and encrypts unaligned parts of `buffer`, in place and from one part to another.
fn work_on(tee: &Tee, buffer: &mut [u8], data: &mut Data) {
    let (key, original) = (data.bytes(32), data.bytes(LEN));
    let encrypted = |input| reference::aes(&key, Mode::Cbc, Direction::Encrypt, &[0; 16], input);
    let cipher = || Cipher::new(tee, Secret::raw(&key), Mode::Cbc, Direction::Encrypt).unwrap();
    buffer.copy_from_slice(&original);
    for start in [0, 1, data.number(..LEN), LEN - 1] {
        let digest = tee.digest(Hash::Sha256, &buffer[start..]).unwrap();
        assert_eq!(digest, reference::digest(Hash::Sha256, &original[start..]));
    }
    let (input, output) = buffer.split_at_mut(LEN / 2);
    cipher().update(input, output).unwrap();
    assert!(input == &original[..LEN / 2] && output == encrypted(&original[..LEN / 2]));

    cipher().update_in_place(&mut buffer[3..3 + 4096]).unwrap();
    assert_eq!(buffer[3..3 + 4096], encrypted(&original[3..3 + 4096]));
    assert_eq!(
        (buffer[2], buffer[3 + 4096]),
        (original[2], original[3 + 4096])
    );
}

#[test]
fn every_ta_is_of_this_release_and_says_whether_it_is_software() {
    let tee = tee();
    for &ta in Ta::ALL {
        let status = tee.status(ta).unwrap();
        assert_eq!(status.release, descriptor::RELEASE);
        assert!(status.software != ON_BOARD || named_library().is_some());
    }
    assert!(tee.backend().unwrap().device.is_some() || !ON_BOARD);
}

#[test]
fn each_mode_uses_only_its_own_transfer() {
    for mode in MODES {
        let tee = connect(mode);
        work_on(&tee, &mut vec![0; LEN], &mut Data::new(30));
        let counters = tee.counters();
        let own = match mode {
            TransferMode::Shared => counters.shared_calls,
            TransferMode::Copy => counters.copy_calls,
        };
        assert!(own > 0 && own == counters.calls, "{counters:?}");
        assert_eq!((counters.fallbacks, counters.zero_copy_calls), (0, 0));
    }
}

#[test]
fn allocated_and_registered_buffers_go_uncopied_where_they_can() {
    let mut data = Data::new(31);
    for mode in MODES {
        let tee = connect(mode);
        let mut own = vec![0; LEN + 5];
        work_on(&tee, &mut tee.allocate(LEN).unwrap(), &mut data);
        let lent = tee.with_registered(&mut own[5..], |buffer| {
            work_on(&tee, buffer, &mut data);
            Ok(())
        });
        lent.unwrap();
        let can = mode == TransferMode::Shared && tee.backend().unwrap().dynamic_shared_memory;
        let uncopied = if can { tee.counters().calls } else { 0 };
        assert_eq!(tee.counters().zero_copy_calls, uncopied);

        work_on(&tee, &mut own[5..], &mut data);
        assert_eq!(tee.counters().zero_copy_calls, uncopied);
    }
}

#[test]
fn a_buffer_that_is_lent_again_stays_registered_afterwards() {
    let tee = connect(TransferMode::Shared);
    let mut buffer = tee.allocate(5000).unwrap();
    for len in [5000, 100] {
        let lent = tee.with_registered(&mut buffer[..len], |part| {
            part.fill(len as u8);
            tee.digest(Hash::Sha256, part)
        });
        assert_eq!(
            lent.unwrap(),
            reference::digest(Hash::Sha256, &buffer[..len])
        );
        let digest = tee.digest(Hash::Sha256, &buffer).unwrap();
        assert_eq!(digest, reference::digest(Hash::Sha256, &buffer));
    }
    let can = tee.backend().unwrap().dynamic_shared_memory;
    assert_eq!(tee.counters().zero_copy_calls, if can { 4 } else { 0 });
}

#[test]
fn read_only_input_works() {
    static INPUT: [u8; 9000] = [0x42; 9000];
    for tee in MODES.map(connect) {
        let digest = tee.digest(Hash::Sha512, &INPUT).unwrap();
        assert_eq!(digest, reference::digest(Hash::Sha512, &INPUT));
    }
}

#[test]
fn a_missing_ta_or_library_is_named_and_nothing_stands_in() {
    let missing = tee().open_session(0x7ea5e1ff << 96, Login::Public, &mut Param::none());
    assert_eq!(failure(missing), ErrorKind::TaMissing);
    let tee = connect_through(Some("/nowhere/libteec.so".into()), TransferMode::Shared);
    let error = tee.digest(Hash::Sha256, b"").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoLibrary);
    assert!(error.to_string().contains("/nowhere/libteec.so"), "{error}");
}
