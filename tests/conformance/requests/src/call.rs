//! One call, as the four GlobalPlatform parameters, and ways to spoil it.

use teasel_descriptor::command::{Command, CommandId, CreateKey, GenerateRsa};
use teasel_descriptor::limits::{MESSAGE_LEN, RSA_MAX_BITS, RSA_MIN_BITS};
use teasel_descriptor::{KeyType, wire};

use crate::Allowed;
use crate::fields::Fields;

/// A command and its parameters.
#[derive(Clone, Debug)]
pub struct Call {
    pub command: u32,
    pub slots: [Slot; 4],
}

/// A parameter.
#[derive(Clone, Debug)]
pub enum Slot {
    None,
    Value(Flow, [u32; 2]),
    Memory(Flow, Vec<u8>),
}

/// Which way a parameter goes, seen from the TA.
#[derive(Clone, Copy, Debug)]
pub enum Flow {
    In,
    Out,
    InOut,
}

impl Call {
    /// Lays `request` out correctly, with no bulk data.
    pub fn new<C: Command>(request: &C) -> Call {
        let len = wire::encoded_len(request).expect("requests encode");
        let mut message = vec![0; len.max(request.reply_capacity())];
        wire::encode(request, &mut message).expect("there is room");
        let header = Slot::Value(Flow::InOut, [wire::VERSION, len as u32]);
        let message = Slot::Memory(Flow::InOut, message);
        Call {
            command: C::ID as u32,
            slots: [header, message, Slot::None, Slot::None],
        }
    }

    /// Adds bulk input.
    pub fn reading(mut self, input: Vec<u8>) -> Call {
        if !input.is_empty() {
            self.slots[2] = Slot::Memory(Flow::In, input);
        }
        self
    }

    /// Adds bulk input, and room for as much output.
    pub fn transforming(mut self, input: Vec<u8>, in_place: bool) -> Call {
        if input.is_empty() {
            return self;
        }
        if in_place {
            self.slots[2] = Slot::Memory(Flow::InOut, input);
            return self;
        }
        self.slots[3] = Slot::Memory(Flow::Out, vec![0; input.len()]);
        self.reading(input)
    }

    /// The request before the call, and the reply after it, unless the layout is spoiled.
    pub fn message(&self) -> Option<&[u8]> {
        match &self.slots {
            [Slot::Value(_, [_, len]), Slot::Memory(_, bytes), ..] => bytes.get(..*len as usize),
            _ => None,
        }
    }

    /// The reply to a call that succeeded.
    pub fn reply<C: Command>(&self) -> C::Reply<'_> {
        let bytes = self.message().expect("a call with a bad layout succeeded");
        wire::decode(bytes).expect("the reply is malformed")
    }

    /// The bulk output.
    pub fn output(&self) -> &[u8] {
        self.memory().skip(1).last().unwrap_or_default()
    }

    pub(crate) fn memory(&self) -> impl Iterator<Item = &[u8]> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Memory(_, bytes) => Some(bytes.as_slice()),
            _ => None,
        })
    }

    pub(crate) fn spoil(&mut self, fields: &mut Fields) {
        let flow = fields.pick(&[Flow::In, Flow::Out, Flow::InOut]);
        let [Slot::Value(_, header), Slot::Memory(_, message), ..] = &mut self.slots else {
            return;
        };
        let len = header[1] as usize;
        match fields.below(12) {
            0 => self.command = fields.pick(CommandId::ALL) as u32,
            1 => self.command = fields.number(),
            2 => header[fields.below(2)] = fields.number(),
            3 => header[1] = fields.below(len + 2) as u32,
            4 => message.resize(fields.pick(&[0, len, MESSAGE_LEN, MESSAGE_LEN + 1]), 0),
            5 => self.slots[fields.below(4)] = Slot::None,
            6 => self.slots[fields.below(4)] = Slot::Value(flow, [1, fields.number()]),
            7 => self.slots[fields.below(4)] = Slot::Memory(flow, fields.bulk()),
            8 => {
                let noise = fields.noise();
                header[1] = noise.len() as u32;
                message.splice(..0, noise);
            }
            _ => message[fields.below(len.max(1))] ^= fields.byte().max(1),
        }
    }

    pub(crate) fn is_allowed(&self, allowed: Allowed) -> bool {
        let request = self.message().unwrap_or_default();
        let generated = match CommandId::from_number(self.command) {
            Some(CommandId::PinSender | CommandId::OfferReset | CommandId::PrepareReset) => {
                return allowed.everything;
            }
            Some(CommandId::Enrol) => return allowed.everything || request.first() != Some(&1),
            Some(CommandId::CreateKey) => wire::decode(request).map(|c: CreateKey| c.key_type),
            Some(CommandId::GenerateRsa) => {
                wire::decode(request).map(|GenerateRsa { bits }| KeyType::Rsa(bits))
            }
            _ => return true,
        };
        let Ok(KeyType::Rsa(bits)) = generated else {
            return true;
        };
        // Larger keys would only spend the time in the same code.
        let first_forbidden = RSA_MIN_BITS + usize::from(allowed.everything);
        !(first_forbidden..=RSA_MAX_BITS).contains(&bits.into())
    }
}
