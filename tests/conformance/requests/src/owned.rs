//! Requests about what belongs to another TA.

use teasel_descriptor::command::{DeliverSecret, GetOwnedSecret, PutOwnedSecret, TaId};
use teasel_descriptor::fleet::Owner;

use crate::fields::Fields;
use crate::{Call, Flow, Slot, keys};

/// The TA that most of it belongs to. A target may let one of its sessions be that TA.
pub const OWNER: TaId = [b'T'; 16];
/// The tags of a key that belongs to it.
pub const TAGS: &[u8] = b"\x06TTTTTTTTTTTTTTTT";

pub fn owner(f: &mut Fields) -> Owner {
    if f.rarely(4) {
        Owner::Ta(ta(f))
    } else {
        Owner::User(f.ownership())
    }
}

pub fn put_secret(f: &mut Fields) -> Call {
    let generate = f.rarely(2).then(|| f.number());
    let call = Call::new(&PutOwnedSecret {
        name: f.name(),
        ta: ta(f),
        generate,
        only_new: f.rarely(4),
    });
    call.reading(generate.map_or_else(|| f.bulk(), |_| Vec::new()))
}

pub fn deliver_secret(f: &mut Fields) -> Call {
    let call = Call::new(&DeliverSecret {
        name: f.name(),
        ta: ta(f),
        sender: Some(keys::EC_POINT),
        file: [0; 16],
        replace: true,
        check_only: f.rarely(2),
    });
    call.reading(f.bulk())
}

pub fn get_secret(f: &mut Fields) -> Call {
    let mut call = Call::new(&GetOwnedSecret(f.name()));
    call.slots[3] = Slot::Memory(Flow::Out, f.bulk());
    call
}

fn ta(f: &mut Fields) -> TaId {
    f.pick(&[OWNER, OWNER, OWNER, [0; 16]])
}
