//! Picks the instruction set that the kernels run on.

use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;

use fearless_simd::{Level, Simd};

/// The widest instructions that the library may use. Only x86 has a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLimit {
    /// The best that the CPU has.
    Best,
    /// At most AVX2.
    Avx2,
    /// At most SSE4.2, whose 128 bits are also what NEON and WebAssembly have.
    Sse42,
    /// SSE2, which every x86-64 CPU has.
    Sse2,
}

/// It orders nothing, since every level gives the same answers.
static LIMIT: AtomicU8 = AtomicU8::new(SimdLimit::Best as u8);

/// Limits the instruction set for the whole process, to measure what another CPU would get. No answer changes.
///
/// A build for a fixed CPU, as with `target-cpu=native`, may use that CPU's instructions at every level.
pub fn limit_simd(limit: SimdLimit) {
    LIMIT.store(limit as u8, Relaxed);
}

/// The best level that is known to be there, and is within the limit.
#[inline]
pub(crate) fn level() -> Level {
    let best = Level::try_detect().unwrap_or(Level::baseline());
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if LIMIT.load(Relaxed) != SimdLimit::Best as u8 {
        return limited(best);
    }
    best
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[cold]
fn limited(best: Level) -> Level {
    let lower = match LIMIT.load(Relaxed) {
        limit if limit == SimdLimit::Avx2 as u8 => best.as_avx2().map(Level::Avx2),
        limit if limit == SimdLimit::Sse42 as u8 => best.as_sse4_2().map(Level::Sse4_2),
        _ => best.as_sse2().map(Level::Sse2),
    };
    lower.unwrap_or(best)
}

/// Runs a kernel with the best instruction set, whose token it calls `$simd`.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! dispatch {
    ($simd:pat => $kernel:expr) => {
        fearless_simd::dispatch!($crate::lanes::level::level(), $simd => $kernel)
    };
}

/// Runs a kernel with the best instruction set, whose token it calls `$simd`.
///
/// Unlike the macro of `fearless_simd`, it keeps the kernel for SSE2 out of line. Inlined, that rarely used kernel
/// would be optimised twice, and every call would pay for its stack frame.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($simd:pat => $kernel:expr) => {{
        use fearless_simd::{Level, Simd};
        use $crate::lanes::level::{level, out_of_line};
        match level() {
            Level::Avx512(token @ $simd) => Simd::vectorize(
                token,
                #[inline(always)]
                || $kernel,
            ),
            Level::Avx2(token @ $simd) => Simd::vectorize(
                token,
                #[inline(always)]
                || $kernel,
            ),
            Level::Sse4_2(token @ $simd) => Simd::vectorize(
                token,
                #[inline(always)]
                || $kernel,
            ),
            Level::Sse2($simd) => out_of_line(
                #[inline(always)]
                || $kernel,
            ),
            _ => unreachable!("every x86-64 CPU has SSE2"),
        }
    }};
}
pub(crate) use dispatch;

#[cfg(target_arch = "x86_64")]
#[inline(never)]
pub(crate) fn out_of_line<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// Whether an instruction set can rearrange the lanes of a vector by a table. SSE2 is the one that cannot.
#[inline(always)]
pub(crate) fn has_shuffle(simd: impl Simd) -> bool {
    match simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(_) => false,
        _ => true,
    }
}

/// The name of the instruction set that the kernels run on, such as `"AVX2"`.
pub fn simd_level() -> &'static str {
    match level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "AVX2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(_) => "SSE4.2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(_) => "SSE2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "NEON",
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        Level::WasmSimd128(_) => "SIMD128",
        _ => "scalar",
    }
}
