//! Quadrille's four faces as one trait, so that the lab, the command and the race are each written once.

use std::ops::Deref;

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdFloat, f32x8, f64x8};
use quadrille::generic::{Arena, Editor, Query, Search, Source, Space};
use quadrille::{Error, Handle, Stats};

/// The `Aabb` of a face, which stands for that face. Calls with the names of the box's own do the same.
#[allow(missing_docs, reason = "the library documents these")]
pub trait Face: Space + Query<u32, Self, Answer = u32> + 'static {
    type Linear: LinearTree<Self>;
    type Editable: EditableTree<Self>;
    /// Eight coordinates in a vector.
    type Lanes<S: Simd>: SimdFloat<S, Element = Self::Float>;

    /// `f32` or `f64`.
    const FLOAT: &str;

    /// The nearest coordinate.
    fn round(value: f64) -> Self::Float;

    fn is_valid(&self) -> bool;
    fn overlaps(&self, other: &Self) -> bool;
    fn contains(&self, other: &Self) -> bool;
    fn union(&self, other: &Self) -> Self;
    fn expanded(&self, margin: Self::Float) -> Self;
    fn center(&self) -> Self::Point;
    fn half_size(&self) -> Self::Point;

    /// Replaces `ids` with the boxes that overlap this one.
    fn find<S: Source<Self>>(self, tree: &Search<S, Self>, ids: &mut Vec<S::Id>);

    /// Replaces `ids` with the boxes in a circle or a sphere.
    fn find_in_ball<S: Source<Self>>(ball: Ball<Self>, tree: &Search<S, Self>, ids: &mut Vec<S::Id>);

    fn overlaps_ball(&self, ball: Ball<Self>) -> bool;

    /// The point whose coordinates are `coordinate(axis)`.
    #[inline]
    fn point(mut coordinate: impl FnMut(usize) -> Self::Float) -> Self::Point {
        let mut point = Self::Point::zeroed();
        (0..Self::AXES).for_each(|axis| point[axis] = coordinate(axis));
        point
    }

    #[inline]
    fn from_point(point: Self::Point) -> Self {
        Self::from_corners([point; 2])
    }

    #[inline]
    fn from_center_half_size(center: Self::Point, half_size: Self::Point) -> Self {
        let min = Self::point(|axis| center[axis] - half_size[axis]);
        Self::from_corners([min, Self::point(|axis| center[axis] + half_size[axis])])
    }

    /// The box nearest to a row of minima and maxima. It loses an axis that the face lacks, or gets a z from 0 to 1.
    #[inline]
    fn from_row<T: Copy + Into<f64>>(row: &[T]) -> Self {
        let axes = row.len() / 2;
        let side = |corner: usize, axis: usize| {
            if axis < axes { row[corner * axes + axis].into() } else { corner as f64 }
        };
        Self::from_corners([0, 1].map(|corner| Self::point(|axis| Self::round(side(corner, axis)))))
    }

    /// Its minima, and then its maxima.
    #[inline]
    fn row(&self) -> &[Self::Float] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// Its minimum and maximum on one axis.
    #[inline]
    fn interval(&self, axis: usize) -> [f64; 2] {
        self.corners().map(|corner| corner[axis].into())
    }
}

/// A centre and a radius.
pub type Ball<B> = (<B as Space>::Point, <B as Space>::Float);

/// A face's linear tree.
#[allow(missing_docs, reason = "the library documents these")]
pub trait LinearTree<B: Space>: Deref<Target = Search<Arena<B, u32>, B>> + Default + Send + Sync {
    fn rebuild(&mut self, boxes: &[B]) -> Result<(), Error>;
    fn par_rebuild(&mut self, boxes: &[B]) -> Result<(), Error>;
    fn refresh(&mut self, boxes: &[B]) -> Result<(), Error>;
    fn par_refresh(&mut self, boxes: &[B]) -> Result<(), Error>;
    fn stats(&self) -> Stats;

    /// A new tree of these boxes, built on the current rayon pool.
    fn of(boxes: &[B]) -> Result<Self, Error> {
        let mut tree = Self::default();
        tree.par_rebuild(boxes).map(|()| tree)
    }
}

/// A face's editable tree, whose objects have no values.
#[allow(missing_docs, reason = "the library documents these")]
pub trait EditableTree<B: Space>: Deref<Target = Search<Editor<B>, B>> + Default + Send + Sync {
    fn with_capacity(capacity: usize) -> Self;
    fn from_boxes(boxes: &[B]) -> Result<Self, Error>;
    fn insert(&mut self, aabb: B) -> Result<Handle, Error>;
    fn update(&mut self, handle: Handle, aabb: B) -> Result<(), Error>;
    fn remove(&mut self, handle: Handle) -> Option<()>;
    fn handles(&self) -> impl Iterator<Item = Handle>;
    fn stats(&self) -> Stats;
}

/// Writes trait methods that call the type's own of the same name.
#[macro_export]
#[doc(hidden)]
macro_rules! forward {
    ($(fn $name:ident($this:ident: $receiver:ty $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(#[inline]
        fn $name($this: $receiver $(, $argument: $type)*) $(-> $result)? {
            Self::$name($this $(, $argument)*)
        })*
    };
}

macro_rules! face {
    ($module:ident, $($path:ident)::+, $float:ident, $Lanes:ident, $Linear:ident, $Editable:ident, $Ball:ident) => {
        mod $module {
            use $($path)::+::{Aabb, Region, $Ball, $Editable, $Linear};

            use super::*;

            impl Face for Aabb {
                type Linear = $Linear;
                type Editable = $Editable<()>;
                type Lanes<S: Simd> = $Lanes<S>;

                const FLOAT: &str = stringify!($float);

                #[inline]
                fn round(value: f64) -> $float {
                    value as $float
                }

                forward! {
                    fn is_valid(self: &Self) -> bool;
                    fn overlaps(self: &Self, other: &Self) -> bool;
                    fn contains(self: &Self, other: &Self) -> bool;
                    fn union(self: &Self, other: &Self) -> Self;
                    fn expanded(self: &Self, margin: $float) -> Self;
                    fn center(self: &Self) -> Self::Point;
                    fn half_size(self: &Self) -> Self::Point;
                }

                #[inline]
                fn find<S: Source<Self>>(self, tree: &Search<S, Self>, ids: &mut Vec<S::Id>) {
                    tree.query(self, ids);
                }

                fn find_in_ball<S: Source<Self>>(
                    (center, radius): Ball<Self>,
                    tree: &Search<S, Self>,
                    ids: &mut Vec<S::Id>,
                ) {
                    tree.query($Ball { center, radius }, ids);
                }

                fn overlaps_ball(&self, (center, radius): Ball<Self>) -> bool {
                    let ball = $Ball { center, radius };
                    ball.bounds().overlaps(self) && ball.overlaps(self)
                }
            }

            impl LinearTree<Aabb> for $Linear {
                forward! {
                    fn rebuild(self: &mut Self, boxes: &[Aabb]) -> Result<(), Error>;
                    fn par_rebuild(self: &mut Self, boxes: &[Aabb]) -> Result<(), Error>;
                    fn refresh(self: &mut Self, boxes: &[Aabb]) -> Result<(), Error>;
                    fn par_refresh(self: &mut Self, boxes: &[Aabb]) -> Result<(), Error>;
                    fn stats(self: &Self) -> Stats;
                }
            }

            impl EditableTree<Aabb> for $Editable<()> {
                fn with_capacity(capacity: usize) -> Self {
                    Self::with_capacity(capacity)
                }

                fn from_boxes(boxes: &[Aabb]) -> Result<Self, Error> {
                    Self::try_from_iter(boxes.iter().map(|&aabb| (aabb, ())))
                }

                #[inline]
                fn insert(&mut self, aabb: Aabb) -> Result<Handle, Error> {
                    Self::insert(self, aabb, ())
                }

                fn handles(&self) -> impl Iterator<Item = Handle> {
                    self.objects().handles()
                }

                forward! {
                    fn update(self: &mut Self, handle: Handle, aabb: Aabb) -> Result<(), Error>;
                    fn remove(self: &mut Self, handle: Handle) -> Option<()>;
                    fn stats(self: &Self) -> Stats;
                }
            }
        }
    };
}

face!(d2, quadrille, f32, f32x8, LinearQuadtree, Quadtree, Circle);
face!(d3, quadrille::d3, f32, f32x8, LinearOctree, Octree, Sphere);
face!(d2_f64, quadrille::d2_f64, f64, f64x8, LinearQuadtree, Quadtree, Circle);
face!(d3_f64, quadrille::d3_f64, f64, f64x8, LinearOctree, Octree, Sphere);
