//! The shapes that a query can search in.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::{Aabb, Point};
use crate::geometry::block::Block;
use crate::geometry::inside::Inside;
use crate::geometry::row_test::RowTest;
use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;
use crate::query::kind::Query;
use crate::query::select::{self, Shape};
use crate::query::source::Source;
use crate::storage::id::Id;

/// A part of space to search in. An [`Aabb`], a point, and the shapes of this module are regions.
///
/// A tree asks about the boxes around its nodes as well as about stored ones. So a region that overlaps a
/// box must overlap every box around that one, and one that contains a box must contain every box within it.
///
/// ```
/// use quadrille::{Aabb, LinearQuadtree, Region};
///
/// struct Underwater { level: f32 }
///
/// impl Region for Underwater {
///     fn overlaps(&self, aabb: &Aabb) -> bool { aabb.min[1] <= self.level }
///     fn contains(&self, aabb: &Aabb) -> bool { aabb.max[1] <= self.level }
/// }
///
/// let mut tree = LinearQuadtree::new();
/// tree.rebuild(&[[0.0, 3.0], [5.0, -1.0]].map(Aabb::from_point))?;
/// assert_eq!(tree.any(Underwater { level: 0.0 }), Some(1));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub trait Region {
    /// Whether the box has a point in the region.
    fn overlaps(&self, aabb: &Aabb) -> bool;

    /// Whether all of the box is in the region.
    fn contains(&self, aabb: &Aabb) -> bool;

    /// A box around the region. Whatever misses it is ruled out without asking, many boxes at a time.
    fn bounds(&self) -> Aabb {
        Aabb::EVERYWHERE
    }

    /// Those of some lanes that pass a test. Their boxes overlap the bounds.
    #[doc(hidden)]
    #[inline]
    fn test_row(&self, test: RowTest, row: &Block<'_, Aabb, LANES>, lanes: LaneMask) -> LaneMask {
        match test {
            RowTest::Contained => lanes.keep(|lane| self.contains(&row.get(lane))),
            RowTest::Reached | RowTest::Selected => lanes.keep(|lane| self.overlaps(&row.get(lane))),
        }
    }

    /// Whether the answers are just the boxes that overlap the bounds.
    #[doc(hidden)]
    #[inline]
    fn is_its_bounds(&self) -> bool {
        false
    }
}

/// Makes a region of a type that converts to the box which it covers.
macro_rules! box_region {
    ($shape:ty) => {
        impl Region for $shape {
            #[inline]
            fn overlaps(&self, aabb: &Aabb) -> bool {
                Aabb::overlaps(&self.bounds(), aabb)
            }

            #[inline]
            fn contains(&self, aabb: &Aabb) -> bool {
                Aabb::contains(&self.bounds(), aabb)
            }

            #[inline]
            fn bounds(&self) -> Aabb {
                Aabb::from(*self)
            }

            #[inline]
            fn is_its_bounds(&self) -> bool {
                true
            }
        }
    };
}

#[allow(unused_imports, reason = "only the features for other crates' points use it")]
pub(super) use box_region;

box_region!(Aabb);
box_region!(Point);

impl<R: Region + ?Sized> Region for &R {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        (**self).overlaps(aabb)
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        (**self).contains(aabb)
    }

    fn bounds(&self) -> Aabb {
        (**self).bounds()
    }

    fn test_row(&self, test: RowTest, row: &Block<'_, Aabb, LANES>, lanes: LaneMask) -> LaneMask {
        (**self).test_row(test, row, lanes)
    }

    fn is_its_bounds(&self) -> bool {
        (**self).is_its_bounds()
    }
}

impl<R: Region> Region for Inside<R> {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.0.overlaps(aabb)
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        self.0.contains(aabb)
    }

    fn bounds(&self) -> Aabb {
        self.0.bounds()
    }

    fn test_row(&self, test: RowTest, row: &Block<'_, Aabb, LANES>, lanes: LaneMask) -> LaneMask {
        self.0.test_row(if test == RowTest::Selected { RowTest::Contained } else { test }, row, lanes)
    }
}

/// Presents a region to the core.
struct AsShape<R>(R);

impl<R: Region> Shape<Aabb> for AsShape<R> {
    #[inline]
    fn bounds(&self) -> Aabb {
        self.0.bounds()
    }

    #[inline]
    fn is_its_bounds(&self) -> bool {
        self.0.is_its_bounds()
    }

    #[inline]
    fn test_row(&self, test: RowTest, row: &Block<'_, Aabb, LANES>, lanes: LaneMask) -> LaneMask {
        self.0.test_row(test, row, lanes)
    }
}

impl<I: Id, R: Region> Query<I, Aabb> for R {
    type Answer = I;

    #[inline]
    fn extent(&self) -> Aabb {
        self.bounds()
    }

    #[inline]
    fn append<S: Source<Aabb, Id = I>>(self, source: &S, out: &mut Vec<I>) {
        select::append(source, &AsShape(self), out);
    }

    #[inline]
    fn visit<S: Source<Aabb, Id = I>, V>(
        self,
        source: &S,
        visit: impl FnMut(I) -> ControlFlow<V>,
    ) -> ControlFlow<V> {
        select::visit(source, &AsShape(self), visit)
    }
}
