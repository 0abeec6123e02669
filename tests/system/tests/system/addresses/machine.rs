//! The production core's image in an emulated processor, where its functions can be called.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xtask::{Core, Production, Target};

use super::unicorn::{Cpu, Register};

const RAM: u32 = 0x1000_0000;
const RAM_LEN: usize = 0x10_0000;
const RETURN: u32 = RAM;
const STACK_TOP: u32 = RAM + 0x2_0000;
const HEAP: u32 = STACK_TOP;
const HEAP_LEN: u32 = 0x4_0000;
const ARGUMENTS: u32 = HEAP + HEAP_LEN;
const CORE_LEN: usize = 0x40_0000;

/// These need a thread, and see no secret. Here they return zero.
const STUBS: [&str; 7] = [
    "thread_kernel_enable_vfp",
    "thread_kernel_disable_vfp",
    "mutex_lock",
    "mutex_unlock",
    "mutex_lock_recursive",
    "mutex_unlock_recursive",
    "mutex_get_recursive_lock_depth",
];
const ARM_STUB: [u8; 8] = [0x00, 0x00, 0xa0, 0xe3, 0x1e, 0xff, 0x2f, 0xe1];
const THUMB_STUB: [u8; 4] = [0x00, 0x20, 0x70, 0x47];

/// What the core runs at boot to set up its cryptography.
const BOOT: [&str; 3] = ["crypto_init", "install_exptmod", "install_curves"];

pub struct Machine {
    pub cpu: Cpu,
    symbols: HashMap<String, u32>,
    /// The writable memory after boot.
    booted: Vec<(u32, Vec<u8>)>,
    next_argument: u32,
}

impl Machine {
    pub fn boot() -> Result<Self> {
        let built = Core::production(&Production::default())?;
        let built = built.with_shim()?.build()?;
        let mut readelf = Command::new(Target::ARMHF.tool("readelf"));
        let listing = readelf.arg("-sW").arg(built.join("tee.elf")).output()?;
        let mut machine = Self {
            cpu: Cpu::new()?,
            symbols: symbols(&String::from_utf8(listing.stdout)?),
            booted: Vec::new(),
            next_argument: ARGUMENTS,
        };
        machine.load(&fs::read(built.join("tee-raw.bin"))?)?;
        machine.call("malloc_add_pool", &[HEAP, HEAP_LEN])?;
        for function in BOOT {
            machine.check(function, &[])?;
        }
        let data = machine.symbol("__data_start")?;
        let data_len = machine.symbol("__bss_end")? - data;
        for (start, len) in [(data, data_len as usize), (RAM, RAM_LEN)] {
            machine.booted.push((start, machine.cpu.read(start, len)?));
        }
        Ok(machine)
    }

    /// Goes back to the state after boot.
    pub fn reset(&mut self) -> Result<()> {
        self.next_argument = ARGUMENTS;
        self.cpu.take_trace();
        (self.booted.iter()).try_for_each(|(start, bytes)| self.cpu.write(*start, bytes))
    }

    /// Places bytes in memory, aligned and with room behind them.
    pub fn put(&mut self, bytes: &[u8]) -> Result<u32> {
        let address = self.next_argument;
        self.next_argument += bytes.len().next_multiple_of(16) as u32 + 16;
        self.cpu.write(address, bytes)?;
        Ok(address)
    }

    pub fn put_words(&mut self, words: &[u32]) -> Result<u32> {
        self.put(&bytes_of(words))
    }

    pub fn word(&self, address: u32) -> Result<u32> {
        let bytes = self.cpu.read(address, 4)?;
        Ok(u32::from_le_bytes(bytes[..].try_into()?))
    }

    /// Calls a function that must return `TEE_SUCCESS`.
    pub fn check(&mut self, function: &str, arguments: &[u32]) -> Result<()> {
        let result = self.call(function, arguments)?;
        ensure!(result == 0, "{function} returned {result:#x}");
        Ok(())
    }

    /// Calls a function, or what the linker has put in its place.
    pub fn call(&mut self, function: &str, arguments: &[u32]) -> Result<u32> {
        let replacement = self.symbol(&format!("__wrap_{function}"));
        let start = replacement.or_else(|_| self.symbol(function))?;
        let registers = [Register::R0, Register::R1, Register::R2, Register::R3];
        for (register, &value) in registers.into_iter().zip(arguments) {
            self.cpu.set(register, value)?;
        }
        let stack = STACK_TOP - 64;
        let rest = arguments.get(registers.len()..).unwrap_or_default();
        self.cpu.write(stack, &bytes_of(rest))?;
        self.cpu.set(Register::Sp, stack)?;
        self.cpu.set(Register::Lr, RETURN)?;
        let outcome = self.cpu.run(start, RETURN);
        let end = self.cpu.get(Register::Pc)?;
        let stopped = || format!("{function} stopped in {}", self.place(end));
        outcome.with_context(stopped)?;
        ensure!(end == RETURN, stopped());
        self.cpu.get(Register::R0)
    }

    pub fn symbol(&self, name: &str) -> Result<u32> {
        let address = self.symbols.get(name).copied();
        address.with_context(|| format!("the core has no {name}"))
    }

    /// How far below its top the stack still holds anything.
    pub fn stack_left(&self) -> Result<usize> {
        let stack = self.cpu.read(RAM, (STACK_TOP - RAM) as usize)?;
        Ok(stack.into_iter().skip_while(|&byte| byte == 0).count())
    }

    /// Makes `function` return zero at once.
    pub fn stub(&mut self, function: &str) -> Result<()> {
        let at = self.symbol(function)?;
        let stub: &[u8] = if at % 2 == 0 { &ARM_STUB } else { &THUMB_STUB };
        self.cpu.write(at & !1, stub)
    }

    /// The function that was running at the end of `trace`.
    pub fn last_function(&self, trace: &[u32]) -> Result<String> {
        let code = self.symbol("__text_start")?..self.symbol("__text_end")?;
        let last = trace.iter().rfind(|address| code.contains(address));
        Ok(self.place(*last.context("no code ran")?))
    }

    fn place(&self, address: u32) -> String {
        let before = self.symbols.iter().filter(|(_, at)| **at & !1 <= address);
        match before.max_by_key(|(_, at)| **at) {
            Some((name, at)) => format!("{name}+{:#x}", address - (at & !1)),
            None => format!("{address:#x}"),
        }
    }

    /// At the address that it was linked for, the image needs no relocation.
    fn load(&mut self, image: &[u8]) -> Result<()> {
        let start = self.symbol("__text_start")?;
        let len = self.symbol("__data_end")? - start;
        self.cpu.map(RAM, RAM_LEN)?;
        self.cpu.map(start, CORE_LEN)?;
        self.cpu.write(start, &image[..len as usize])?;
        STUBS.iter().try_for_each(|function| self.stub(function))
    }
}

fn symbols(listing: &str) -> HashMap<String, u32> {
    let symbol = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, value, _, _, _, _, _, name] if !name.starts_with('$') => {
            Some((name.to_owned(), u32::from_str_radix(value, 16).ok()?))
        }
        _ => None,
    };
    listing.lines().filter_map(symbol).collect()
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
