//! Where a textbook tree puts a box. This is all that tells the trees apart, besides where their nodes live.

use quadrille::Aabb;

use super::Error;
use super::textbook::Entry;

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
pub trait Placement: Send + 'static {
    type Entry: Entry;
    const PARTNERS: Partners;

    /// The quadrants of `cell` that take the box, one bit each. With none, it stays in `cell`.
    fn takers(cell: &Aabb, aabb: &Aabb) -> u8;

    /// A box that a window must meet to find anything in `cell`.
    fn reach(cell: &Aabb) -> Aabb {
        *cell
    }

    fn check(_boxes: &[Aabb]) -> Result<(), Error> {
        Ok(())
    }
}

/// A point always sinks to a leaf.
pub struct Point;

impl Placement for Point {
    type Entry = (u32, [f32; 2]);
    const PARTNERS: Partners = Partners::InLine;

    fn takers(cell: &Aabb, aabb: &Aabb) -> u8 {
        1 << quadrant_of(cell, aabb.min)
    }

    fn check(boxes: &[Aabb]) -> Result<(), Error> {
        boxes.iter().position(|aabb| aabb.min != aabb.max).map_or(Ok(()), |id| Err(Error::NotAPoint(id)))
    }
}

/// A box that lies across a midline stays in the parent, and one outside the world stays in the root.
pub struct Strict;

impl Placement for Strict {
    type Entry = (u32, Aabb);
    const PARTNERS: Partners = Partners::InLine;

    fn takers(cell: &Aabb, aabb: &Aabb) -> u8 {
        let index = quadrant_of(cell, aabb.min);
        u8::from((index == quadrant_of(cell, aabb.max)) & cell.contains(aabb)) << index
    }
}

/// A box goes into every quadrant that it touches.
pub struct Duplicating;

impl Placement for Duplicating {
    type Entry = (u32, Aabb);
    const PARTNERS: Partners = Partners::Repeated;

    fn takers(cell: &Aabb, aabb: &Aabb) -> u8 {
        let (low, high) = (quadrant_of(cell, aabb.min), quadrant_of(cell, aabb.max));
        let corners = [low, high, low & EAST | high & NORTH, high & EAST | low & NORTH];
        corners.into_iter().fold(0, |takers, index| takers | 1 << index)
    }
}

/// A box goes into the quadrant of its centre, if it fits in that quadrant doubled.
pub struct Loose;

impl Placement for Loose {
    type Entry = (u32, Aabb);
    const PARTNERS: Partners = Partners::Anywhere;

    fn takers(cell: &Aabb, aabb: &Aabb) -> u8 {
        let index = quadrant_of(cell, aabb.center());
        u8::from(Self::reach(&quadrant(cell, index)).contains(aabb)) << index
    }

    fn reach(cell: &Aabb) -> Aabb {
        cell.expanded(cell.half_size()[0])
    }
}

const EAST: usize = 1;
const NORTH: usize = 2;

/// Halving the least numbers rounds, which could put the centre outside the cell.
#[inline]
fn middle(cell: &Aabb) -> [f32; 2] {
    let center = cell.center();
    [0, 1].map(|axis| center[axis].max(cell.min[axis]).min(cell.max[axis]))
}

/// A midline belongs to its upper side alone, so boxes on two sides of it cannot touch.
#[inline]
fn quadrant_of(cell: &Aabb, [x, y]: [f32; 2]) -> usize {
    let [mid_x, mid_y] = middle(cell);
    usize::from(x >= mid_x) * EAST + usize::from(y >= mid_y) * NORTH
}

#[inline]
pub fn quadrant(cell: &Aabb, index: usize) -> Aabb {
    let stops = [cell.min, middle(cell), cell.max];
    let (column, row) = (usize::from(index & EAST != 0), usize::from(index & NORTH != 0));
    Aabb::new([stops[column][0], stops[row][1]], [stops[column + 1][0], stops[row + 1][1]])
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

/// The root's cell: a square around the boxes, as far as `f32` reaches.
pub fn world(boxes: &[Aabb]) -> Aabb {
    let bounds = boxes.iter().copied().reduce(|all, aabb| all.union(&aabb)).unwrap_or_default();
    let [half_width, half_height] = bounds.half_size();
    let far_corner = bounds.min.map(|side| (side + 2.0 * half_width.max(half_height)).min(f32::MAX));
    bounds.union(&Aabb::from_point(far_corner))
}
