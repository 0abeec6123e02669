use crate::wiped::Wiped;

const PAGE_LEN: usize = 4096;

/// Zeroed bytes on pages of their own, because OP-TEE shows a TA whole pages. Wiped when dropped.
pub(crate) struct Pages {
    storage: Wiped,
    start: usize,
    len: usize,
}

impl Pages {
    pub fn zeroed(len: usize) -> Pages {
        let storage = Wiped::zeroes(len.next_multiple_of(PAGE_LEN) + PAGE_LEN);
        let address = storage.as_ptr().addr();
        Pages {
            start: address.next_multiple_of(PAGE_LEN) - address,
            storage,
            len,
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..][..self.len]
    }
}
