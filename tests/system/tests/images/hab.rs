//! U-Boot's signature on a card, as NXP's parser and OpenSSL read it.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use memchr::memmem;
use openssl::cms::{CMSOptions, CmsContentInfo};
use openssl::stack::Stack;
use openssl::x509::X509;

use crate::shell;

/// Checks the `image` in `here` against the `keys` there, and returns its DCD.
pub fn check(here: &Path) -> Result<Vec<u8>> {
    let mut start = vec![0; 1 << 20];
    File::open(here.join("image/sdcard.img"))?.read_exact_at(&mut start, 1024)?;
    let word = |at: usize| u32::from_le_bytes(start[at..][..4].try_into().unwrap()) as usize;
    let record =
        |at: usize| &start[at..][..usize::from(start[at + 1]) << 8 | usize::from(start[at + 2])];
    let [dcd, own, csf] = [12, 20, 24].map(word);
    let (u_boot, commands) = (&start[..csf - own], record(csf - own));

    // The parser takes the padding for another record.
    let mut end = csf - own;
    while start[end] != 0 {
        end += record(end).len().next_multiple_of(4);
    }
    fs::write(here.join("csf"), &start[csf - own..end])?;
    let parsed = shell(
        here,
        "csf_parser -c csf >/dev/null; cmp output/SRKTable.bin keys/crts/srk_table.bin
         cat output/parsed_output.txt",
    )?;
    assert!(parsed.contains("MID"), "{parsed}");
    let covered = [own, u_boot.len()].map(|number| (number as u32).to_be_bytes());
    assert!(memmem::find(commands, covered.as_flattened()).is_some());

    let root = X509::from_pem(&fs::read(here.join("keys/crts/srk1_crt.pem"))?)?.public_key()?;
    let part = |name: &str| fs::read(here.join("output").join(name)).context(name.to_owned());
    for (certificate, signature, content) in [
        ("cert0.der", "sig1.bin", commands),
        ("cert1.der", "sig0.bin", u_boot),
    ] {
        let certificate = X509::from_der(&part(certificate)?)?;
        assert!(certificate.verify(&root)?);
        let mut signers = Stack::new()?;
        signers.push(certificate)?;
        let mut signature = CmsContentInfo::from_der(&part(signature)?)?;
        let options = CMSOptions::BINARY | CMSOptions::NO_SIGNER_CERT_VERIFY;
        signature.verify(Some(&signers), None, Some(content), None, options)?;
        let mut changed = content.to_vec();
        changed[content.len() / 2] ^= 1;
        let outcome = signature.verify(Some(&signers), None, Some(&changed), None, options);
        assert!(outcome.is_err());
    }

    let fuses = shell(
        here,
        "sed -n 's/^fuse prog [67] [0-3] 0x//p' image/fuses.txt >printed
         od -An -v -tx4 -w4 --endian little keys/crts/srk_fuses.bin | tr -d ' ' | cmp - printed
         grep '^fuse' image/fuses.txt | tail -n 1",
    )?;
    assert_eq!(fuses, "fuse prog 1 3 0x02000000\n", "closing comes last");
    Ok(record(dcd - own).to_vec())
}

/// Whether the first write of a DCD sets bit 0 of IOMUXC_GPR9.
pub fn enables_tzasc_first(dcd: &[u8]) -> bool {
    dcd[4] == 0xcc && dcd[8..16] == [0x30, 0x34, 0x00, 0x24, 0, 0, 0, 1]
}
