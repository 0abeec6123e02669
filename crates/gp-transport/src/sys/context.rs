use std::ffi::{CString, c_int};
use std::mem::MaybeUninit;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::{fs, ptr};

use optee_teec_sys as gp;

use super::fork::{self, Process};
use super::held_fd::HeldFd;
use super::holders::Holders;
use super::operation::{self, Placements};
use super::{Library, Opaque, byte_lock};
use crate::{Error, Login, Param, Result};

/// Teasel's tee-supplicant locks the device from this byte on, for as many bytes as its process id.
const SUPPLICANT_BYTE: usize = 0x10000;

/// A connection to the TEE. It outlives `fork`; its sessions and memory do not.
pub(crate) struct Context {
    pub library: Library,
    /// Present when the library is libteec on the Linux TEE driver.
    pub device: Option<Device>,
    pub(super) raw: Opaque<gp::TEEC_Context>,
}

pub(crate) struct Device {
    pub path: String,
    pub dynamic_memory: bool,
    fd: HeldFd,
}

/// A session, which keeps its context alive and closes when dropped.
pub(crate) struct RawSession {
    pub context: Arc<Context>,
    raw: Opaque<gp::TEEC_Session>,
    opener: Process,
    /// Its place in the context's table of holders.
    place: Option<usize>,
}

impl Device {
    /// Tells one run of Teasel's tee-supplicant from the next. `None` if none is seen to run.
    pub fn supplicant_id(&self) -> Option<u64> {
        byte_lock::length_at(self.fd(), SUPPLICANT_BYTE)
    }

    pub(super) fn fd(&self) -> c_int {
        self.fd.number()
    }
}

impl Context {
    pub fn open(library: Library) -> Result<Context> {
        let raw = Opaque::<gp::TEEC_Context>::zeroed();
        // SAFETY: a null name asks for the default TEE, and the structure is writable.
        let code = unsafe { (library.initialize)(ptr::null(), raw.as_ptr()) };
        Error::check("TEEC_InitializeContext", code, gp::TEEC_ORIGIN_API)?;
        // SAFETY: both are integers in initialised memory. They mean what their names say only if
        // the first proves to be an open TEE device.
        let (fd, dynamic_memory) = unsafe {
            let imp = &raw const (*raw.as_ptr()).imp;
            ((*imp).fd, *(&raw const (*imp).reg_mem).cast::<u8>() != 0)
        };
        let device = device_behind(fd).map(|path| Device {
            fd: HeldFd::adopt(fd, CString::new(path.as_str()).ok()),
            path,
            dynamic_memory,
        });
        Ok(Context {
            library,
            device,
            raw,
        })
    }

    /// False once the program has closed our descriptor.
    pub fn is_intact(&self) -> bool {
        self.device.as_ref().is_none_or(|dev| dev.fd.is_intact())
    }

    /// Whether the TEE can reach ordinary pages, rather than only a small fixed pool.
    pub fn has_dynamic_memory(&self) -> bool {
        self.device.as_ref().is_none_or(|dev| dev.dynamic_memory)
    }

    pub(super) fn holders(&self) -> Option<&Holders> {
        self.device.as_ref()?.fd.holders()
    }

    /// Releases the sessions and locks of the dead processes that shared this context.
    pub(super) fn release_orphans(&self) {
        if let Some((device, holders)) = self.device.as_ref().zip(self.holders()) {
            let unlock = |byte| byte_lock::unlock(device.fd(), byte);
            holders.release_orphans(|id| self.close_orphan(id), unlock);
        }
    }

    fn close_orphan(&self, id: u32) {
        let session = Opaque::<gp::TEEC_Session>::zeroed();
        // SAFETY: only libteec has a device, and its session is just a context and a number.
        unsafe {
            (*session.as_ptr()).imp.ctx = self.raw.as_ptr();
            (*session.as_ptr()).imp.session_id = id;
            (self.library.close_session)(session.as_ptr());
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.is_intact() {
            let _hold = fork::hold_off();
            // SAFETY: sessions and memory keep the context alive, so none is left.
            unsafe { (self.library.finalize)(self.raw.as_ptr()) };
        }
    }
}

impl RawSession {
    pub fn open(
        context: &Arc<Context>,
        uuid: u128,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<RawSession> {
        let uuid = gp::TEEC_UUID {
            timeLow: (uuid >> 96) as u32,
            timeMid: (uuid >> 80) as u16,
            timeHiAndVersion: (uuid >> 64) as u16,
            clockSeqAndNode: (uuid as u64).to_be_bytes(),
        };
        let (method, data) = match &login {
            Login::Public => (gp::TEEC_LOGIN_PUBLIC, ptr::null()),
            Login::User => (gp::TEEC_LOGIN_USER, ptr::null()),
            Login::Group(gid) => (gp::TEEC_LOGIN_GROUP, ptr::from_ref(gid).cast()),
        };
        // Only these stay open between calls.
        let holders = context.holders().filter(|_| login == Login::Public);
        if holders.is_some() {
            context.release_orphans();
        }
        let raw = Opaque::<gp::TEEC_Session>::zeroed();
        let (open, ctx) = (context.library.open_session, context.raw.as_ptr());
        operation::run("TEEC_OpenSession", params, &[None; 4], |op, origin| {
            // SAFETY: every pointer is valid for the call; the context and session never move.
            unsafe { open(ctx, raw.as_ptr(), &uuid, method, data, op, origin) }
        })?;
        // SAFETY: only libteec has holders, and it has filled the structure.
        let id = || unsafe { (*raw.as_ptr()).imp.session_id };
        Ok(RawSession {
            place: holders.and_then(|holders| holders.add_session(id())),
            context: Arc::clone(context),
            raw,
            opener: Process::current(),
        })
    }

    /// False in a child, where using or closing the session would disturb the parent.
    pub fn is_usable(&self) -> bool {
        self.opener == Process::current() && self.context.is_intact()
    }

    /// Invokes `command`; parameters with a placement go as references into registered memory.
    pub fn invoke(
        &mut self,
        command: u32,
        params: &mut [Param<'_>; 4],
        placements: &Placements,
    ) -> Result<()> {
        let invoke = self.context.library.invoke;
        operation::run("TEEC_InvokeCommand", params, placements, |op, origin| {
            // SAFETY: the session is open, and the other pointers are valid for the call.
            unsafe { invoke(self.raw.as_ptr(), command, op, origin) }
        })
    }
}

impl Drop for RawSession {
    fn drop(&mut self) {
        if self.is_usable() {
            let _hold = fork::hold_off();
            if let Some((holders, place)) = self.context.holders().zip(self.place) {
                holders.remove_session(place);
            }
            // SAFETY: the session is open, and ours.
            unsafe { (self.context.library.close_session)(self.raw.as_ptr()) };
        }
    }
}

/// The TEE device node that `fd` is open on, if any.
fn device_behind(fd: c_int) -> Option<String> {
    let mut status = MaybeUninit::<libc::stat64>::uninit();
    // SAFETY: fstat takes any number, and fills the structure when it succeeds.
    let status = unsafe {
        (fd >= 0 && libc::fstat64(fd, status.as_mut_ptr()) == 0).then(|| status.assume_init())
    }?;
    if status.st_mode & libc::S_IFMT != libc::S_IFCHR {
        return None;
    }
    (0..10)
        .map(|number| format!("/dev/tee{number}"))
        .find(|path| fs::metadata(path).is_ok_and(|node| node.rdev() == status.st_rdev))
}
