//! The buffers whose slices reach the TA uncopied.
//!
//! A buffer is listed only while a [`Region`] borrows or owns it, and each way to make one sees to
//! it that the buffer outlives the entry. So a listed address may be registered at any time, as it
//! has to be again after `fork`.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Backend;
use crate::gp::Memory;
use crate::optee::{Connection, Pages, Registration};
use crate::os::fork::{self, ForkSafeMutex};
use crate::{Param, Result, TransferMode};

/// A buffer that is listed until this is dropped.
pub(crate) struct Region<'a> {
    regions: Arc<Regions>,
    start: NonNull<u8>,
    len: usize,
    /// The buffer, if it is ours. It is freed after the entry is removed.
    pages: Option<Pages>,
    borrow: PhantomData<&'a mut [u8]>,
}

#[derive(Default)]
pub(super) struct Regions {
    list: ForkSafeMutex<Vec<Entry>>,
    /// Spares most calls the lock.
    count: AtomicUsize,
}

struct Entry {
    address: usize,
    len: usize,
    /// `None` in copy mode, and once registering has failed.
    registration: Option<Arc<Registration>>,
}

/// The registered block that holds a parameter, for as long as the parameter's bytes are borrowed.
pub(super) struct Parent<'a>(Arc<Registration>, PhantomData<&'a [u8]>);

impl Region<'static> {
    pub fn allocate(backend: &Backend, len: usize) -> Result<Region<'static>> {
        let mut pages = Pages::zeroed(len);
        // SAFETY: the region owns the pages, so it cannot leak without them.
        let mut region = unsafe { Region::new(backend, NonNull::from(pages.bytes_mut())) }?;
        region.pages = Some(pages);
        Ok(region)
    }

    pub fn of_static(backend: &Backend, buffer: &'static mut [u8]) -> Result<Region<'static>> {
        // SAFETY: the buffer is never freed.
        unsafe { Region::new(backend, NonNull::from(buffer)) }
    }
}

impl<'a> Region<'a> {
    /// Lists `buffer` while `work` runs.
    pub fn lend<T>(
        backend: &Backend,
        buffer: &'a mut [u8],
        work: impl FnOnce(&mut [u8]) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the region is dropped here, within the borrow, even if `work` panics.
        let mut region = unsafe { Region::new(backend, NonNull::from(buffer)) }?;
        work(region.bytes_mut())
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer is ours for as long as the region lives.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `bytes`, and exclusively.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }

    /// # Safety
    /// Until the region is dropped, or for good if it is leaked, `buffer` stays allocated and is
    /// reached only through the region.
    unsafe fn new(backend: &Backend, buffer: NonNull<[u8]>) -> Result<Region<'a>> {
        let _guard = fork::block();
        let (start, len) = (buffer.cast::<u8>(), buffer.len());
        let mut entry = Entry {
            address: start.as_ptr().expose_provenance(),
            len,
            registration: None,
        };
        let connection = backend.connection()?;
        if backend.config.transfer == TransferMode::Shared {
            entry.register(&connection);
        }
        backend.regions.change(|list| list.push(entry));
        Ok(Region {
            regions: Arc::clone(&backend.regions),
            start,
            len,
            pages: None,
            borrow: PhantomData,
        })
    }
}

impl Drop for Region<'_> {
    fn drop(&mut self) {
        let is_ours =
            |entry: &Entry| (entry.address, entry.len) == (self.start.addr().get(), self.len);
        // Just one, as a region may be lent again within itself.
        self.regions.change(|list| {
            if let Some(index) = list.iter().rposition(is_ours) {
                list.remove(index);
            }
        });
    }
}

// SAFETY: it stands for a `&mut [u8]`.
unsafe impl Send for Region<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Region<'_> {}

impl Regions {
    /// The registered block that holds all the bytes of `param`.
    pub fn find<'a>(&self, connection: &Arc<Connection>, param: &Param<'a>) -> Option<Parent<'a>> {
        if self.count.load(Ordering::Acquire) == 0 {
            return None;
        }
        let bytes = param.bytes().as_ptr_range();
        self.list.with(|list| {
            let entry = list.iter_mut().find(|entry| {
                bytes.start.addr() >= entry.address && bytes.end.addr() <= entry.address + entry.len
            })?;
            if !entry.registration.as_ref()?.is_current(connection) {
                entry.register(connection);
            }
            Some(Parent(entry.registration.clone()?, PhantomData))
        })
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Entry>)) {
        self.list.with(|list| {
            change(list);
            self.count.store(list.len(), Ordering::Release);
        });
    }
}

impl Entry {
    fn register(&mut self, connection: &Arc<Connection>) {
        self.registration = None;
        // SAFETY: the buffer outlives the entry. A call gets the registration only as a `Parent`,
        // which cannot outlive a slice that is borrowed from the buffer's region.
        let registration = unsafe { Registration::new(connection, self.address, self.len) };
        self.registration = registration.map(Arc::new);
    }
}

impl Parent<'_> {
    pub fn memory(&self) -> &Memory {
        self.0.memory()
    }
}
