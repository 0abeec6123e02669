//! Whole messages under stored AES keys.

use clap::{Args, Subcommand};
use gp_transport::{Tee, limits};

use super::key::open;
use crate::failure::Result;
use crate::files::{EmptyInput, Output, Readers, read_stdin};
use crate::values::{self, KeyName};

/// A nonce comes before the ciphertext, and a tag after it.
const ENCRYPTED_LEN: usize = 12 + limits::WHOLE_MESSAGE_LEN + 16;

#[derive(Subcommand)]
pub enum Command {
    /// Encrypt a message of up to 64 KiB with a stored AES key (GCM: nonce, ciphertext, tag)
    #[command(after_help = "Example:\n  teasel encrypt sensors --aad line/7 < reading > message")]
    Encrypt {
        #[command(flatten)]
        message: Message,
        #[command(flatten)]
        empty: EmptyInput,
    },
    /// Decrypt a message, and release it only if it is authentic
    #[command(after_help = "Example:\n  teasel decrypt sensors --aad line/7 < message")]
    Decrypt(Message),
    /// Re-encrypt a message for another stored key; its plaintext stays in the TEE
    #[command(after_help = "Example:
  teasel key create cloud --type aes256
  teasel key create sensors --type aes256 --destination cloud
  teasel reencrypt sensors cloud < message > forwarded")]
    Reencrypt {
        #[command(flatten)]
        message: Message,
        /// A key that the first was given as a destination when it was stored
        #[arg(value_parser = values::key_name)]
        destination: String,
    },
}

#[derive(Args)]
pub struct Message {
    #[command(flatten)]
    key: KeyName,
    /// Associated data: authenticated with the message, but not part of it
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    aad: std::ffi::OsString,
    #[command(flatten)]
    output: Output,
}

impl Command {
    pub fn run(self) -> Result {
        let (Command::Encrypt { message, .. }
        | Command::Decrypt(message)
        | Command::Reencrypt { message, .. }) = &self;
        let (key, aad) = (open(&message.key)?, message.aad.as_encoded_bytes());
        let write = |bytes: &[u8]| message.output.write(Readers::Owner, bytes);
        match &self {
            Command::Encrypt { empty, .. } => {
                let plaintext = read_stdin(limits::WHOLE_MESSAGE_LEN)?;
                empty.check(&plaintext, &message.output)?;
                write(&key.encrypt_message(aad, &plaintext)?)
            }
            Command::Decrypt(_) => write(&key.decrypt_message(aad, &read_stdin(ENCRYPTED_LEN)?)?),
            Command::Reencrypt { destination, .. } => {
                let destination = Tee::open()?.open_key(destination)?;
                write(&key.reencrypt_message(&destination, aad, &read_stdin(ENCRYPTED_LEN)?)?)
            }
        }
    }
}
