//! The part of a platform that the store uses.

use crate::Result;
use crate::memory::{Bytes, zeroed};
use crate::platform::{Platform, StorageObject};
use crate::slices::Checked;

pub trait Disk {
    /// Reads an object, and leaves `spare` zeroes after its content.
    fn read(&self, id: &[u8], spare: usize) -> Result<Option<Bytes>>;

    fn write(&self, id: &[u8], content: &[u8]) -> Result<()>;

    /// Holds an object open. OP-TEE reads its whole directory again whenever none is.
    fn hold(&self, id: &[u8]) -> impl Sized;
}

impl<P: Platform> Disk for P {
    fn read(&self, id: &[u8], spare: usize) -> Result<Option<Bytes>> {
        let Some(object) = self.open_object(id)? else {
            return Ok(None);
        };
        let size = object.size();
        let mut content = zeroed(size.saturating_add(spare))?;
        object.read(content.at_mut(..size)?)?;
        Ok(Some(content))
    }

    fn write(&self, id: &[u8], content: &[u8]) -> Result<()> {
        self.write_object(id, content)
    }

    fn hold(&self, id: &[u8]) -> impl Sized {
        self.open_object(id)
    }
}
