//! How much the library takes before it refuses.

/// The most objects that one tree holds.
pub const MAX_OBJECTS: usize = 100_000_000;

/// How many pairs, neighbours or batch results a buffer collects before it gives up, unless told otherwise.
pub const DEFAULT_LIMIT: usize = 100_000_000;

/// The most corners of a polygon. Checking one takes quadratic time.
pub(crate) const MAX_CORNERS: usize = 4096;

/// The most planes of a frustum. Finding its bounds takes cubic time.
pub(crate) const MAX_PLANES: usize = 256;

/// The greatest magnitude of a coordinate in `f64`. The square of a distance is then finite.
pub(crate) const MAX_F64: f64 = 1e150;
