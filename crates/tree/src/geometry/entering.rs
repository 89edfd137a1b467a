//! Which face of a box a moving one meets, and whether it goes in there or only touches.

use crate::geometry::bounds::{Bounds, point_from};
use crate::geometry::line::{LEEWAY, Line, Slabs};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt, greater, lesser};

/// The place at which a line meets a box.
pub(crate) struct Contact {
    pub time: f64,
    axis: usize,
    /// Whether the face is that of the box's maximum.
    is_high: bool,
    /// Whether the line goes in, rather than along the box, past an edge of it, or out of it.
    pub enters: bool,
}

impl Contact {
    /// The outward normal of the face.
    pub fn normal<B: Space>(&self) -> B::Point {
        let sign = if self.is_high { 1.0 } else { -1.0 };
        point_from::<B>(|axis| B::Float::of(if axis == self.axis { sign } else { 0.0 }))
    }
}

impl<B: Space> Slabs<B> {
    /// Where it meets a box that it is known to touch. The time is rounded down.
    #[inline(never)]
    pub(crate) fn contact(&self, aabb: &B) -> Contact {
        if self.line.start.overlaps(aabb) { self.contact_at_start(aabb) } else { self.contact_later(aabb) }
    }

    /// Whether both boxes have no thickness on an axis, so that touching is as far in as one can be in the other.
    fn are_flat(&self, aabb: &B, axis: usize) -> bool {
        aabb.min(axis) == aabb.max(axis) && self.line.start.min(axis) == self.line.start.max(axis)
    }

    /// The face is the nearest way out. The line goes deeper if it moves away from every face that is as near.
    fn contact_at_start(&self, aabb: &B) -> Contact {
        let Line { start, direction, .. } = self.line;
        let mut contact = Contact { time: 0.0, axis: 0, is_high: false, enters: false };
        let mut least_depth = f64::INFINITY;
        for axis in (0..B::AXES).filter(|&axis| direction[axis] != 0.0 || !self.are_flat(aabb, axis)) {
            for is_high in [false, true] {
                let (depth, enters) = match is_high {
                    false => (start.max(axis).wide() - aabb.min(axis).wide(), direction[axis] > 0.0),
                    true => (aabb.max(axis).wide() - start.min(axis).wide(), direction[axis] < 0.0),
                };
                if depth < least_depth {
                    least_depth = depth;
                    contact = Contact { time: 0.0, axis, is_high, enters };
                } else if depth == least_depth {
                    contact.enters &= enters;
                }
            }
        }
        contact
    }

    /// The face is that of the slab which is entered last. The line goes in if it is then not leaving another.
    fn contact_later(&self, aabb: &B) -> Contact {
        let Line { start, direction, .. } = self.line;
        let mut contact = Contact { time: -1.0, axis: 0, is_high: false, enters: true };
        let mut leave = f64::INFINITY;
        for axis in 0..B::AXES {
            let [min, max, start_min, start_max] =
                [aabb.min(axis), aabb.max(axis), start.min(axis), start.max(axis)].map(FloatExt::wide);
            if direction[axis] == 0.0 {
                contact.enters &= min < start_max && start_min < max || self.are_flat(aabb, axis);
                continue;
            }
            let is_high = direction[axis] < 0.0;
            let [gap, way_through] = match is_high {
                false => [difference_below(min, start_max), max - start_min],
                true => [difference_below(start_min, max), start_max - min],
            };
            let speed = direction[axis].abs();
            leave = lesser(leave, way_through / speed);
            let time = if gap > 0.0 { quotient_below(gap, speed) } else { -1.0 };
            if time > contact.time {
                contact = Contact { time, axis, is_high, ..contact };
            }
        }
        contact.time = greater(contact.time, 0.0);
        if contact.time * LEEWAY >= leave {
            let is_inside = |margin: f64, axes: [usize; 2]| {
                margin > 0.0 || margin == 0.0 && axes.iter().all(|&axis| self.are_flat(aabb, axis))
            };
            contact.enters &= self.passes_corners(aabb, is_inside);
        }
        contact
    }
}

impl<B: Space> Line<B> {
    /// A distance rounded down so far that `start + direction * distance`, as the caller works it out in the
    /// space's own float, does not pass the place that the exact distance gives.
    #[inline]
    pub(crate) fn round_short(&self, distance: f64) -> B::Float {
        let rounded = B::Float::below(distance);
        let overshoots = |axis: usize| {
            let speed = self.direction[axis].abs();
            (B::Float::of(speed) * rounded).wide() > speed * distance
        };
        if rounded > B::Float::zero() && (0..B::AXES).any(overshoots) {
            B::Float::with_bits(rounded.bits() - 1)
        } else {
            rounded
        }
    }
}

/// `a - b`, rounded down. Knuth's two-sum gives the error of the rounded difference exactly.
fn difference_below(a: f64, b: f64) -> f64 {
    let difference = a - b;
    let taken = a - difference;
    let error = (a - (difference + taken)) + (taken - b);
    if error < 0.0 { difference.next_down() } else { difference }
}

/// `a / b` for positive numbers, rounded down.
fn quotient_below(a: f64, b: f64) -> f64 {
    let quotient = a / b;
    if libm::fma(quotient, b, -a) > 0.0 { quotient.next_down() } else { quotient }
}
