//! The core's own names: for code that serves every face, and for the types that appear in signatures.
//!
//! A face's `Aabb` stands for its number of axes and its float, as the parameter `B:` [`Space`]. Most programs
//! never need these.

pub use quadrille_pool::{IntoIter, Iter, IterMut};

pub use crate::broad::selection::Selection;
pub use crate::broad::state::Proxies;
pub use crate::edit::editor::Editor;
pub use crate::geometry::line::Line;
pub use crate::geometry::metric::Metric;
pub use crate::geometry::point::Point;
pub use crate::geometry::probe::{Distance, Probe, Refine, Unrefined};
pub use crate::geometry::space::Space;
pub use crate::lanes::float::Float;
pub use crate::query::kind::Query;
pub use crate::query::search::Search;
pub use crate::query::source::{Among, Filtered, Source, Traced, WholeTree};
pub use crate::storage::arena::Arena;
pub use crate::storage::part::Part;
#[cfg(target_endian = "little")]
pub use crate::trees::saved::Saved;
