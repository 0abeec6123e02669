use gp_transport::descriptor::sealed::{HEADER_LEN, SEGMENT_LEN, TAG_LEN};
use gp_transport::{Fault, Ownership, Tee, limits};
use teasel_conformance::{Data, MODES, Names, connect, refusal, tee, uid};

fn sealed(tee: &Tee, plaintext: &[u8]) -> Vec<u8> {
    let mut sealed = Vec::new();
    tee.seal(plaintext, &mut sealed).unwrap();
    sealed
}

#[test]
fn data_of_any_length_is_sealed_and_comes_back_in_the_other_mode() {
    let (tees, mut data) = (MODES.map(connect), Data::new(70));
    let lengths = [
        0,
        1,
        data.length(15),
        SEGMENT_LEN - 1,
        SEGMENT_LEN,
        SEGMENT_LEN + 1,
        3 * SEGMENT_LEN,
    ];
    for (index, len) in lengths.into_iter().enumerate() {
        let plaintext = data.bytes(len);
        let sealed = sealed(&tees[index % 2], &plaintext);
        assert_eq!(
            sealed.len(),
            HEADER_LEN + len + (len / SEGMENT_LEN + 1) * TAG_LEN
        );
        assert_eq!(
            sealed[..16],
            [&b"TEASELSD\0\0\0\x01"[..], &uid().to_be_bytes()].concat()
        );
        let mut unsealed = Vec::new();
        tees[1 - index % 2]
            .unseal(&sealed[..], &mut unsealed)
            .unwrap();
        assert!(unsealed == plaintext, "{len}");
    }
}

/// That is more than OP-TEE draws in one call. Only root may do this.
#[test]
#[cfg(feature = "board")]
fn the_longest_secret_can_be_generated_for_a_ta() {
    let (tee, name) = (tee(), "longest-for-a-ta");
    tee.generate_ta_secret(name, 1, gp_transport::limits::SECRET_LEN)
        .unwrap();
    tee.delete_secret(name).unwrap();
}

#[test]
fn equal_plaintexts_look_different() {
    let (tee, zeroes) = (tee(), vec![0; 2 * SEGMENT_LEN]);
    let [first, second] = [(); 2].map(|()| sealed(&tee, &zeroes));
    let start_of = |sealed: &[u8], segment| {
        sealed[HEADER_LEN + segment * (SEGMENT_LEN + TAG_LEN)..][..16].to_vec()
    };
    assert_ne!(start_of(&first, 0), start_of(&second, 0));
    assert_ne!(start_of(&first, 0), start_of(&first, 1));
}

#[test]
fn changed_reordered_or_cut_data_fails_and_releases_only_what_is_authentic() {
    let (tee, mut data) = (tee(), Data::new(71));
    let plaintext = data.bytes(2 * SEGMENT_LEN + 100);
    let [right, other] = [(); 2].map(|()| sealed(&tee, &plaintext));
    let (header, body) = right.split_at(HEADER_LEN);
    let segments: Vec<&[u8]> = body.chunks(SEGMENT_LEN + TAG_LEN).collect();
    let [first, second, last] = segments[..] else {
        panic!("there are not three segments");
    };
    let (salt, changed) = (data.flipped(&header[16..]), data.flipped(second));
    let cases: [(&str, &[&[u8]], usize); 11] = [
        ("changed salt", &[&header[..16], &salt, body], 0),
        ("another header", &[&other[..HEADER_LEN], body], 0),
        ("cut header", &[&header[..20]], 0),
        ("no segment", &[header], 0),
        ("swapped", &[header, second, first, last], 0),
        ("repeated", &[header, first, first, last], 1),
        ("dropped", &[header, first, last], 1),
        ("changed", &[header, first, &changed, last], 1),
        ("cut between segments", &[header, first, second], 2),
        ("cut by a byte", &[&right[..right.len() - 1]], 2),
        ("extended", &[&right, &[0]], 2),
    ];
    for (case, parts, authentic) in cases {
        let mut released = Vec::new();
        let outcome = tee.unseal(&parts.concat()[..], &mut released);
        assert_eq!(refusal(outcome), Fault::NotAuthentic, "{case}");
        assert!(released == plaintext[..authentic * SEGMENT_LEN], "{case}");
    }
    let mut newer = right.clone();
    newer[11] = 2;
    assert_eq!(
        refusal(tee.unseal(&newer[..], Vec::new())),
        Fault::StoreVersion
    );
}

#[test]
fn secrets_of_any_length_are_kept_and_never_stale() {
    let (tees, mut data) = (MODES.map(connect), Data::new(72));
    let names = Names::new(&tees[0]);
    let name = names.secret();
    for (index, len) in [5, 5, 0, 2048, 2049, limits::SECRET_LEN, 1]
        .into_iter()
        .enumerate()
    {
        let value = data.bytes(len);
        tees[index % 2].put_secret(&name, &value, None).unwrap();
        for tee in &tees {
            assert!(*tee.get_secret(&name).unwrap() == value, "{len}");
        }
    }
    let too_long = vec![0; limits::SECRET_LEN + 1];
    assert_eq!(
        refusal(tees[0].put_secret(&name, &too_long, None)),
        Fault::TooLarge
    );
    assert_eq!(
        refusal(tees[0].create_secret(&name, b"other", None)),
        Fault::Exists
    );

    let mut listed = tees[1].list_secrets().unwrap();
    listed.retain(|info| names.gave(&info.name));
    let listed: Vec<_> = listed
        .iter()
        .map(|info| (&info.name, info.ownership, info.len))
        .collect();
    assert_eq!(
        listed,
        [(
            &name,
            Ownership {
                owner: uid(),
                group: None
            },
            1
        )]
    );

    tees[0].delete_secret(&name).unwrap();
    assert_eq!(refusal(tees[1].get_secret(&name)), Fault::NotFound);
    assert_eq!(refusal(tees[1].delete_secret(&name)), Fault::NotFound);
    tees[0].create_secret(&name, b"new", None).unwrap();
    assert_eq!(*tees[1].get_secret(&name).unwrap(), b"new");
}

#[test]
fn more_secrets_than_the_cache_holds_stay_right() {
    let (tee, mut data) = (tee(), Data::new(73));
    let names = Names::new(&tee);
    let secrets = [(); 24].map(|()| (names.secret(), data.bytes(limits::SECRET_LEN)));
    for (name, value) in &secrets {
        tee.put_secret(name, value, None).unwrap();
    }
    for (name, value) in secrets.iter().chain(secrets.iter().rev()) {
        assert!(*tee.get_secret(name).unwrap() == *value, "{name}");
    }
}
