//! Where a textbook tree puts a box. This is all that tells the trees apart, besides where their nodes live.
//!
//! A cell has 4 children in 2D and 8 in 3D. The number of a child has a bit for each axis, set for the upper half.

use super::Error;
use super::textbook::{BoxEntry, Entry, PointEntry};
use crate::face::Face;

/// Where two boxes that overlap can lie, which decides how pairs are found.
#[derive(PartialEq)]
pub enum Partners {
    /// In one node, or one above the other.
    InLine,
    /// In one leaf, and perhaps again in others.
    Repeated,
    /// In any two nodes whose reaches overlap.
    Anywhere,
}

/// A rule for sinking boxes.
pub trait Placement<B: Face>: Send + 'static {
    type Entry: Entry<Aabb = B>;
    const PARTNERS: Partners;

    /// The children of `cell` that take the box, one bit each. With none, it stays in `cell`.
    fn takers(cell: &B, aabb: &B) -> u8;

    /// A box that a window must meet to find anything in `cell`.
    fn reach(cell: &B) -> B {
        *cell
    }

    fn check(_boxes: &[B]) -> Result<(), Error> {
        Ok(())
    }
}

/// A point always sinks to a leaf.
pub struct Point;

impl<B: Face> Placement<B> for Point {
    type Entry = PointEntry<B>;
    const PARTNERS: Partners = Partners::InLine;

    fn takers(cell: &B, aabb: &B) -> u8 {
        1 << child_at(cell, aabb.corners()[0])
    }

    fn check(boxes: &[B]) -> Result<(), Error> {
        let has_size = |aabb: &B| *aabb != B::from_point(aabb.corners()[0]);
        boxes.iter().position(has_size).map_or(Ok(()), |id| Err(Error::NotAPoint(id)))
    }
}

/// A box that lies across a midline stays in the parent, and one outside the world stays in the root.
pub struct Strict;

impl<B: Face> Placement<B> for Strict {
    type Entry = BoxEntry<B>;
    const PARTNERS: Partners = Partners::InLine;

    fn takers(cell: &B, aabb: &B) -> u8 {
        let [low, high] = aabb.corners().map(|corner| child_at(cell, corner));
        u8::from((low == high) & cell.contains(aabb)) << low
    }
}

/// A box goes into every child that it touches.
pub struct Duplicating;

impl<B: Face> Placement<B> for Duplicating {
    type Entry = BoxEntry<B>;
    const PARTNERS: Partners = Partners::Repeated;

    fn takers(cell: &B, aabb: &B) -> u8 {
        let [low, high] = aabb.corners().map(|corner| child_at(cell, corner));
        // Each corner of the box takes some axes from its maximum, and the others from its minimum.
        (0..1 << B::AXES).fold(0, |takers, axes: usize| takers | 1 << (high & axes | low & !axes))
    }
}

/// A box goes into the child of its centre, if it fits in that child doubled.
pub struct Loose;

impl<B: Face> Placement<B> for Loose {
    type Entry = BoxEntry<B>;
    const PARTNERS: Partners = Partners::Anywhere;

    fn takers(cell: &B, aabb: &B) -> u8 {
        let index = child_at(cell, aabb.center());
        u8::from(Self::reach(&child_cell(cell, index)).contains(aabb)) << index
    }

    fn reach(cell: &B) -> B {
        cell.expanded(cell.half_size()[0])
    }
}

/// Halving the least numbers rounds, which could put the centre outside the cell.
#[inline]
fn middle<B: Face>(cell: &B) -> B::Point {
    let (center, [min, max]) = (cell.center(), cell.corners());
    B::point(|axis| {
        let raised = if center[axis] < min[axis] { min[axis] } else { center[axis] };
        if raised > max[axis] { max[axis] } else { raised }
    })
}

/// A midline belongs to its upper side alone, so boxes on two sides of it cannot touch.
#[inline]
fn child_at<B: Face>(cell: &B, point: B::Point) -> usize {
    let middle = middle(cell);
    (0..B::AXES).map(|axis| usize::from(point[axis] >= middle[axis]) << axis).sum()
}

#[inline]
pub fn child_cell<B: Face>(cell: &B, index: usize) -> B {
    let [min, max] = cell.corners();
    let stops = [min, middle(cell), max];
    B::from_corners([0, 1].map(|corner| B::point(|axis| stops[corner + (index >> axis & 1)][axis])))
}

/// The indices in a set of [`takers`](Placement::takers).
#[inline]
pub fn indices(mut takers: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (takers != 0).then(|| takers.trailing_zeros() as usize);
        takers &= takers.wrapping_sub(1);
        index
    })
}

/// The root's cell: a square or a cube around the boxes, as far as a coordinate reaches.
pub fn world<B: Face>(boxes: &[B]) -> B {
    let bounds = boxes.iter().copied().reduce(|all, aabb| all.union(&aabb)).unwrap_or_default();
    let side = (0..B::AXES).map(|axis| 2.0 * bounds.half_size()[axis].into()).fold(0.0, f64::max);
    let limit = <B::Float as quadrille::generic::Float>::LIMIT.into();
    bounds.union(&B::from_point(B::point(|axis| B::round((bounds.interval(axis)[0] + side).min(limit)))))
}
