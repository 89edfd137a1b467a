//! Seeded random numbers whose sequence is fixed, so that tests can pin results.

use std::f32::consts::TAU;

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub struct Rng {
    state: u64,
}

impl Rng {
    /// Starts the sequence that belongs to `seed`.
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// 64 uniform bits.
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// A uniform number from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f32 {
        const BITS: u32 = f32::MANTISSA_DIGITS;
        (self.next_u64() >> (u64::BITS - BITS)) as f32 / (1 << BITS) as f32
    }

    /// A uniform number between `lo` and `hi`.
    pub fn range(&mut self, lo: f32, hi: f32) -> f32 {
        lo + (hi - lo) * self.unit()
    }

    /// A uniform index below `n`, or 0 if `n` is 0.
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.next_u64()) * n as u128) >> u64::BITS) as usize
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A vector of the given length, in a uniformly random direction.
    pub fn vector(&mut self, length: f32) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(self.range(0.0, TAU));
        [length * cos, length * sin]
    }

    /// A vector of length 1 in a uniformly random direction. With 2 `axes` its z is 0.
    pub fn heading(&mut self, axes: usize) -> [f32; 3] {
        let z = if axes == 2 { 0.0 } else { self.range(-1.0, 1.0) };
        let [x, y] = self.vector(libm::sqrtf(1.0 - z * z));
        [x, y, z]
    }

    /// A point drawn from a round normal distribution about the origin (Box-Muller).
    pub(crate) fn normal_point(&mut self, deviation: f32) -> [f32; 2] {
        let radius = libm::sqrtf(-2.0 * libm::logf(1.0 - self.unit()));
        self.vector(deviation * radius)
    }
}
