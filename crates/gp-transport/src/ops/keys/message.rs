//! Whole messages under a stored AES key: a 12-byte nonce, AES-GCM ciphertext and a 16-byte tag.

use teasel_descriptor::command::{self, DecryptMessage, MessageSeal};
use zeroize::Zeroizing;

use crate::pool::Bulk;
use crate::{Error, ErrorKind, Fault, Result, StoredKey, limits};

impl StoredKey {
    /// Encrypts up to 64 KiB with AES-GCM, under a nonce that the TEE draws.
    ///
    /// The message is the nonce (12 bytes), the ciphertext and the tag (16 bytes).
    pub fn encrypt_message(&self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>> {
        let key = self.token();
        self.produce(&command::EncryptMessage { key, aad }, plaintext)
    }

    /// Decrypts a message. Nothing is released unless it is authentic.
    pub fn decrypt_message(&self, aad: &[u8], message: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let (request, ciphertext) = self.take_apart(aad, message)?;
        let mut plaintext = Zeroizing::new(vec![0; within_limit(ciphertext)?]);
        self.call(&request, Bulk::Through(ciphertext, &mut plaintext), Ok)?;
        Ok(plaintext)
    }

    /// Turns a message under this key into one under `destination`, which this key's
    /// [rules](crate::Rules::destinations) must name. The plaintext stays in the TEE.
    pub fn reencrypt_message(
        &self,
        destination: &StoredKey,
        aad: &[u8],
        message: &[u8],
    ) -> Result<Vec<u8>> {
        let (source, ciphertext) = self.take_apart(aad, message)?;
        let destination = destination.token();
        self.produce(
            &command::Reencrypt {
                source,
                destination,
            },
            ciphertext,
        )
    }

    fn take_apart<'a>(
        &self,
        aad: &'a [u8],
        message: &'a [u8],
    ) -> Result<(DecryptMessage<'a>, &'a [u8])> {
        let parts = message.split_first_chunk().and_then(|(&nonce, rest)| {
            let (ciphertext, &tag) = rest.split_last_chunk()?;
            Some((MessageSeal { nonce, tag }, ciphertext))
        });
        let (seal, ciphertext) = parts.ok_or_else(|| self.named_in(Fault::NotAuthentic.into()))?;
        let key = self.token();
        Ok((DecryptMessage { key, aad, seal }, ciphertext))
    }

    fn produce<C>(&self, request: &C, input: &[u8]) -> Result<Vec<u8>>
    where
        C: for<'r> command::Command<Reply<'r> = MessageSeal>,
    {
        let mut ciphertext = vec![0; within_limit(input)?];
        let seal = self.call(request, Bulk::Through(input, &mut ciphertext), Ok)?;
        Ok([&seal.nonce[..], &ciphertext, &seal.tag].concat())
    }
}

fn within_limit(data: &[u8]) -> Result<usize> {
    if data.len() <= limits::WHOLE_MESSAGE_LEN {
        return Ok(data.len());
    }
    let message = format!("a message holds up to {} bytes", limits::WHOLE_MESSAGE_LEN);
    Err(Error::new(ErrorKind::Refused(Fault::TooLarge), message))
}
