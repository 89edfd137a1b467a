//! What can go wrong.

use core::fmt;

use quadrille_pool::Handle;

use crate::support::limits::{MAX_CORNERS, MAX_F64, MAX_OBJECTS, MAX_PLANES};

/// Why a call was refused. The structure that refused it is unchanged.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A box cannot be stored.
    InvalidBox {
        /// Its position, if it came in a batch.
        index: Option<usize>,
        /// What is wrong with it.
        cause: BoxFault,
    },
    /// There are more than [`MAX_OBJECTS`] objects.
    TooManyObjects,
    /// There are more results than the buffer's limit. The buffer is left empty.
    LimitExceeded {
        /// The buffer's limit.
        limit: usize,
    },
    /// A margin is negative or NaN.
    InvalidMargin(f32),
    /// A slice does not have one element for each object.
    LengthMismatch {
        /// The number of objects.
        expected: usize,
        /// The length of the slice.
        found: usize,
    },
    /// A handle's object has been removed.
    StaleHandle(Handle),
    /// A polygon is not convex, or has too many corners or one that is not finite.
    InvalidPolygon,
    /// Bytes do not start as a saved tree does.
    NotSaved,
    /// Saved bytes end too soon.
    Truncated {
        /// How many there must be, at least.
        needed: u64,
        /// How many there are.
        found: usize,
    },
    /// Something was saved by a later release.
    NewerVersion {
        /// The version of its format.
        found: u32,
        /// The latest that this release reads.
        supported: u32,
    },
    /// Borrowed bytes do not start at a multiple of 64.
    Misaligned,
    /// A structure, or its saved form, breaks the rule that is named.
    Corrupt(&'static str),
    /// A saved tree has another number of axes, or another float, than the type that is to open it.
    WrongSpace {
        /// The axes of the saved tree.
        axes: u8,
        /// The bits of its float: 32 or 64.
        float_bits: u8,
    },
    /// A frustum has a number that is not finite, too many planes, or a matrix that flattens space.
    InvalidFrustum,
}

/// Why a box cannot be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoxFault {
    /// A coordinate is NaN.
    Nan,
    /// A coordinate is infinite.
    Infinite,
    /// A coordinate in `f64` is beyond ±1e150.
    TooLarge,
    /// `min` is above `max`.
    Inverted,
}

impl fmt::Display for BoxFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nan => write!(f, "a NaN"),
            Self::Infinite => write!(f, "an infinity"),
            Self::TooLarge => write!(f, "a coordinate beyond ±{MAX_F64:e}"),
            Self::Inverted => write!(f, "its min above its max"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::InvalidBox { index: Some(index), cause } => write!(f, "box {index} has {cause}"),
            Self::InvalidBox { index: None, cause } => write!(f, "the box has {cause}"),
            Self::TooManyObjects => write!(f, "a tree holds at most {MAX_OBJECTS} objects"),
            Self::LimitExceeded { limit } => {
                write!(
                    f,
                    "more results than the limit of {limit}; raise it with `set_limit`, or use a visitor"
                )
            }
            Self::InvalidMargin(margin) => write!(f, "the margin must be zero or more, but is {margin}"),
            Self::LengthMismatch { expected, found } => {
                write!(f, "the slice has {found} elements for {expected} objects")
            }
            Self::StaleHandle(handle) => write!(f, "{handle:?} is stale: it names no object"),
            Self::InvalidPolygon => {
                write!(f, "a polygon must be convex, with at most {MAX_CORNERS} corners, all finite")
            }
            Self::InvalidFrustum => write!(
                f,
                "a frustum needs finite numbers, at most {MAX_PLANES} planes, and a matrix that does not flatten space"
            ),
            Self::NotSaved => write!(f, "the bytes are not a saved tree"),
            Self::Truncated { needed, found } => write!(f, "truncated: {found} bytes of at least {needed}"),
            Self::NewerVersion { found, supported } => {
                write!(f, "saved in the newer format version {found}; this release reads up to {supported}")
            }
            Self::Misaligned => write!(f, "misaligned: start the bytes at a multiple of 64, or load a copy"),
            Self::Corrupt(rule) => write!(f, "corrupt: {rule}"),
            Self::WrongSpace { axes, float_bits } => {
                write!(
                    f,
                    "the saved tree has {axes} axes and `f{float_bits}`; open it with the types for those"
                )
            }
        }
    }
}

impl core::error::Error for Error {}

/// Fails with [`Error::Corrupt`] unless the rule holds.
pub(crate) fn ensure(holds: bool, fault: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Corrupt(fault)) }
}
