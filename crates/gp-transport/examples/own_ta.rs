//! Calls a TA that is not Teasel's, through each [`Transfer`].
//!
//! OP-TEE's PKCS#11 TA stands in for yours: its command 0 takes a status word in parameter 0, and
//! writes three version numbers to parameter 2.

use gp_transport::{CopyTransfer, Login, Param, Result, SharedTransfer, Tee, Transfer};

const UUID: u128 = 0xfd02c9da_306c_48c7_a49c_bbd827ae86ee;
const PING: u32 = 0;

fn main() -> Result<()> {
    let tee = Tee::open()?;
    let mut session = tee.open_session(UUID, Login::Public, &mut Param::none())?;
    let transfers: [(&str, &mut dyn Transfer); 2] = [
        ("shared", &mut SharedTransfer::default()),
        ("copy", &mut CopyTransfer),
    ];
    for (name, transfer) in transfers {
        let (mut status, mut version) = ([0; 4], [0; 12]);
        let mut params = Param::none();
        params[0] = Param::InOut(&mut status, 0);
        params[2] = Param::Output(&mut version, 0);
        transfer.invoke(&mut session, PING, &mut params)?;

        let numbers = version
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_ne_bytes);
        println!("{name}: version {:?}", numbers.collect::<Vec<_>>());
    }
    Ok(())
}
