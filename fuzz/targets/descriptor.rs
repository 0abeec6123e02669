//! Decodes the input as every message of the protocol.

#![no_main]

use serde::{Deserialize, Serialize};
use teasel_descriptor::command::{self as c, Command};
use teasel_descriptor::wire::{self, Packed};
use teasel_descriptor::{KeyInfo, Name, PrivateKey, Uses, backup, fleet, marker};

macro_rules! each_command {
    ($bytes:ident: $($name:ident)*) => {
        let mut count = 0;
        $(
            check::<c::$name>($bytes);
            check::<<c::$name as Command>::Reply<'_>>($bytes);
            count += 1;
        )*
        assert_eq!(count, c::CommandId::ALL.len(), "a command is missing here");
    };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parse(bytes));

fn parse(bytes: &[u8]) {
    each_command!(bytes:
        Status CopyStream CloseStream Digest Cipher Gcm Random EncryptMessage DecryptMessage
        Reencrypt Sign Verify Encrypt Decrypt Derive GenerateRsa CreateKey ImportKey OpenKey ListKeys
        DeleteKey CheckStore SetTags PutCertificates GetCertificates
        Enrol Attest PinSender Provision ReleaseSecrets HandOver
        PrepareReset LatestReset FinishReset RelayKey AcceptSecrets OfferReset DecideReset
        StartSeal SealSegment UnsealSegment
        PutSecret GetSecret DeleteSecret ListSecrets LeaseKey AdmitKey StoreKey StartLease EndLease
        CheckLease Encapsulate Decapsulate ExpandSeed
        SignWithSeed EncapsulateWith DecapsulateWithSeed
        PutOwnedSecret DeliverSecret GetOwnedSecret OpenOwnedKey DeviceId
    );
    check::<fleet::Envelope>(bytes);
    check::<fleet::Item>(bytes);
    check::<fleet::v1::Delivery>(bytes);
    for magic in [
        fleet::WRAPPED_MAGIC,
        fleet::v1::MAGIC,
        fleet::HANDOVER_MAGIC,
    ] {
        let file = [magic, bytes].concat();
        assert!(fleet::Wrapped::parse(&file).is_err() || fleet::Handover::parse(&file).is_err());
    }
    let file = [
        backup::MAGIC,
        &[0; 40][..],
        bytes,
        &[0; backup::CHECKSUM_LEN],
    ]
    .concat();
    if let Ok(backup) = backup::Backup::parse(&file, |_| [0; backup::CHECKSUM_LEN]) {
        for (path, _) in backup.files() {
            let mut parts = std::path::Path::new(path).components();
            assert!(parts.all(|part| matches!(part, std::path::Component::Normal(_))));
        }
    }
    assert!(Packed(bytes).items::<KeyInfo>().count() <= bytes.len());
    assert!(Packed(bytes).items::<c::SecretInfo>().count() <= bytes.len());
    for name in Packed(bytes).items::<Name>().flatten() {
        assert_eq!(Name::new(name.as_str()), Ok(name));
    }
    if let Ok(key) = wire::decode::<PrivateKey>(bytes) {
        assert_ne!(key.key_type().uses(), Uses::NONE);
    }
    if let Some(Ok(id)) = marker::parse(bytes) {
        assert_eq!(id, bytes[bytes.len() - 26..][..10]);
    }
    if let Ok(Ok(uses)) = str::from_utf8(bytes).map(str::parse::<Uses>) {
        assert_eq!(uses.to_string().parse(), Ok(uses));
    }
}

/// What decodes must encode again, in no more bytes.
fn check<'a, T: Serialize + Deserialize<'a>>(bytes: &'a [u8]) {
    if let Ok(value) = wire::decode::<T>(bytes) {
        let len = wire::encode(&value, &mut vec![0; bytes.len()]);
        assert_eq!(len, wire::encoded_len(&value));
    }
}
