//! One owner's share of the store, filled to its limit.

use gp_transport::{Fault, KeyType, Ownership, Ta, limits};
use teasel_conformance::{Names, calls, refusal, rules, tee};

use crate::load::limited_owner;
use crate::{check_hmac, hmac_key, turn};

#[test]
fn an_owner_may_store_1024_keys_and_each_loads_in_one_call() {
    let (_turn, tee) = (turn(), tee());
    let (names, owned) = (
        Names::new(&tee),
        rules(|rules| rules.owner = Some(limited_owner())),
    );
    let mut keys = vec![hmac_key(&names, &owned)];
    let load = |name: &str| calls(&tee, || tee.open_key(name).unwrap());
    assert_eq!(load(&keys[0].info().name), 1);
    keys.resize_with(limits::KEYS_PER_OWNER, || hmac_key(&names, &owned));

    assert_eq!(
        refusal(tee.create_key(&names.key(), KeyType::Hmac, &owned)),
        Fault::Quota
    );
    #[cfg(feature = "board")]
    crate::users::BOB
        .runs(|tee| check_hmac(&hmac_key(&Names::new(tee), &Default::default())).unwrap());

    let listed = tee.list_keys().unwrap();
    let listed = listed.iter().filter(|info| names.gave(&info.name));
    assert!(listed.eq(keys.iter().map(|key| key.info())));
    for key in &keys {
        assert_eq!(load(&key.info().name), 1);
        check_hmac(key).unwrap();
    }
    let report = tee.check_store(Ta::Keys).unwrap();
    assert!(report.entries as usize >= keys.len() && report.damaged == 0);

    tee.delete_key(&keys[500].info().name).unwrap();
    hmac_key(&names, &owned);
}

#[test]
fn an_owner_may_store_8_mib_of_secrets() {
    let (_turn, tee) = (turn(), tee());
    let (names, value) = (Names::new(&tee), vec![7; limits::SECRET_LEN]);
    let ownership = Some(Ownership {
        owner: limited_owner(),
        group: None,
    });
    let full: Vec<_> = (0..limits::SECRET_BYTES_PER_OWNER / value.len())
        .map(|_| names.secret())
        .collect();
    for name in &full {
        tee.put_secret(name, &value, ownership).unwrap();
    }
    assert_eq!(
        refusal(tee.put_secret(&names.secret(), b"1", ownership)),
        Fault::Quota
    );
    #[cfg(feature = "board")]
    crate::users::BOB.runs(|tee| {
        tee.put_secret(&Names::new(tee).secret(), &value, None)
            .unwrap()
    });

    tee.put_secret(&full[0], &value[1..], ownership).unwrap();
    tee.put_secret(&names.secret(), b"1", ownership).unwrap();
}
