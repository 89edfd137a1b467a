//! The two floats as one trait.

use bytemuck::Pod;
use fearless_simd::{SimdFloatElement, f32x16, f64x8, i32x16, prelude::*};

use crate::support::limits::MAX_F64;

/// The type of a coordinate: `f32` or `f64`. No other type can implement it.
pub trait Float: SimdFloatElement + Pod + Into<f64> + Send + Sync {
    /// The greatest magnitude of a stored coordinate: `f32::MAX`, or 1e150 in `f64`.
    const LIMIT: Self;

    #[doc(hidden)]
    const MANTISSA_BITS: u32;
    #[doc(hidden)]
    const MIN_EXP: i32;
    #[doc(hidden)]
    const MAX_EXP: i32;

    /// A vector of 512 bits. A narrower instruction set works on it in parts.
    #[doc(hidden)]
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    /// The nearest value.
    #[doc(hidden)]
    fn of(value: f64) -> Self;

    #[doc(hidden)]
    fn bits(self) -> u64;

    #[doc(hidden)]
    fn with_bits(bits: u64) -> Self;

    /// Writes the whole part of each lane, which must be from 0 to 2^31.
    #[doc(hidden)]
    fn truncate<S: Simd>(values: Self::Vector<S>, out: &mut [u32]);

    /// Writes the lowest 32 bits of each lane.
    #[doc(hidden)]
    fn low_bits<S: Simd>(values: Self::Vector<S>, out: &mut [u32]);
}

impl Float for f32 {
    const LIMIT: Self = Self::MAX;
    const MANTISSA_BITS: u32 = Self::MANTISSA_DIGITS - 1;
    const MIN_EXP: i32 = Self::MIN_EXP;
    const MAX_EXP: i32 = Self::MAX_EXP;

    type Vector<S: Simd> = f32x16<S>;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    #[inline(always)]
    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    #[inline(always)]
    fn truncate<S: Simd>(values: f32x16<S>, out: &mut [u32]) {
        values.to_int::<i32x16<S>>().cast_unsigned().store_slice(out);
    }

    #[inline(always)]
    fn low_bits<S: Simd>(values: f32x16<S>, out: &mut [u32]) {
        values.to_bits().store_slice(out);
    }
}

impl Float for f64 {
    const LIMIT: Self = MAX_F64;
    const MANTISSA_BITS: u32 = Self::MANTISSA_DIGITS - 1;
    const MIN_EXP: i32 = Self::MIN_EXP;
    const MAX_EXP: i32 = Self::MAX_EXP;

    type Vector<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits()
    }

    #[inline(always)]
    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline(always)]
    fn truncate<S: Simd>(values: f64x8<S>, out: &mut [u32]) {
        // Adding 2^52 to a whole number leaves it in the low bits. AVX2 has no instruction that converts.
        Self::low_bits(values.trunc() + (1u64 << Self::MANTISSA_BITS) as f64, out);
    }

    #[inline(always)]
    fn low_bits<S: Simd>(values: f64x8<S>, out: &mut [u32]) {
        for (word, bits) in out.iter_mut().zip(values.to_bits().to_array()) {
            *word = bits as u32;
        }
    }
}

/// What the library works out from a float's layout.
pub(crate) trait FloatExt: Float {
    /// What is added to an exponent before it is stored.
    const BIAS: i32 = Self::MAX_EXP - 1;
    const SIGN_BIT: u64 = 1 << (8 * size_of::<Self>() - 1);

    #[inline(always)]
    fn zero() -> Self {
        Self::of(0.0)
    }

    #[inline(always)]
    fn infinity() -> Self {
        Self::of(f64::INFINITY)
    }

    #[inline(always)]
    fn greatest() -> Self {
        Self::with_bits(Self::infinity().bits() - 1)
    }

    /// The least positive number that is not subnormal.
    #[inline(always)]
    fn least_normal() -> Self {
        Self::power_of_two(Self::MIN_EXP - 1)
    }

    /// The step from 1 to the next number.
    #[inline(always)]
    fn epsilon() -> Self {
        Self::power_of_two(-(Self::MANTISSA_BITS as i32))
    }

    /// For the exponent of a normal number, or for `MAX_EXP`, which gives infinity.
    #[inline(always)]
    fn power_of_two(exponent: i32) -> Self {
        Self::with_bits(((exponent + Self::BIAS) as u64) << Self::MANTISSA_BITS)
    }

    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        Self::with_bits(self.bits() & !Self::SIGN_BIT)
    }

    /// The power of two in a number that is not negative. Zero and the subnormal numbers give `MIN_EXP - 2`.
    #[inline(always)]
    fn exponent(self) -> i32 {
        (self.bits() >> Self::MANTISSA_BITS) as i32 - Self::BIAS
    }

    /// The greatest value that is not above `value`.
    #[inline]
    fn below(value: f64) -> Self {
        let nearest = Self::of(value);
        // One step down without a branch, which would be a coin toss. What lies above `value` is never +0.
        let down = if nearest.bits() & Self::SIGN_BIT == 0 { -1 } else { 1 };
        Self::with_bits(nearest.bits().wrapping_add_signed(i64::from(nearest.wide() > value) * down))
    }

    /// The least value that is not below `value`.
    #[inline]
    fn above(value: f64) -> Self {
        -Self::below(-value)
    }

    /// Its highest 32 bits, which are in order for numbers that are not negative.
    #[inline(always)]
    fn high_bits(self) -> u32 {
        (self.bits() >> (8 * size_of::<Self>() - 32)) as u32
    }
}

impl<F: Float> FloatExt for F {}

/// The lesser of two, or `a` if either is NaN. Unlike `f32::min`, it compiles to one instruction.
#[inline(always)]
pub(crate) fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// The greater of two, or `a` if either is NaN.
#[inline(always)]
pub(crate) fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

#[inline(always)]
pub(crate) fn sqrt(value: f64) -> f64 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    libm::sqrt(value)
}
