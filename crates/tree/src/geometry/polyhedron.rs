//! Tests of a box against a convex polyhedron, which may be unbounded: the points on the inner side of some planes.
//!
//! A box and a polyhedron are apart just if one of three things lies between them:
//!
//! 1. A plane of the polyhedron. This rules out nearly every box, and is tested on a row of boxes at once.
//! 2. A side of the box. The polyhedron's own bounds stand for that.
//! 3. A plane along an axis, through the edge where two of its planes meet. Only a box that crosses both can be
//!    ruled out so, and those are few enough to be tested one by one.

use fearless_simd::dispatch;
use smallvec::SmallVec;

use crate::geometry::block::Block;
use crate::geometry::bounds::{Bounds, wide_point_from};
use crate::geometry::plane::{Plane, ROUNDING, extent_of};
use crate::geometry::row_test::RowTest;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::float::{FloatExt, greater, lesser};
use crate::lanes::level::level;
use crate::lanes::mask::LaneMask;
use crate::support::error::Error;
use crate::support::limits::MAX_PLANES;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polyhedron<B> {
    planes: SmallVec<[Plane; 6]>,
    pub bounds: B,
}

impl<B: Space> Polyhedron<B> {
    /// Refuses planes that are too many, or are not finite.
    pub fn new(planes: impl ExactSizeIterator<Item = [f64; 4]>) -> Result<Self, Error> {
        debug_assert_eq!(B::AXES, 3);
        let planes = (planes.len() <= MAX_PLANES).then_some(planes);
        let planes: SmallVec<_> =
            planes.and_then(|planes| planes.map(Plane::new).collect()).ok_or(Error::InvalidFrustum)?;
        let [min, max] = extent_of(&planes).map(|corner| wide_point_from::<B>(|axis| corner[axis]));
        Ok(Self { planes, bounds: B::around(min, max).intersection(&B::storable()) })
    }

    pub fn overlaps(&self, aabb: &B) -> bool {
        let storable = aabb.intersection(&B::storable());
        storable.intersection(&self.bounds).is_ordered() && self.passes(RowTest::Selected, &storable)
    }

    pub fn contains(&self, aabb: &B) -> bool {
        self.bounds.contains(aabb) && self.passes(RowTest::Contained, aabb)
    }

    /// Those of some lanes that pass a test. Their boxes overlap the bounds.
    #[inline]
    pub fn test_row(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask {
        precompiled!(
            Polyhedron::test_with_vectors
                as fn(&Polyhedron<B>, RowTest, &Block<'_, B, LANES>, LaneMask) -> LaneMask
        )(self, test, row, lanes)
    }

    fn test_with_vectors(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask {
        dispatch!(level(), simd => match test {
            RowTest::Contained => self.test(test, row, lanes & row.load(simd).inside(&self.bounds)),
            _ => self.test(test, row, lanes),
        })
    }

    fn passes(&self, test: RowTest, aabb: &B) -> bool {
        let row = Block::<B, 1>::new(bytemuck::must_cast_slice(core::slice::from_ref(aabb)), 1);
        !self.test(test, &row, LaneMask::only(0)).is_empty()
    }

    /// Its loops over the lanes compile to vectors.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn test<const N: usize>(&self, test: RowTest, row: &Block<'_, B, N>, lanes: LaneMask) -> LaneMask {
        let corners =
            if test == RowTest::Contained { Corners::outermost(row) } else { Corners::innermost(row) };
        let mut lowest = [0.0; N];
        for plane in &self.planes {
            let heights = corners.heights(plane);
            for lane in 0..N {
                lowest[lane] = lesser(lowest[lane], heights[lane]);
            }
        }
        let admitted = lanes & LaneMask::from_fn(N, |lane| lowest[lane] >= 0.0);
        if test != RowTest::Selected || admitted.is_empty() {
            return admitted;
        }

        let corners = Corners::outermost(row);
        let mut crossings = [0; N];
        for plane in &self.planes {
            let heights = corners.heights(plane);
            for lane in 0..N {
                crossings[lane] += u64::from(heights[lane] < 0.0);
            }
        }
        let unsure = admitted & LaneMask::from_fn(N, |lane| crossings[lane] > 1);
        admitted & !unsure.keep(|lane| self.has_edge_before(&row.get(lane)))
    }

    /// Whether a plane through one of its edges rules out the box.
    #[inline(never)]
    fn has_edge_before(&self, aabb: &B) -> bool {
        let row = Block::<B, 1>::new(bytemuck::must_cast_slice(core::slice::from_ref(aabb)), 1);
        let corners = Corners::outermost(&row);
        let is_crossed = |plane: &&Plane| corners.heights(plane)[0] < 0.0;
        let intervals = core::array::from_fn(|axis| [aabb.min(axis).wide(), aabb.max(axis).wide()]);
        let mut crossed = self.planes.iter().filter(is_crossed);
        while let Some(plane) = crossed.next() {
            if crossed.clone().any(|other| plane.has_edge_before(other, &intervals)) {
                return true;
            }
        }
        false
    }
}

/// The corner of each of `N` boxes that is to be tested against a plane, moved inward by more than any rounding.
struct Corners<const N: usize> {
    /// On each axis, the coordinate for a normal that points down that axis, and for one that points up.
    coordinates: [[[f64; N]; 2]; 3],
}

impl<const N: usize> Corners<N> {
    /// A box reaches the inner side of a plane if this corner does.
    #[inline(always)]
    fn innermost<B: Space>(row: &Block<'_, B, N>) -> Self {
        let mut coordinates = [[[0.0; N]; 2]; 3];
        for axis in 0..B::AXES {
            for lane in 0..N {
                let min = row.row(axis)[lane].wide();
                let max = row.row(B::AXES + axis)[lane].wide();
                coordinates[axis][0][lane] = min - ROUNDING * min.abs();
                coordinates[axis][1][lane] = max + ROUNDING * max.abs();
            }
        }
        Self { coordinates }
    }

    /// A box lies on the inner side if this corner does.
    #[inline(always)]
    fn outermost<B: Space>(row: &Block<'_, B, N>) -> Self {
        Self::innermost(&row.flipped([true; 3]))
    }

    /// How far each is on the inner side of a plane.
    #[inline(always)]
    fn heights(&self, plane: &Plane) -> [f64; N] {
        let mut heights = [plane.offset + greater(ROUNDING * plane.offset.abs(), f64::MIN_POSITIVE); N];
        for axis in 0..3 {
            let coordinates = &self.coordinates[axis][usize::from(plane.normal[axis] > 0.0)];
            for lane in 0..N {
                heights[lane] += plane.normal[axis] * coordinates[lane];
            }
        }
        heights
    }
}
