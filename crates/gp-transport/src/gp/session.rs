use std::ptr;
use std::sync::Arc;

use optee_teec_sys as sys;

use super::{Context, Opaque, Param, Parents, operation};
use crate::Result;
use crate::os::fork;

/// The identity that a session shows to its TA.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Login {
    /// None.
    Public,
    /// The effective user.
    User,
    /// A group that the process is in.
    Group(u32),
}

/// A `TEEC_Session`, which keeps its context alive and closes when dropped.
pub(crate) struct Session {
    context: Arc<Context>,
    raw: Opaque<sys::TEEC_Session>,
    abandoned: bool,
}

impl Session {
    pub fn open(
        context: &Arc<Context>,
        uuid: u128,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<Session> {
        let uuid = sys::TEEC_UUID {
            timeLow: (uuid >> 96) as u32,
            timeMid: (uuid >> 80) as u16,
            timeHiAndVersion: (uuid >> 64) as u16,
            clockSeqAndNode: (uuid as u64).to_be_bytes(),
        };
        let (method, data) = match &login {
            Login::Public => (sys::TEEC_LOGIN_PUBLIC, ptr::null()),
            Login::User => (sys::TEEC_LOGIN_USER, ptr::null()),
            Login::Group(gid) => (sys::TEEC_LOGIN_GROUP, ptr::from_ref(gid).cast()),
        };
        let raw = Opaque::<sys::TEEC_Session>::zeroed();
        let (open, ctx) = (context.library.open_session, context.raw.as_ptr());
        operation::run("TEEC_OpenSession", params, &[None; 4], |op, origin| {
            // SAFETY: every pointer is valid for the call; the context and session never move.
            unsafe { open(ctx, raw.as_ptr(), &uuid, method, data, op, origin) }
        })?;
        Ok(Session {
            context: Arc::clone(context),
            raw,
            abandoned: false,
        })
    }

    /// Invokes `command`. A parameter that has a parent goes as a reference into it.
    pub fn invoke(
        &mut self,
        command: u32,
        params: &mut [Param<'_>; 4],
        parents: &Parents,
    ) -> Result<()> {
        // In another context, the block's number would name some other block.
        let mut blocks = parents.iter().flatten();
        if !blocks.all(|block| Arc::ptr_eq(&block.context, &self.context)) {
            return Err(operation::outside_parent());
        }
        let invoke = self.context.library.invoke;
        operation::run("TEEC_InvokeCommand", params, parents, |op, origin| {
            // SAFETY: the session is open, and the other pointers are valid for the call.
            unsafe { invoke(self.raw.as_ptr(), command, op, origin) }
        })
    }

    /// The structure as the library filled it in.
    pub fn as_bytes(&mut self) -> &[u8] {
        self.raw.as_bytes()
    }

    /// Keeps the library from being asked to close the session.
    pub fn abandon(&mut self) {
        self.abandoned = true;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.abandoned {
            let _guard = fork::block();
            // SAFETY: the session is open, and ours.
            unsafe { (self.context.library.close_session)(self.raw.as_ptr()) };
        }
    }
}
