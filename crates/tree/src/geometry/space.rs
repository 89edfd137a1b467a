//! The number of axes and the float, as the one parameter of the whole core.

use core::fmt::Debug;
use core::ops::IndexMut;

use bytemuck::{Pod, Zeroable};

use crate::geometry;
use crate::lanes::LANES;
use crate::lanes::float::Float;

/// The `Aabb` of one of the four faces, which stands for its axes and its float. No other type can implement it.
///
/// Name it to write code that serves every face:
///
/// ```
/// use quadrille::generic::{Point, Probe, Search, Source, Space};
///
/// fn clearance<B: Space>(walls: &Search<impl Source<B>, B>, point: B::Point) -> usize {
///     let mut hits = Vec::new();
///     walls.query(Probe::<Point<B>>::new(point, 3), &mut hits);
///     hits.len()
/// }
///
/// assert_eq!(clearance(&quadrille::LinearQuadtree::new(), [0.0, 0.0]), 0);
/// ```
pub trait Space: Pod + Debug + Default + PartialEq + Send + Sync + Sealed {
    /// 2 or 3.
    const AXES: usize;

    /// `f32` or `f64`.
    type Float: Float;

    /// An array with a float for each axis.
    type Point: Pod + Debug + Send + Sync + IndexMut<usize, Output = Self::Float>;

    /// The same in `f64`.
    type WidePoint: Pod + Debug + Send + Sync + IndexMut<usize, Output = f64>;

    /// The face's `Hit`, which converts to and from a tuple of its id and its distance.
    type Hit<I: Copy + Send + Sync>: Copy + Send + Sync + From<(I, Self::Float)> + Into<(I, Self::Float)>;

    /// An array with an element for the minimum on each axis, and then one for each maximum.
    #[doc(hidden)]
    type Rows<T: Pod + Send + Sync>: Pod + Send + Sync + IndexMut<usize, Output = T>;

    /// The memory of a node: its rows of floats, and one of links.
    #[doc(hidden)]
    type NodeLines: Pod + Debug + Send + Sync;

    /// A type with the alignment at which two boxes side by side lie in the fewest cache lines, if that is over 32.
    #[doc(hidden)]
    type PairAlignment: Pod + Debug + Send + Sync;

    /// The box between two corners.
    fn from_corners(corners: [Self::Point; 2]) -> Self;

    /// `min` and `max`.
    fn corners(&self) -> [Self::Point; 2];

    /// This space's own entry in a table.
    #[doc(hidden)]
    fn select<T: PerSpace>() -> T::Entry<Self>;
}

pub trait Sealed {}

/// The most axes of any space. Values that stay in registers are arrays of this length, whose spare elements the
/// compiler drops.
pub(crate) const MAX_AXES: usize = 3;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct CacheLine([u32; LANES]);

/// A table with an entry for each space.
pub trait PerSpace {
    type Entry<B: Space>;

    fn d2() -> Self::Entry<geometry::d2::aabb::Aabb>;
    #[cfg(feature = "3d")]
    fn d3() -> Self::Entry<geometry::d3::aabb::Aabb>;
    #[cfg(feature = "f64")]
    fn d2_f64() -> Self::Entry<geometry::d2_f64::aabb::Aabb>;
    #[cfg(all(feature = "3d", feature = "f64"))]
    fn d3_f64() -> Self::Entry<geometry::d3_f64::aabb::Aabb>;
}

/// A pointer to a function that is generic over the space `B`, as compiled in this crate.
///
/// Generic code is otherwise compiled in the crate that uses it: again in each of its builds, and as slowly as
/// its profile says. A static that points to the function has it compiled here, once.
macro_rules! precompiled {
    ($function:path as $signature:ty) => {{
        struct Table;
        impl $crate::geometry::space::PerSpace for Table {
            type Entry<B: $crate::geometry::space::Space> = $signature;

            $crate::geometry::space::precompiled!(@entry d2, $function);
            #[cfg(feature = "3d")]
            $crate::geometry::space::precompiled!(@entry d3, $function);
            #[cfg(feature = "f64")]
            $crate::geometry::space::precompiled!(@entry d2_f64, $function);
            #[cfg(all(feature = "3d", feature = "f64"))]
            $crate::geometry::space::precompiled!(@entry d3_f64, $function);
        }
        B::select::<Table>()
    }};
    (@entry $space:ident, $function:path) => {
        #[inline(always)]
        fn $space() -> Self::Entry<$crate::geometry::$space::aabb::Aabb> {
            static ENTRY: <Table as $crate::geometry::space::PerSpace>::Entry<$crate::geometry::$space::aabb::Aabb> =
                $function;
            ENTRY
        }
    };
}
pub(crate) use precompiled;
