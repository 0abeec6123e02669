//! A session: the search and the operations that are under way in it.

use std::collections::{BTreeMap, VecDeque};

use cryptoki_sys::*;
use gp_transport::ForkSafeMutex;

use crate::Bytes;
use crate::error::{Result, require};
use crate::mechanism::Mechanism;
use crate::objects;
use crate::operations::Operation;
use crate::template::Template;

pub struct Session {
    pub handle: CK_SESSION_HANDLE,
    pub may_write: bool,
    state: ForkSafeMutex<State>,
}

#[derive(Default)]
struct State {
    found: Option<VecDeque<CK_OBJECT_HANDLE>>,
    /// By the flag of the function, such as `CKF_SIGN`.
    operations: BTreeMap<CK_FLAGS, Operation>,
}

/// What a function with an output buffer gives.
pub enum Output {
    Data(Bytes),
    /// The caller only asked for the length, or left too little room. It may call again.
    Needs(usize),
}

impl Session {
    pub fn new(handle: CK_SESSION_HANDLE, may_write: bool) -> Session {
        let state = ForkSafeMutex::default();
        Session {
            handle,
            may_write,
            state,
        }
    }

    pub fn require_writable(&self) -> Result {
        require(self.may_write, CKR_SESSION_READ_ONLY)
    }

    pub fn start_search(&self, template: &Template) -> Result {
        self.state.with(|state| {
            require(state.found.is_none(), CKR_OPERATION_ACTIVE)?;
            state.found = Some(objects::search(template)?.into());
            Ok(())
        })
    }

    pub fn next_found(&self, most: usize) -> Result<Vec<CK_OBJECT_HANDLE>> {
        self.state.with(|state| {
            let found = state.found.as_mut().ok_or(CKR_OPERATION_NOT_INITIALIZED)?;
            Ok(found.drain(..most.min(found.len())).collect())
        })
    }

    pub fn end_search(&self) -> Result {
        let found = self.state.with(|state| state.found.take());
        require(found.is_some(), CKR_OPERATION_NOT_INITIALIZED)
    }

    pub fn start(&self, function: CK_FLAGS, mechanism: Mechanism, key: CK_OBJECT_HANDLE) -> Result {
        self.state.with(|state| {
            require(
                !state.operations.contains_key(&function),
                CKR_OPERATION_ACTIVE,
            )?;
            let operation = Operation::new(function, mechanism, key)?;
            state.operations.insert(function, operation);
            Ok(())
        })
    }

    /// Ends whatever is under way of the `functions`.
    pub fn cancel(&self, functions: CK_FLAGS) {
        self.state.with(|state| {
            state
                .operations
                .retain(|function, _| function & functions == 0);
            state.found.take_if(|_| functions & CKF_FIND_OBJECTS != 0);
        });
    }

    /// Takes a step that leaves the operation under way, unless it fails.
    pub fn update(
        &self,
        function: CK_FLAGS,
        step: impl FnOnce(&mut Operation) -> Result,
    ) -> Result {
        self.step(function, step, |()| true)
    }

    /// Takes the last step. The operation goes on only if that needs more room.
    pub fn finish(
        &self,
        function: CK_FLAGS,
        step: impl FnOnce(&mut Operation) -> Result<Output>,
    ) -> Result<Output> {
        self.step(function, step, |output| matches!(output, Output::Needs(_)))
    }

    pub fn verify(&self, step: impl FnOnce(&mut Operation) -> Result) -> Result {
        self.step(CKF_VERIFY, step, |()| false)
    }

    fn step<T>(
        &self,
        function: CK_FLAGS,
        step: impl FnOnce(&mut Operation) -> Result<T>,
        goes_on: impl FnOnce(&T) -> bool,
    ) -> Result<T> {
        self.state.with(|state| {
            let operation = state.operations.remove(&function);
            let mut operation = operation.ok_or(CKR_OPERATION_NOT_INITIALIZED)?;
            let outcome = step(&mut operation)?;
            if goes_on(&outcome) {
                state.operations.insert(function, operation);
            }
            Ok(outcome)
        })
    }
}
