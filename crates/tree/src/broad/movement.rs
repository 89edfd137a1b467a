//! The two ways to move a proxy: to a new box, or to a fat box once a tight one has left the stored one.

use quadrille_pool::Handle;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt};
use crate::support::error::Error;

/// The same box, with 0 for any maximum of -0. The step tests for overlap by [signs](crate::pairs::signs), which needs that.
#[inline(always)]
pub(super) fn storable<B: Space>(aabb: B) -> B {
    let unsigned = |bits: u64| B::Float::with_bits(if bits == B::Float::SIGN_BIT { 0 } else { bits });
    B::from_intervals(
        #[inline(always)]
        |axis| [aabb.min(axis), unsigned(aabb.max(axis).bits())],
    )
}

pub(crate) trait Movement<B>: Copy {
    fn handle(&self) -> Handle;

    /// Refuses boxes that are not valid. `position` is that of the move, if it came in a batch.
    fn check(&self, position: Option<usize>) -> Result<(), Error>;

    /// The box to store in place of `stored`, if any.
    fn replacement(&self, stored: &B) -> Option<B>;
}

impl<B: Space> Movement<B> for (Handle, B) {
    #[inline(always)]
    fn handle(&self) -> Handle {
        self.0
    }

    #[inline(always)]
    fn check(&self, position: Option<usize>) -> Result<(), Error> {
        self.1.check(position)
    }

    #[inline(always)]
    fn replacement(&self, stored: &B) -> Option<B> {
        let (_, aabb) = self;
        (!stored.equals(aabb)).then(|| storable(*aabb))
    }
}

/// With the tight box, and then the fat one.
impl<B: Space> Movement<B> for (Handle, B, B) {
    #[inline(always)]
    fn handle(&self) -> Handle {
        self.0
    }

    #[inline(always)]
    fn check(&self, position: Option<usize>) -> Result<(), Error> {
        self.1.check(position)?;
        self.2.check(position)
    }

    #[inline(always)]
    fn replacement(&self, stored: &B) -> Option<B> {
        let (_, tight, fat) = self;
        (!stored.contains(tight)).then(|| storable(fat.union(tight)))
    }
}
