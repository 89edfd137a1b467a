//! Textbook spatial indexes and Quadrille's own two, behind one trait, so that they can be compared.
//! Each serves every [`Face`].
//!
//! ```
//! use quadrille::Aabb;
//! use quadrille_lab::layouts::{Name, Settings};
//!
//! let boxes = [Aabb::new([0.0, 0.0], [2.0, 2.0]), Aabb::new([1.0, 1.0], [3.0, 3.0])];
//! Name::Strict.check_build(&boxes, Settings::default())?;
//! let mut layout = Name::Strict.layout(Settings::default());
//! layout.build(&boxes)?;
//! assert_eq!(layout.pairs()?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod estimate;
mod grid;
mod inspect;
mod name;
mod nodes;
mod ours;
mod placement;
mod scan;
mod strict;
mod textbook;
mod tree;

use quadrille::Aabb;

pub use self::estimate::Unsuitable;
pub use self::grid::Grid;
pub use self::inspect::{Cell, Inspect, Trace};
pub use self::name::Name;
pub use self::strict::StrictTree;
use crate::face::Face;
pub use crate::query::Query;

/// A way to keep boxes. An id is a position in the slice that it was built from, and all runs on one thread.
///
/// The calls that count their work are apart from the others, which pay nothing for it.
pub trait Layout<B: Face = Aabb>: Send {
    /// Replaces the contents. Ask [`Name::check_build`] first: some layouts grow without bound on some boxes.
    fn build(&mut self, boxes: &[B]) -> Result<(), Error>;

    /// Ages `editable` as a long game would, and leaves it with the `boxes` that it was built from.
    fn churn(&mut self, _boxes: &[B]) -> Result<(), Error> {
        Ok(())
    }

    /// Replaces `hits` with the boxes that overlap `window`, in any order.
    fn query(&mut self, window: B, hits: &mut Vec<u32>);

    /// Finds the overlapping pairs, keeps them in a buffer that it reuses, and gives their number.
    fn pairs(&mut self) -> Result<usize, Error>;

    /// A copy of the pairs last found, in any order and with either id first.
    fn found_pairs(&self) -> Vec<[u32; 2]>;

    /// What [`query`](Self::query) costs.
    fn query_work(&mut self, window: B) -> Work;

    /// What [`pairs`](Self::pairs) costs.
    fn pair_work(&mut self) -> Work;

    /// The bytes that hold the boxes and the structure, without results or the allocator's own overhead.
    fn bytes(&self) -> usize;

    /// Its cells, if it is a tree.
    fn tree(&self) -> Option<&dyn Inspect<B>> {
        None
    }
}

/// When a textbook tree splits a cell. The other layouts have nothing to set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The most boxes in a cell that is not split. With 0, every box goes down as far as it can.
    pub capacity: usize,
    /// The most levels below the root. More than [`MAX_DEPTH`](Self::MAX_DEPTH) counts as that.
    pub depth: usize,
}

impl Settings {
    /// The greatest depth. It bounds every recursion in a textbook tree.
    pub const MAX_DEPTH: usize = 32;

    fn splits(self, count: usize, depth: usize) -> bool {
        count > self.capacity && depth < self.depth.min(Self::MAX_DEPTH)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { capacity: 16, depth: 16 }
    }
}

/// What a search cost, in steps that do not depend on the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// How often a node was opened. In `list` that is a link, and in `grid` a run of cells.
    pub visits: u64,
    /// How often a stored box was tested.
    pub box_tests: u64,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.visits += other.visits;
        self.box_tests += other.box_tests;
    }
}

/// Why a layout turned a call down.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// One of Quadrille's trees refused the boxes, or found too many pairs.
    #[error(transparent)]
    Quadrille(#[from] quadrille::Error),
    /// The box with this id is not [valid](Aabb::is_valid).
    #[error("box {0} is not finite, or has a min above its max")]
    InvalidBox(usize),
    /// `point` was given a box with a size.
    #[error("it holds only points, and box {0} has a size")]
    NotAPoint(usize),
    /// A textbook layout found more than [`quadrille::DEFAULT_LIMIT`] pairs.
    #[error("it finds more pairs than the limit of {} million", quadrille::DEFAULT_LIMIT / 1_000_000)]
    TooManyPairs,
}
