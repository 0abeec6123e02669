//! Whom the streams of a shared key count against.

use gp_transport::descriptor::SecretRef;
use gp_transport::descriptor::command::{Digest, DigestStart, Step};
use gp_transport::{Fault, Hash, Login, Ta, limits};
use teasel_conformance::raw::Raw;
use teasel_conformance::{Names, rules, tee};

use crate::{hmac_key, turn};

#[test]
fn a_groups_member_cannot_take_the_owners_streams() {
    let (_turn, tee) = (turn(), tee());
    let names = Names::new(&tee);
    // SAFETY: `getegid` has no preconditions.
    let gid = unsafe { libc::getegid() };
    let key = hmac_key(&names, &rules(|rules| rules.group = Some(gid)));
    let member = || Raw::claiming(&tee, Ta::Keys, Login::Group(gid), gid).unwrap();
    let start_stream = |session: &mut Raw, token| {
        let step = Step::Start(DigestStart {
            hash: Hash::Sha1,
            key: Some(SecretRef::Stored(token)),
        });
        let finish = false;
        session.ask(&Digest { step, finish }).map(drop)
    };

    let mut greedy = member();
    let members_token = greedy.token(&key.info().name);
    for _ in 0..limits::STREAMS {
        start_stream(&mut greedy, members_token).unwrap();
    }
    let refused = start_stream(&mut member(), members_token);
    assert_eq!(refused, Err(Fault::TooManyStreams));

    let mut owner = Raw::open(&tee, Ta::Keys);
    let owners_token = owner.token(&key.info().name);
    start_stream(&mut owner, owners_token).unwrap();

    for at in [0, 31] {
        let mut guess = members_token;
        guess.proof[at] ^= 1;
        assert_eq!(start_stream(&mut member(), guess), Err(Fault::Denied));
    }
}
