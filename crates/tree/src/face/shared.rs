//! The names that have no coordinates, and so are one type in every face.

pub use bumpalo::Bump;
#[cfg(target_has_atomic = "32")]
pub use quadrille_pool::Spares;
pub use quadrille_pool::{Handle, Pool};

pub use crate::broad::changes::{Changes, Pair};
pub use crate::broad::selection::Side;
pub use crate::geometry::inside::Inside;
pub use crate::geometry::probe::Probe;
pub use crate::lanes::level::{SimdLimit, limit_simd, simd_level};
pub use crate::pairs::list::Pairs;
pub use crate::pairs::neighbors::Neighbors;
pub use crate::query::batch::Batch;
pub use crate::storage::filter::Filter;
pub use crate::storage::id::Id;
pub use crate::storage::stats::Stats;
pub use crate::support::error::{BoxFault, Error};
pub use crate::support::limits::{DEFAULT_LIMIT, MAX_OBJECTS};
#[cfg(feature = "parallel")]
pub use crate::support::parallel_for::ParallelFor;
pub use crate::support::work::Work;
