//! Reads the input as every kind of file that the `teasel` command and the provider take.

#![no_main]

use teasel_descriptor::KeyType;
use teasel_keyfile::KeyFile;
use teasel_keyfile::import::{self, Encoding};

/// The encrypted seeds have this one.
const PASSWORD: &[u8] = b"secret";

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    match import::private_key(file, Some(PASSWORD)) {
        Ok(key) => assert_eq!(key.key_type(), key.parts().key_type()),
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
    for encoding in [None, Some(Encoding::Raw), Some(Encoding::Hex)] {
        for key_type in [KeyType::Aes(256), KeyType::Hmac] {
            if let Ok(key) = import::symmetric_key(file, key_type, encoding) {
                assert_eq!(key.parts().key_type(), key_type);
            }
        }
    }
    if let Err(error) = import::certificates(file, Some(PASSWORD)) {
        assert!(!error.to_string().contains(char::is_control));
    }
    let _ = teasel_keyfile::public_key(file);
    if let Ok(Some(key_file)) = KeyFile::from_file(file) {
        let der = key_file.to_der().expect("what was read can be written");
        assert!(matches!(KeyFile::from_der(&der), Ok(Some(again)) if again == key_file));
    }
});
