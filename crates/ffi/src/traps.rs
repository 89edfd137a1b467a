//! Turns the host's floating-point traps off while our code runs, and on again for the host's own code.
//!
//! The library computes with infinities and NaNs on purpose, as when a ray along an axis divides by zero. It also
//! relies on rounding to the nearest, which is set with the traps. Flush-to-zero is left as the host has it.

use std::cell::Cell;
use std::hint::black_box;

thread_local! {
    /// The host's control register, for as long as we have its traps turned off on this thread.
    static HOST_MODE: Cell<Option<register::Mode>> = const { Cell::new(None) };
}

/// Runs our own code with no trap on. `body` must not unwind.
#[inline]
pub(crate) fn without_traps<R>(mut body: impl FnOnce() -> R) -> R {
    let mode = register::read();
    let has_traps = mode != register::masked(mode);
    if has_traps {
        turn_off();
    }
    // The compiler takes arithmetic to have no side effects, and could move it across a change of mode. Hiding
    // the inputs and the result from it keeps the arithmetic between the two changes.
    black_box(&mut body);
    let result = body();
    black_box(&result);
    if has_traps {
        turn_on();
    }
    result
}

/// Calls the host from within `without_traps`. `callback` must do no arithmetic of ours.
#[inline]
pub(crate) fn with_host_traps<R>(callback: impl FnOnce() -> R) -> R {
    // Were it inlined, the compiler could move the caller's arithmetic to where the traps are on.
    #[cold]
    #[inline(never)]
    fn switch_and_call<R>(callback: impl FnOnce() -> R) -> R {
        turn_on();
        let result = callback();
        turn_off();
        result
    }

    if are_traps_ours_to_restore() { switch_and_call(callback) } else { callback() }
}

// A fiber may change threads within a function, which would go on using the first thread's variable. So each use
// of that is a call of its own.
#[inline(never)]
fn are_traps_ours_to_restore() -> bool {
    HOST_MODE.get().is_some()
}

#[cold]
#[inline(never)]
fn turn_off() {
    let mode = register::read();
    HOST_MODE.set(Some(mode));
    register::write(register::masked(mode));
}

#[cold]
#[inline(never)]
fn turn_on() {
    if let Some(mode) = HOST_MODE.take() {
        register::write(mode);
    }
}

/// MXCSR, in which a set bit turns a trap off. Rust does not use the x87 unit, which has a register of its own.
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Mode = u32;

    /// Invalid, subnormal operand, divide-by-zero, overflow, underflow and inexact.
    const MASKS: Mode = 0x1F80;
    const ROUNDING: Mode = 0x6000;

    #[inline]
    pub fn read() -> Mode {
        let mut mode = 0;
        // SAFETY: it writes only `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: Mode) {
        // SAFETY: the mode is the host's own, but for its traps and its rounding.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }

    #[inline]
    pub fn masked(mode: Mode) -> Mode {
        mode & !ROUNDING | MASKS
    }
}

/// FPCR, in which a set bit turns a trap on.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Mode = u64;

    /// Invalid, divide-by-zero, overflow, underflow, inexact and subnormal operand.
    const TRAPS: Mode = 0x9F00;
    const ROUNDING: Mode = 0xC0_0000;

    #[inline]
    pub fn read() -> Mode {
        let mode;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: Mode) {
        // SAFETY: the mode is the host's own, but for its traps and its rounding.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
    }

    #[inline]
    pub fn masked(mode: Mode) -> Mode {
        mode & !(TRAPS | ROUNDING)
    }
}

/// On other processors the traps stay as the host set them.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub type Mode = u32;

    pub fn read() -> Mode {
        0
    }

    pub fn write(_: Mode) {}

    pub fn masked(mode: Mode) -> Mode {
        mode
    }
}
