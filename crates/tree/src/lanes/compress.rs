//! Packs chosen lanes side by side, which is how kernels build lists without a branch.

use fearless_simd::{prelude::*, u16x8, u32x16};

use crate::lanes::level::has_shuffle;
use crate::lanes::mask::LaneMask;
use crate::lanes::{LANE_NUMBERS, LANES};

/// Writes the chosen `values` at the start of `out`. That needs room for all `N`, and what follows the chosen
/// ones is left holding anything.
///
/// `V` is the native vector of the elements, because packing a wider one is slow.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn compress<S: Simd, V: SimdBase<S>, const N: usize>(
    simd: S,
    out: &mut [V::Element],
    values: &[V::Element; N],
    chosen: LaneMask,
) {
    let out = &mut out[..N];
    if !has_shuffle(simd) {
        let mut written = 0;
        for lane in 0..N {
            out[written % N] = values[lane];
            written += chosen.0 as usize >> lane & 1;
        }
        return;
    }
    for part in 0..N / V::LEN {
        let first = part * V::LEN;
        // The bound is always met. Stating it spares a bounds check.
        let written = (chosen & LaneMask::below(first)).len().min(first);
        let vector = V::from_slice(simd, &values[first..][..V::LEN]);
        vector.compress(chosen.to_vector(simd, first)).store_slice(&mut out[written..][..V::LEN]);
    }
}

/// [`compress`] for links, slots and ids.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn compress_words<S: Simd, const N: usize>(
    simd: S,
    out: &mut [u32],
    values: &[u32; N],
    chosen: LaneMask,
) {
    compress::<S, S::u32s, N>(simd, out, values, chosen);
}

/// Two rows of consecutive numbers.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn count_from<S: Simd>(simd: S, first: usize) -> [u32; 2 * LANES] {
    let low = u32x16::load_array(simd, LANE_NUMBERS) + first as u32;
    bytemuck::cast([low.to_array(), (low + LANES as u32).to_array()])
}

/// Writes `first + lane` for each of the chosen lanes at the start of `out`, and leaves anything after them.
///
/// The numbers are known beforehand, so a table does it in less time than [`compress`], on any instruction set.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn list_lanes<S: Simd>(simd: S, out: &mut [u16; 2 * LANES], first: u16, chosen: LaneMask) {
    static SET_BITS: [[u16; 8]; 256] = set_bits();
    for (byte, lane) in chosen.0.to_le_bytes().into_iter().zip((0..).step_by(8)) {
        let written = (chosen & LaneMask::below(lane)).len().min(lane);
        let numbers = u16x8::load_array_ref(simd, &SET_BITS[usize::from(byte)]) + (first + lane as u16);
        numbers.store_slice(&mut out[written..][..8]);
    }
}

/// For each byte, the places of the bits that are set in it.
const fn set_bits() -> [[u16; 8]; 256] {
    let mut table = [[0; 8]; 256];
    let mut byte: usize = 0;
    while byte < 256 {
        let mut rest = byte;
        while rest != 0 {
            table[byte][(byte ^ rest).count_ones() as usize] = rest.trailing_zeros() as u16;
            rest &= rest - 1;
        }
        byte += 1;
    }
    table
}
