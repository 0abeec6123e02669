//! The Linux TEE driver, through the interface of its public header `linux/tee.h`.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::fs;
use std::mem::MaybeUninit;
use std::os::unix::fs::MetadataExt;

use super::tracked_fd::{self, TrackedFd};
use super::{byte_lock, libteec, supplicant};
use crate::gp::Context;

const TEE_IOC_MAGIC: u32 = 0xa4;
const TEE_IOC_VERSION: libc::Ioctl = libc::_IOR::<VersionData>(TEE_IOC_MAGIC, 0);
const TEE_IOC_CLOSE_SESSION: libc::Ioctl = libc::_IOR::<u32>(TEE_IOC_MAGIC, 5);
const TEE_GEN_CAP_REG_MEM: u32 = 1 << 2;

#[derive(Default)]
#[repr(C)]
struct VersionData {
    impl_id: u32,
    impl_caps: u32,
    gen_caps: u32,
}

/// The TEE device, as libteec has opened it.
pub(super) struct Device {
    pub path: String,
    pub dynamic_memory: bool,
    pub fd: TrackedFd,
    pub supplicant: supplicant::Cache,
}

impl Device {
    /// The device of a new `context`, if the kernel confirms that it has one.
    pub fn behind(context: &mut Context) -> Option<Device> {
        let fd = libteec::device_fd(context.as_bytes())?;
        let path = node_of(fd).filter(|_| tracked_fd::is_untagged(fd))?;
        let mut version = VersionData::default();
        // SAFETY: the file is a TEE device, and the request fills this structure.
        if unsafe { libc::ioctl(fd, TEE_IOC_VERSION, &raw mut version) } != 0 {
            return None;
        }
        Some(Device {
            // SAFETY: the context names it, and it is a TEE device that no earlier context has.
            fd: unsafe { TrackedFd::adopt(fd, CString::new(path.as_str()).ok()) },
            path,
            dynamic_memory: version.gen_caps & TEE_GEN_CAP_REG_MEM != 0,
            supplicant: supplicant::Cache::default(),
        })
    }

    /// Releases the sessions and locks of the dead processes that shared this driver context.
    pub fn release_orphans(&self) {
        if let Some(owners) = self.fd.owners() {
            let unlock = |byte| byte_lock::unlock(self.fd.number(), byte);
            owners.release_orphans(|id| self.close_session(id), unlock);
        }
    }

    fn close_session(&self, mut id: u32) {
        if self.fd.is_intact() {
            // SAFETY: the file is a TEE device, and the request takes just the session's number.
            // The driver refuses a number that is not one of this context's.
            unsafe { libc::ioctl(self.fd.number(), TEE_IOC_CLOSE_SESSION, &raw mut id) };
        }
    }
}

/// The TEE device node that `fd` is open on, if any.
fn node_of(fd: c_int) -> Option<String> {
    let mut status = MaybeUninit::<libc::stat64>::uninit();
    // SAFETY: fstat takes any number, and fills the structure when it succeeds.
    let status =
        unsafe { (libc::fstat64(fd, status.as_mut_ptr()) == 0).then(|| status.assume_init()) }?;
    if status.st_mode & libc::S_IFMT != libc::S_IFCHR {
        return None;
    }
    (0..10)
        .map(|number| format!("/dev/tee{number}"))
        .find(|path| fs::metadata(path).is_ok_and(|node| node.rdev() == status.st_rdev))
}
