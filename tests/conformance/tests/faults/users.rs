//! Owners, groups and root, as the Linux driver reports them.

use std::fs;
use std::os::unix::fs::MetadataExt;

use gp_transport::{
    Config, ErrorKind, Fault, KeyType, Login, Ownership, Rules, StoredKey, Ta, Tee, marker,
};
use teasel_conformance::raw::Raw;
use teasel_conformance::{Data, MODES, Names, connect, failure, refusal, rules, scratch, tee};

use crate::child::{become_user, in_child};
use crate::{check_all, check_hmac, hmac_key, turn};

const TEAM: u32 = 2900;
const ALICE: User = User {
    uid: 2001,
    groups: &[],
};
pub const BOB: User = User {
    uid: 2002,
    groups: &[2800, TEAM],
};
const CAROL: User = User {
    uid: 2003,
    groups: &[2800],
};
const NOBODY: u32 = 65534;

/// A user who may open the TEE's device.
pub struct User {
    uid: u32,
    groups: &'static [u32],
}

impl User {
    #[track_caller]
    pub fn runs(&self, work: impl FnOnce(&Tee)) {
        let device_group = fs::metadata("/dev/tee0").unwrap().gid();
        in_child(|| {
            become_user(self.uid, &[self.groups, &[device_group]].concat());
            work(&tee());
        });
    }
}

fn alices(group: Option<u32>) -> Rules {
    rules(|rules| (rules.owner, rules.group) = (Some(ALICE.uid), group))
}

fn assert_access(tee: &Tee, key: &StoredKey, allowed: bool) {
    let info = key.info();
    for opened in [
        tee.open_key(&info.name),
        tee.open_key_by_id(&marker::id_prefix(&info.id)),
    ] {
        match allowed {
            true => check_hmac(&opened.unwrap()).unwrap(),
            false => assert_eq!(refusal(opened), Fault::Denied),
        }
    }
    assert_eq!(tee.list_keys().unwrap().contains(info), allowed);
}

#[test]
fn a_key_is_for_its_owner_its_group_and_root() {
    let (_turn, root) = (turn(), tee());
    let names = Names::new(&root);
    let [private, shared] = [None, Some(TEAM)].map(|group| hmac_key(&names, &alices(group)));
    for (user, in_team) in [(BOB, true), (CAROL, false)] {
        user.runs(|tee| {
            assert_access(tee, &private, false);
            assert_access(tee, &shared, in_team);
            for name in [&private.info().name, &shared.info().name] {
                assert_eq!(refusal(tee.delete_key(name)), Fault::Denied);
                assert_eq!(
                    refusal(tee.create_key(name, KeyType::Hmac, &Rules::default())),
                    Fault::Exists
                );
            }
        });
    }
    assert_access(&root, &private, true);
    ALICE.runs(|tee| {
        assert_access(tee, &private, true);
        tee.delete_key(&shared.info().name).unwrap();
    });
    assert_eq!(refusal(check_hmac(&shared)), Fault::KeyGone);
    root.delete_key(&private.info().name).unwrap();
}

#[test]
fn only_root_makes_things_for_others_and_nobody_can_claim_to_be_root() {
    let _turn = turn();
    BOB.runs(|tee| {
        let names = Names::new(tee);
        assert_eq!(
            refusal(tee.create_key(&names.key(), KeyType::Hmac, &alices(None))),
            Fault::Denied
        );
        let roots = Some(Ownership {
            owner: 0,
            group: None,
        });
        assert_eq!(
            refusal(tee.put_secret(&names.secret(), b"value", roots)),
            Fault::Denied
        );
        assert_eq!(
            hmac_key(&names, &Rules::default()).info().ownership.owner,
            BOB.uid
        );
        for (login, claim) in [
            (Login::User, 0),
            (Login::Group(0), 0),
            (Login::Group(TEAM), 0),
        ] {
            assert!(
                Raw::claiming(tee, Ta::Keys, login, claim).is_err(),
                "{login:?}"
            );
        }
    });
}

#[test]
fn a_group_with_the_owners_number_is_not_the_owner() {
    let (_turn, root) = (turn(), tee());
    let names = Names::new(&root);
    let keys = [Rules::default(), alices(None)].map(|rules| hmac_key(&names, &rules));
    let namesake = User {
        uid: 2004,
        groups: &[0, ALICE.uid],
    };
    namesake.runs(|tee| keys.iter().for_each(|key| assert_access(tee, key, false)));
}

#[test]
fn a_secret_is_read_by_its_group_and_changed_only_by_its_owner() {
    let (_turn, root) = (turn(), tee());
    let names = Names::new(&root);
    let name = names.secret();
    let ownership = Ownership {
        owner: ALICE.uid,
        group: Some(TEAM),
    };
    root.put_secret(&name, b"first", Some(ownership)).unwrap();
    ALICE.runs(|tee| tee.put_secret(&name, b"second", None).unwrap());
    for (user, in_team) in [(BOB, true), (CAROL, false)] {
        user.runs(|tee| {
            match in_team {
                true => assert_eq!(*tee.get_secret(&name).unwrap(), b"second"),
                false => assert_eq!(refusal(tee.get_secret(&name)), Fault::Denied),
            }
            assert_eq!(
                tee.list_secrets()
                    .unwrap()
                    .iter()
                    .any(|info| info.name == name),
                in_team
            );
            assert!(matches!(
                refusal(tee.put_secret(&name, b"mine", None)),
                Fault::Denied | Fault::Exists
            ));
            assert_eq!(refusal(tee.delete_secret(&name)), Fault::Denied);
        });
    }
    let unaware = root.put_secret(&name, b"root's own", None);
    assert_eq!(refusal(unaware), Fault::Exists);
    assert_eq!(*root.get_secret(&name).unwrap(), b"second");
}

#[test]
fn sealed_data_is_for_its_owner_and_root() {
    let _turn = turn();
    let file = fs::File::create(scratch().join("sealed")).unwrap();
    ALICE.runs(|tee| tee.seal(&b"text"[..], &file).unwrap());
    let sealed = fs::read(scratch().join("sealed")).unwrap();
    let unseal = |tee: &Tee, sealed: &[u8]| {
        let mut text = Vec::new();
        tee.unseal(sealed, &mut text).map(|()| text)
    };
    ALICE.runs(|tee| assert_eq!(unseal(tee, &sealed).unwrap(), b"text"));
    assert_eq!(unseal(&tee(), &sealed).unwrap(), b"text");
    BOB.runs(|tee| {
        assert_eq!(refusal(unseal(tee, &sealed)), Fault::Denied);
        let relabelled = [&sealed[..12], &BOB.uid.to_be_bytes(), &sealed[16..]].concat();
        assert_eq!(refusal(unseal(tee, &relabelled)), Fault::NotAuthentic);
    });
}

#[test]
fn workers_that_may_not_open_the_device_keep_their_key_and_gain_nothing() {
    let _turn = turn();
    for tee in MODES.map(connect) {
        let (names, mut data) = (Names::new(&tee), Data::new(170));
        let key = hmac_key(&names, &Rules::default());
        in_child(|| {
            become_user(NOBODY, &[]);
            assert_eq!(
                failure(Tee::new(Config::default()).connect()),
                ErrorKind::NoPermission
            );
            check_all(&key, &mut data);
            assert_access(&tee, &key, false);
            assert_eq!(refusal(tee.delete_key(&key.info().name)), Fault::Denied);
            in_child(|| check_all(&key, &mut data));
            check_all(&key, &mut data);
        });
        check_all(&key, &mut data);
    }
}

#[test]
fn children_that_share_a_context_leave_no_sessions_to_pile_up() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    let key = hmac_key(&names, &Rules::default());
    in_child(|| {
        become_user(NOBODY, &[]);
        let sessions = || tee.status(Ta::Keys).unwrap().sessions;
        let before = sessions();
        for _ in 0..10 {
            in_child(|| check_hmac(&key).unwrap());
        }
        assert_eq!(sessions(), before + 1);
        tee.close();
        assert_eq!(sessions(), before);
    });
}

#[test]
fn a_user_who_may_start_no_process_or_thread_can_store_and_use_a_key() {
    let _turn = turn();
    ALICE.runs(|tee| {
        let none = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: the limit is valid for the call.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_NPROC, &none) }, 0);
        assert!(std::thread::Builder::new().spawn(|| {}).is_err());
        let names = Names::new(tee);
        check_all(&hmac_key(&names, &Rules::default()), &mut Data::new(170));
    });
}
