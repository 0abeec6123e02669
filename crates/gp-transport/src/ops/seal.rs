use std::io::{self, Read, Write};

use teasel_descriptor::command::{SealSegment, Segment, StartSeal, UnsealSegment};
use teasel_descriptor::sealed::{HEADER_LEN, MAGIC, SEGMENT_LEN, TAG_LEN};

use crate::pool::Bulk;
use crate::wiped::Wiped;
use crate::{Error, ErrorKind, Fault, Login, Result, Ta, Tee};

impl Tee {
    /// Encrypts all of `input`, of any size, so that only this user on this device can read it.
    pub fn seal(&self, mut input: impl Read, mut output: impl Write) -> Result<()> {
        let header = self.call_as(Login::User, Ta::Vault, &StartSeal, Bulk::NONE, |header| {
            Ok(header.to_vec())
        })?;
        output.write_all(&header)?;
        let mut buffer = Wiped::zeroes(SEGMENT_LEN);
        for index in 0.. {
            let segment = fill(&mut input, &mut buffer)?;
            let request = SealSegment(Segment {
                header: &header,
                index,
            });
            let tag = self.call_as(Login::User, Ta::Vault, &request, Bulk::InPlace(segment), Ok)?;
            output.write_all(segment)?;
            output.write_all(&tag)?;
            if segment.len() < SEGMENT_LEN {
                break;
            }
        }
        Ok(output.flush()?)
    }

    /// Decrypts what [`seal`](Tee::seal) wrote.
    ///
    /// Each segment is written once it has proved authentic, so after a failure `output` holds a
    /// true beginning of the data, and nothing else.
    pub fn unseal(&self, mut input: impl Read, mut output: impl Write) -> Result<()> {
        let mut header = [0; HEADER_LEN];
        let header = &*fill(&mut input, &mut header)?;
        if !header.starts_with(MAGIC) {
            return Err(Error::invalid("the input is not sealed data"));
        }
        let mut buffer = Wiped::zeroes(SEGMENT_LEN + TAG_LEN);
        for index in 0.. {
            let Some((data, &mut tag)) = fill(&mut input, &mut buffer)?.split_last_chunk_mut()
            else {
                let kind = ErrorKind::Refused(Fault::NotAuthentic);
                return Err(Error::new(kind, "the sealed data is cut short"));
            };
            let segment = Segment { header, index };
            let request = UnsealSegment { segment, tag };
            self.call_as(Login::User, Ta::Vault, &request, Bulk::InPlace(data), Ok)
                .map_err(|error| match error.kind() {
                    kind @ ErrorKind::Refused(Fault::Denied) => {
                        error.explained(kind, "permission denied: another user sealed the data")
                    }
                    _ => error,
                })?;
            output.write_all(data)?;
            if data.len() < SEGMENT_LEN {
                break;
            }
        }
        Ok(output.flush()?)
    }
}

/// Reads until `buffer` is full or the input ends.
fn fill<'a>(input: &mut impl Read, buffer: &'a mut [u8]) -> io::Result<&'a mut [u8]> {
    let mut len = 0;
    while len < buffer.len() {
        match input.read(&mut buffer[len..]) {
            Ok(0) => break,
            Ok(read) => len += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(&mut buffer[..len])
}
