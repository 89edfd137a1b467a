//! Which face of a box a moving one meets, and whether it goes in there or only touches.
//!
//! A game rounds its character's position after each move, and often works the box out again from a centre. That can
//! leave the box a hair inside the floor, where it would run into the side of the next tile. So an entering box has a
//! *skin*: an overlap or a gap that is thinner than the skin counts as touching. Touching still stops a box that moves
//! inward, so it never sinks any deeper.

use crate::geometry::bounds::{Bounds, point_from};
use crate::geometry::line::{LEEWAY, Line, Slabs};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt, greater, lesser};

/// The skin, in epsilons of the largest coordinate of the moving box.
const SKIN: f64 = 4.0;

/// How much of that is left for the rounding of the start, once the rounding at the end of a move has had its share.
const SKIN_FOR_THE_START: f64 = 3.0;

/// The place at which a line meets a box.
pub(crate) struct Contact {
    pub time: f64,
    axis: usize,
    /// Whether the face is that of the box's maximum.
    is_high: bool,
    /// Whether the line goes in, rather than along the box, past an edge of it, or out of it.
    pub enters: bool,
    /// Whether it meets an edge or a corner. On tiles, a neighbour's face is then met at the same time.
    pub is_at_edge: bool,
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
        if self.line.starts_at(aabb) { self.contact_at_start(aabb) } else { self.contact_later(aabb) }
    }

    /// Whether both boxes have no thickness on an axis, so that touching is as far in as one can be in the other.
    fn are_flat(&self, aabb: &B, axis: usize) -> bool {
        aabb.min(axis) == aabb.max(axis) && self.line.start.min(axis) == self.line.start.max(axis)
    }

    /// The face is the nearest way out. The line goes deeper if it moves away from every face that is as near.
    fn contact_at_start(&self, aabb: &B) -> Contact {
        let direction = self.line.direction;
        let mut contact = Contact { time: 0.0, axis: 0, is_high: false, enters: false, is_at_edge: false };
        let mut least_depth = f64::INFINITY;
        for axis in (0..B::AXES).filter(|&axis| direction[axis] != 0.0 || !self.are_flat(aabb, axis)) {
            for (depth, is_high) in self.line.depths(aabb, axis).into_iter().zip([false, true]) {
                let enters = if is_high { direction[axis] < 0.0 } else { direction[axis] > 0.0 };
                if depth < least_depth {
                    least_depth = depth;
                    contact = Contact { time: 0.0, axis, is_high, enters, is_at_edge: false };
                } else if depth == least_depth {
                    contact.enters &= enters;
                    contact.is_at_edge = true;
                }
            }
        }
        contact
    }

    /// The face is that of the slab which is entered last. The line goes in if it is then not leaving another.
    fn contact_later(&self, aabb: &B) -> Contact {
        let line @ Line { start, direction, .. } = &self.line;
        // On a moving axis: the way to the box, and the way to its far side.
        let ways = |axis: usize| {
            let [min, max, start_min, start_max] =
                [aabb.min(axis), aabb.max(axis), start.min(axis), start.max(axis)].map(FloatExt::wide);
            match direction[axis] < 0.0 {
                false => [difference_below(min, start_max), max - start_min],
                true => [difference_below(start_min, max), start_max - min],
            }
        };
        let moving_axes = (0..B::AXES).filter(|&axis| direction[axis] != 0.0);

        let mut contact = Contact { time: -1.0, axis: 0, is_high: false, enters: true, is_at_edge: false };
        for axis in moving_axes.clone().filter(|&axis| ways(axis)[0] > line.skin(axis, 0.0)) {
            let gap = ways(axis)[0];
            let time =
                quotient_below(difference_below(gap, line.clearance(axis, gap)), direction[axis].abs());
            if time > contact.time {
                contact = Contact { time, axis, is_high: direction[axis] < 0.0, ..contact };
            }
        }
        contact.time = greater(contact.time, 0.0);

        for axis in (0..B::AXES).filter(|&axis| direction[axis] == 0.0) {
            contact.enters &=
                line.depths(aabb, axis).iter().all(|&depth| depth > 0.0) || self.are_flat(aabb, axis);
        }
        let mut is_close_call = false;
        for axis in moving_axes {
            let [gap, way_through] = ways(axis);
            let travel = direction[axis].abs() * contact.time;
            is_close_call |= contact.time * LEEWAY >= way_through / direction[axis].abs();
            if axis != contact.axis {
                let skin = line.skin(axis, direction[axis] * contact.time);
                contact.is_at_edge |= travel - gap <= skin;
                contact.enters &= skin == 0.0 || way_through - travel > skin;
            }
        }
        if is_close_call {
            let is_inside = |margin: f64, axes: [usize; 2]| {
                margin > 0.0 || margin == 0.0 && axes.iter().all(|&axis| self.are_flat(aabb, axis))
            };
            contact.enters &= self.passes_corners(aabb, is_inside);
        }
        contact
    }
}

impl<B: Space> Line<B> {
    /// The largest coordinate of the moving box on an axis, once it has moved by `offset`.
    fn magnitude(&self, axis: usize, offset: f64) -> f64 {
        greater((self.start.min(axis).wide() + offset).abs(), (self.start.max(axis).wide() + offset).abs())
    }

    /// The thickness of the skin on an axis, over a move by `offset`. A line that is not entering has none.
    fn skin(&self, axis: usize, offset: f64) -> f64 {
        let magnitude = greater(self.magnitude(axis, 0.0), self.magnitude(axis, offset));
        let size = self.start.max(axis).wide() - self.start.min(axis).wide();
        if self.is_entering { lesser(SKIN * B::Float::epsilon().wide() * magnitude, size / 4.0) } else { 0.0 }
    }

    /// The moving box with its skin, which meets no box later than the line does.
    #[inline(never)]
    pub(super) fn with_skin(&self) -> B {
        B::from_intervals(|axis| {
            let skin = 2.0 * self.skin(axis, 0.0);
            [
                B::Float::below(self.start.min(axis).wide() - skin),
                B::Float::above(self.start.max(axis).wide() + skin),
            ]
        })
    }

    /// Whether the start, with its skin, touches a box.
    #[inline(never)]
    pub(super) fn starts_at(&self, aabb: &B) -> bool {
        (0..B::AXES).all(|axis| self.depths(aabb, axis).iter().all(|&depth| depth >= 0.0))
    }

    /// How far the start is past the low face of a box, and past the high one. Within the skin that is 0.
    fn depths(&self, aabb: &B, axis: usize) -> [f64; 2] {
        let low = self.start.max(axis).wide() - aabb.min(axis).wide();
        let high = aabb.max(axis).wide() - self.start.min(axis).wide();
        [low, high].map(|depth| if depth.abs() <= self.skin(axis, 0.0) { 0.0 } else { depth })
    }

    /// How far short of a face it stops, after crossing `gap`.
    ///
    /// Far from zero, the start was rounded coarsely. Near zero the skin is thin, and would not cover that error.
    fn clearance(&self, axis: usize, gap: f64) -> f64 {
        let is_backward = self.direction[axis] < 0.0;
        let front = if is_backward { self.start.min(axis) } else { self.start.max(axis) }.wide();
        let covered = SKIN_FOR_THE_START * self.magnitude(axis, if is_backward { -gap } else { gap });
        lesser(B::Float::epsilon().wide() * greater(front.abs() / 2.0 - covered, 0.0), self.skin(axis, 0.0))
    }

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
