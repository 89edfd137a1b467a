//! The part of the plane that a picture shows, and the map from it to pixels.

use std::fmt;

use quadrille::d2_f64::Aabb;

/// The longer side of a picture, in pixels.
pub const SIDE: f64 = 1000.0;

/// The farthest that a view reaches, and one over its least size. No scale then overflows.
const WIDEST: f64 = 1e300;

const LEAST_SIDE: f64 = 120.0;
const PADDING: f64 = 10.0;

/// How far outside the picture a shape is cut, so that the cut does not show.
const BLEED: f64 = 8.0;

/// The bounds of the boxes, less the few that would squeeze all others into a corner.
pub fn crowd(boxes: &[Aabb]) -> Aabb {
    /// On each side, one box in this many may be an outlier.
    const FEW: usize = 50;
    /// An outlier is farther from the others than this many times their extent.
    const FAR: f64 = 8.0;
    if boxes.is_empty() {
        return Aabb::default();
    }
    let few = if boxes.len() < 10 { 0 } else { boxes.len().div_ceil(FEW) };
    let ranked = |rank: usize, side: &dyn Fn(&Aabb) -> f64| {
        *boxes.iter().map(side).collect::<Vec<_>>().select_nth_unstable_by(rank, f64::total_cmp).1
    };
    let core = Aabb::new(
        [0, 1].map(|axis| ranked(few, &|aabb| aabb.min[axis])),
        [0, 1].map(|axis| ranked(boxes.len() - 1 - few, &|aabb| aabb.max[axis])),
    );
    let extent = 2.0 * core.half_size().into_iter().fold(0.0, f64::max);
    let near = if extent > 0.0 { core.expanded(FAR * extent) } else { Aabb::EVERYWHERE };
    boxes.iter().filter(|aabb| near.contains(aabb)).fold(core, |all, aabb| all.union(aabb))
}

pub struct Frame {
    center: [f64; 2],
    /// Pixels a unit.
    pub scale: f64,
    /// The width and height in pixels.
    pub size: [f64; 2],
}

impl Frame {
    pub fn new(view: Aabb) -> Self {
        let [min, max] = [view.min, view.max].map(|corner| corner.map(|v| v.clamp(-WIDEST, WIDEST)));
        let [width, height]: [f64; 2] = [0, 1].map(|axis| f64::max(max[axis], min[axis]) - min[axis]);
        let longer = if width.max(height) > 0.0 { width.max(height).max(1.0 / WIDEST) } else { 1.0 };
        let scale = (SIDE - 2.0 * PADDING) / longer;
        let size = [width, height].map(|length| (length * scale + 2.0 * PADDING).round().max(LEAST_SIDE));
        Self { center: [min[0] + width / 2.0, min[1] + height / 2.0], scale, size }
    }

    pub fn point(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let offsets = [x - self.center[0], self.center[1] - y];
        [0, 1].map(|axis| offsets[axis] * self.scale + self.size[axis] / 2.0)
    }

    /// The part of a box that is in view, if any is.
    pub fn place(&self, aabb: &Aabb) -> Option<Pixels> {
        let min = self.point([aabb.min[0], aabb.max[1]]);
        let max = self.point([aabb.max[0], aabb.min[1]]);
        let cut = |corner: [f64; 2]| [0, 1].map(|axis| corner[axis].clamp(-BLEED, self.size[axis] + BLEED));
        let is_in_view = (0..2).all(|axis| min[axis] <= self.size[axis] && max[axis] >= 0.0);
        is_in_view.then(|| Pixels { min: cut(min), max: cut(max) })
    }

    /// The coordinates at the two ends of an axis, to about a pixel.
    pub fn range(&self, axis: usize) -> String {
        let ends = [-0.5, 0.5].map(|side| self.center[axis] + side * self.size[axis] / self.scale);
        let decimals = self.scale.log10().ceil();
        let [low, high] = ends.map(|end| {
            if decimals.abs() <= 9.0 && end.abs() < 1e15 {
                format!("{end:.*}", decimals as usize)
            } else {
                format!("{end:.*e}", (end.abs().log10() + decimals).clamp(0.0, 16.0) as usize)
            }
        });
        format!("{low} to {high}")
    }
}

/// A rectangle in the picture, displayed as path data.
#[derive(Clone, Copy)]
pub struct Pixels {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Pixels {
    pub fn size(self) -> [f64; 2] {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    pub fn longer_side(self) -> f64 {
        self.size().into_iter().fold(0.0, f64::max)
    }

    pub fn center(self) -> [f64; 2] {
        [0, 1].map(|axis| self.min[axis].midpoint(self.max[axis]))
    }

    /// Grown about its centre until neither side is shorter than `side`.
    pub fn at_least(self, side: f64) -> Self {
        let grow = self.size().map(|length| (side - length).max(0.0) / 2.0);
        Self {
            min: [0, 1].map(|axis| self.min[axis] - grow[axis]),
            max: [0, 1].map(|axis| self.max[axis] + grow[axis]),
        }
    }

    /// Large enough to be seen.
    pub fn visible(self) -> Self {
        self.at_least(if self.longer_side() < 1.0 { 1.0 } else { 0.2 })
    }
}

impl fmt::Display for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [[x0, y0], [x1, y1]] = [self.min, self.max].map(|corner| corner.map(tenths));
        write!(f, "M{x0} {y0}H{x1}V{y1}H{x0}z")
    }
}

/// Rounded so that it prints in few digits.
pub fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
