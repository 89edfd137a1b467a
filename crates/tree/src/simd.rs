//! The vocabulary of the kernels: boxes across vector lanes, and sets of lanes.
//!
//! Kernels are generic over [`Simd`] and inlined into one `dispatch!` a task, which is what lets them use the
//! instructions of that level. A closure inside one must be `#[cfg_attr(not(unoptimized), inline(always))]` for the same reason.
//! An unoptimised build would keep all their temporaries in one frame, so `build.rs` lets it call them instead.

use core::ops::{BitAnd, BitOr, Not};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};

use crate::Aabb;

/// The best level that is known to be there.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = *FORCED_LEVEL.read().unwrap() {
        return level;
    }
    Level::try_detect().unwrap_or(Level::baseline())
}

#[cfg(test)]
pub(crate) static FORCED_LEVEL: std::sync::RwLock<Option<Level>> = std::sync::RwLock::new(None);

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

/// A vector of `f32`, of any width.
pub trait Floats<S: Simd>: SimdFloat<S, Element = f32> {}
impl<S: Simd, V: SimdFloat<S, Element = f32>> Floats<S> for V {}

/// One box a lane.
#[derive(Clone, Copy)]
pub struct Boxes<V> {
    pub min_x: V,
    pub min_y: V,
    pub max_x: V,
    pub max_y: V,
}

impl<V> Boxes<V> {
    /// The lanes that overlap `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlapping<S: Simd>(self, window: &Aabb) -> V::Mask
    where
        V: Floats<S>,
    {
        self.min_x.simd_le(window.max[0])
            & self.min_y.simd_le(window.max[1])
            & self.max_x.simd_ge(window.min[0])
            & self.max_y.simd_ge(window.min[1])
    }

    /// The lanes that lie wholly in `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn inside<S: Simd>(self, window: &Aabb) -> V::Mask
    where
        V: Floats<S>,
    {
        self.min_x.simd_ge(window.min[0])
            & self.min_y.simd_ge(window.min[1])
            & self.max_x.simd_le(window.max[0])
            & self.max_y.simd_le(window.max[1])
    }
}

/// The lanes of the widest vector.
pub(crate) const WIDE: usize = 16;

impl<S: Simd> Boxes<f32x16<S>> {
    /// Loads the lanes from `at` on, out of one array a coordinate.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn load<const N: usize>(
        simd: S,
        [min_x, min_y, max_x, max_y]: [&[f32; N]; 4],
        at: usize,
    ) -> Self {
        Self {
            min_x: f32x16::from_slice(simd, &min_x[at..][..WIDE]),
            min_y: f32x16::from_slice(simd, &min_y[at..][..WIDE]),
            max_x: f32x16::from_slice(simd, &max_x[at..][..WIDE]),
            max_y: f32x16::from_slice(simd, &max_y[at..][..WIDE]),
        }
    }

    /// Turns rows into lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(crate) fn transpose(simd: S, rows: &[Aabb; WIDE]) -> Self {
        let [a, b, c, d]: &[[f32; WIDE]; 4] = bytemuck::cast_ref(rows);
        let (x_low, y_low) = f32x16::load_array_ref(simd, a).deinterleave(f32x16::load_array_ref(simd, b));
        let (x_high, y_high) = f32x16::load_array_ref(simd, c).deinterleave(f32x16::load_array_ref(simd, d));
        let ((min_x, max_x), (min_y, max_y)) = (x_low.deinterleave(x_high), y_low.deinterleave(y_high));
        Self { min_x, min_y, max_x, max_y }
    }
}

/// The numbers of the lanes of a wide vector.
pub(crate) const LANE_NUMBERS: [u32; WIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The slot of each lane of the leaf that starts at `first`.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn lane_slots<S: Simd>(simd: S, first: usize) -> [u32; 2 * WIDE] {
    let low = u32x16::load_array(simd, LANE_NUMBERS) + first as u32;
    bytemuck::cast([low.to_array(), (low + WIDE as u32).to_array()])
}

/// A set of up to 32 lanes. As an iterator it gives them lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct LaneMask(pub u32);

impl LaneMask {
    /// The first `count` lanes, up to all 32.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn below(count: usize) -> Self {
        Self(((1u64 << count) - 1) as u32)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn of<S: Simd>(mask: impl SimdMask<S>) -> Self {
        Self(mask.to_bitmask() as u32)
    }

    /// The lanes of two wide vectors, one after the other.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn of_halves<S: Simd, M: SimdMask<S>>(low: M, high: M) -> Self {
        Self(Self::of(low).0 | Self::of(high).0 << WIDE)
    }

    /// As a vector mask, which takes as many of the lowest lanes as it has.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn to_vector<S: Simd, M: SimdMask<S>>(self, simd: S) -> M {
        M::from_bitmask(simd, self.0.into())
    }

    /// The lanes of the second wide vector.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn high_half(self) -> Self {
        Self(self.0 >> WIDE)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The lowest lane of a set that is not empty.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn lowest(self) -> usize {
        self.0.trailing_zeros() as usize % 32
    }

    /// Those of its lanes that pass a test, without a branch on the outcome.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn keep(self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut kept = 0;
        for lane in self {
            kept |= u32::from(test(lane)) << lane;
        }
        Self(kept)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn without_lowest(self) -> Self {
        Self(self.0 & self.0.wrapping_sub(1))
    }
}

impl Iterator for LaneMask {
    type Item = usize;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn next(&mut self) -> Option<usize> {
        let lane = (!self.is_empty()).then(|| self.lowest());
        *self = self.without_lowest();
        lane
    }
}

impl BitAnd for LaneMask {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for LaneMask {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Writes the chosen lanes of `values` at `out[at..]`, which needs room for all of them, and gives their end.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn append<S: Simd, V: SimdBase<S>>(
    out: &mut [V::Element],
    at: usize,
    values: V,
    chosen: V::Mask,
) -> usize {
    values.compress(chosen).store_slice(&mut out[at..at + V::LEN]);
    at + LaneMask::of(chosen).len()
}

/// Writes the chosen `values` at the start of `out`, which needs room for all of them.
///
/// It goes a native vector at a time, because packing a wider one is slow.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn append_lanes<S: Simd, T: Pod, const N: usize>(
    simd: S,
    out: &mut [T],
    values: &[T; N],
    chosen: LaneMask,
) {
    let (out, values): (&mut [u32], &[u32]) =
        (bytemuck::cast_slice_mut(&mut out[..N]), bytemuck::cast_slice(values));
    let width = S::u32s::LEN;
    for part in 0..N / width {
        let (from, vector) = (part * width, S::u32s::from_slice(simd, &values[part * width..][..width]));
        let before = (chosen & LaneMask::below(from)).len().min(from);
        append(out, before, vector, LaneMask(chosen.0 >> from).to_vector(simd));
    }
}

/// The box around the chosen lanes.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn around<S: Simd>(simd: S, [low, high]: [Boxes<f32x16<S>>; 2], lanes: LaneMask) -> Aabb {
    let chosen: [mask32x16<S>; 2] = [lanes.to_vector(simd), lanes.high_half().to_vector(simd)];
    let min = [least(chosen, low.min_x, high.min_x), least(chosen, low.min_y, high.min_y)];
    let max = [-least(chosen, -low.max_x, -high.max_x), -least(chosen, -low.max_y, -high.max_y)];
    // Adding zero turns -0 into 0, on which the instruction sets disagree.
    Aabb::new(min.map(|v| v + 0.0), max.map(|v| v + 0.0))
}

#[cfg_attr(not(unoptimized), inline(always))]
fn least<S: Simd>(chosen: [mask32x16<S>; 2], low: f32x16<S>, high: f32x16<S>) -> f32 {
    let none = f32x16::splat(low.simd, f32::INFINITY);
    chosen[0].select(low, none).min(chosen[1].select(high, none)).reduce_min()
}
