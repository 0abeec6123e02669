//! Requests that gp-transport's typed operations would never send.

use gp_transport::descriptor::command::{Command, OpenKey};
use gp_transport::descriptor::{Name, Token, wire};
use gp_transport::{ErrorOrigin, Fault, Flow, Login, Param, Result, Session, Ta, Tee, Transfer};
use teasel_requests::{Call, Slot, Target};

/// A session that sends whatever it is given.
pub struct Raw {
    session: Session,
    transfer: Box<dyn Transfer>,
}

/// A TA, as the target of hostile conversations.
pub struct Sessions {
    tee: Tee,
    ta: Ta,
    open: Vec<Raw>,
}

impl Raw {
    /// Logs in as the effective user.
    pub fn open(tee: &Tee, ta: Ta) -> Raw {
        Raw::claiming(tee, ta, Login::User, crate::uid()).unwrap()
    }

    /// Logs in, telling the TA that `login` stands for `id`.
    pub fn claiming(tee: &Tee, ta: Ta, login: Login, id: u32) -> Result<Raw> {
        let mut entropy = [0; wire::ENTROPY_LEN];
        openssl::rand::rand_bytes(&mut entropy).unwrap();
        let mut params = Param::none();
        params[0] = Param::Value(Flow::In, [id, 0]);
        params[1] = Param::Input(&entropy);
        Ok(Raw {
            session: tee.open_session(ta.uuid_bits(), login, &mut params)?,
            transfer: tee.config().transfer.transfer(),
        })
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    /// Sends `request` with no bulk data.
    pub fn ask<C: Command>(&mut self, request: &C) -> std::result::Result<Call, Fault> {
        self.send(Call::new(request))
    }

    /// Sends a call whose first parameter is in order, and returns it with its outputs.
    pub fn send(&mut self, mut call: Call) -> std::result::Result<Call, Fault> {
        let Err(code) = self.exchange(&mut call) else {
            return Ok(call);
        };
        let Slot::Value(_, [wire::VERSION, number]) = call.slots[0] else {
            panic!("the TA did not give its version");
        };
        let fault = Fault::from_number(number).expect("the TA names a fault");
        assert_eq!(code, fault.gp_code());
        Err(fault)
    }

    /// The token of a stored key.
    pub fn token(&mut self, name: &str) -> Token {
        let call = self
            .ask(&OpenKey::ByName(Name::new(name).unwrap()))
            .unwrap();
        call.reply::<OpenKey>().token
    }

    /// Makes any call, and returns the GP code with which the TA refused it.
    pub fn exchange(&mut self, call: &mut Call) -> std::result::Result<(), u32> {
        let mut params = call.slots.each_mut().map(param);
        let outcome = self.invoke(call.command, &mut params);
        let values = params.map(|param| match param {
            Param::Value(_, values) => Some(values),
            _ => None,
        });
        for (slot, returned) in call.slots.iter_mut().zip(values) {
            if let (Slot::Value(_, values), Some(returned)) = (slot, returned) {
                *values = returned;
            }
        }
        outcome
    }

    /// Panics if the call fails anywhere but in the TA, as it does when the TA dies.
    pub fn invoke(
        &mut self,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> std::result::Result<(), u32> {
        let outcome = self.transfer.invoke(&mut self.session, command, params);
        outcome.map_err(|error| match error.call() {
            Some(call) if call.origin == ErrorOrigin::TrustedApp => call.code,
            _ => panic!("command {command:#x}: {error}"),
        })
    }
}

impl Sessions {
    pub fn open(tee: &Tee, ta: Ta) -> Sessions {
        let open = (0..teasel_requests::SESSIONS).map(|index| numbered(tee, ta, index));
        Sessions {
            tee: tee.clone(),
            ta,
            open: open.collect(),
        }
    }
}

impl Target for Sessions {
    fn invoke(&mut self, session: usize, call: &mut Call) -> bool {
        self.open[session].exchange(call).is_ok()
    }

    fn reopen(&mut self, session: usize) {
        self.open[session] = numbered(&self.tee, self.ta, session);
    }
}

fn numbered(tee: &Tee, ta: Ta, index: usize) -> Raw {
    // SAFETY: `getegid` has no preconditions.
    let gid = unsafe { libc::getegid() };
    match index {
        1 => Raw::claiming(tee, ta, Login::Public, 0).unwrap(),
        2 => Raw::claiming(tee, ta, Login::Group(gid), gid).unwrap(),
        _ => Raw::open(tee, ta),
    }
}

fn param(slot: &mut Slot) -> Param<'_> {
    use teasel_requests::Flow::{In, InOut, Out};
    match slot {
        Slot::None => Param::None,
        Slot::Value(In, values) => Param::Value(Flow::In, *values),
        Slot::Value(Out, values) => Param::Value(Flow::Out, *values),
        Slot::Value(InOut, values) => Param::Value(Flow::InOut, *values),
        Slot::Memory(In, bytes) => Param::Input(bytes),
        Slot::Memory(Out, bytes) => Param::Output(bytes, 0),
        Slot::Memory(InOut, bytes) => Param::InOut(bytes, 0),
    }
}
