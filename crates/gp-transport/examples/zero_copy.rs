//! Hashes standard input through a buffer that the TA reads directly, so that no byte is copied.

use std::io::{self, Read};

use gp_transport::{Digest, Hash, Result, Tee};

fn main() -> Result<()> {
    let tee = Tee::open()?;
    let mut buffer = tee.allocate(1 << 20)?;
    let mut digest = Digest::new(&tee, Hash::Sha256);
    loop {
        // Short pieces are gathered, and so copied; fill the buffer to stay clear of that.
        let mut room = &mut buffer[..];
        let len = io::copy(&mut io::stdin().take(room.len() as u64), &mut room)?;
        if len == 0 {
            break;
        }
        digest.update(&buffer[..len as usize])?;
    }
    println!("{:x}", digest.finish()?);
    let counters = tee.counters();
    eprintln!(
        "{} of {} calls were zero-copy",
        counters.zero_copy_calls, counters.calls
    );
    Ok(())
}
