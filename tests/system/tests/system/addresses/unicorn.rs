//! A Cortex-A7 in the Unicorn emulator, which reports every address that it uses.
//!
//! Debian's library is loaded at run time, because the crate would compile all of QEMU.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr;

use anyhow::{Result, ensure};
use libloading::Library;

type Engine = *mut c_void;

const ARCH_ARM: c_int = 1;
const SET_CPU_MODEL: c_int = 7 | 1 << 26 | 1 << 30;
const CORTEX_A7: c_int = 14;
const ALL_ACCESS: u32 = 7;
const HOOK_BLOCK: c_int = 1 << 3;
const HOOK_READ_WRITE: c_int = 3 << 10;

/// Unicorn's numbers for the registers.
#[derive(Clone, Copy)]
pub enum Register {
    Fpexc = 4,
    Lr = 10,
    Pc = 11,
    Sp = 12,
    R0 = 66,
    R1,
    R2,
    R3,
}

pub struct Cpu {
    library: Library,
    engine: Engine,
    /// Boxed, because the hooks hold its address.
    trace: Box<RefCell<Vec<u32>>>,
}

/// Calls a function of the library, and checks its status.
///
/// # Safety
///
/// The types are those in `unicorn.h`, and the values keep to what it asks.
macro_rules! call {
    ($library:expr, $name:ident($($type:tt)*), $($value:expr),*) => {{
        let function = $library.get::<unsafe extern "C" fn($($type)*) -> c_int>(stringify!($name))?;
        let status = function($($value),*);
        ensure!(status == 0, "{} failed with error {status}", stringify!($name));
    }};
}

impl Cpu {
    pub fn new() -> Result<Self> {
        xtask::install_packages(&["libunicorn2"])?;
        // SAFETY: loading Unicorn has no preconditions.
        let library = unsafe { Library::new("libunicorn.so.2") }?;
        let (mut engine, trace) = (ptr::null_mut(), Box::default());
        // SAFETY: each hook has the type that its kind asks for, and `trace` outlives the engine.
        // A range that ends before it begins stands for all addresses.
        unsafe {
            call!(
                library,
                uc_open(c_int, c_int, *mut Engine),
                ARCH_ARM,
                0,
                &mut engine
            );
            call!(library, uc_ctl(Engine, c_int, ...), engine, SET_CPU_MODEL, CORTEX_A7);
            for (kind, hook) in [
                (HOOK_BLOCK, on_block as *const c_void),
                (HOOK_READ_WRITE, on_access as *const c_void),
            ] {
                call!(
                    library,
                    uc_hook_add(Engine, *mut usize, c_int, *const c_void, *const RefCell<Vec<u32>>, u64, u64, ...),
                    engine, &mut 0, kind, hook, &raw const *trace, 1, 0
                );
            }
        }
        let mut cpu = Self {
            library,
            engine,
            trace,
        };
        cpu.set(Register::Fpexc, 1 << 30)?;
        Ok(cpu)
    }

    pub fn map(&mut self, address: u32, len: usize) -> Result<()> {
        // SAFETY: the engine is open.
        unsafe {
            call!(
                self.library,
                uc_mem_map(Engine, u64, usize, u32),
                self.engine,
                address.into(),
                len,
                ALL_ACCESS
            );
        }
        Ok(())
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        // SAFETY: the bytes are readable for their length.
        unsafe {
            call!(
                self.library,
                uc_mem_write(Engine, u64, *const u8, usize),
                self.engine,
                address.into(),
                bytes.as_ptr(),
                bytes.len()
            );
        }
        Ok(())
    }

    pub fn read(&self, address: u32, len: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; len];
        // SAFETY: the bytes are writable for their length.
        unsafe {
            call!(
                self.library,
                uc_mem_read(Engine, u64, *mut u8, usize),
                self.engine,
                address.into(),
                bytes.as_mut_ptr(),
                len
            );
        }
        Ok(bytes)
    }

    pub fn set(&mut self, register: Register, value: u32) -> Result<()> {
        // SAFETY: each of these registers has 32 bits.
        unsafe {
            call!(
                self.library,
                uc_reg_write(Engine, c_int, *const u32),
                self.engine,
                register as c_int,
                &value
            );
        }
        Ok(())
    }

    pub fn get(&self, register: Register) -> Result<u32> {
        let mut value = 0;
        // SAFETY: each of these registers has 32 bits.
        unsafe {
            call!(
                self.library,
                uc_reg_read(Engine, c_int, *mut u32),
                self.engine,
                register as c_int,
                &mut value
            );
        }
        Ok(value)
    }

    /// Runs until `end` is reached. An odd `start` is Thumb code.
    pub fn run(&mut self, start: u32, end: u32) -> Result<()> {
        // SAFETY: the engine is open.
        unsafe {
            call!(
                self.library,
                uc_emu_start(Engine, u64, u64, u64, usize),
                self.engine,
                start.into(),
                end.into(),
                0,
                0
            );
        }
        Ok(())
    }

    /// The address of each run of instructions, load and store since the last call, in order.
    pub fn take_trace(&mut self) -> Vec<u32> {
        self.trace.take()
    }

    fn close(&mut self) -> Result<()> {
        // SAFETY: the engine is open, and only `drop` calls this.
        unsafe { call!(self.library, uc_close(Engine), self.engine) };
        Ok(())
    }
}

impl Drop for Cpu {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

extern "C" fn on_block(_: Engine, address: u64, _: u32, trace: &RefCell<Vec<u32>>) {
    trace.borrow_mut().push(address as u32);
}

extern "C" fn on_access(
    _: Engine,
    _: c_int,
    address: u64,
    _: c_int,
    _: i64,
    trace: &RefCell<Vec<u32>>,
) {
    trace.borrow_mut().push(address as u32);
}
