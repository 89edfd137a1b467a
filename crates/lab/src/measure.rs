//! Distances in `f64` from the origin to a box: straight, or along a ray.
//!
//! Every step keeps order, rounding included, so a box is never nearer than a box around it.

/// The distance to the nearest point of the box.
#[inline]
pub fn straight(aabb: [f64; 4]) -> f64 {
    length([0, 1].map(|axis| aabb[axis].max(-aabb[axis + 2]).max(0.0)))
}

/// The box as seen from a point.
#[inline]
pub fn offsets([x0, y0, x1, y1]: [f64; 4], [x, y]: [f64; 2]) -> [f64; 4] {
    [x0 - x, y0 - y, x1 - x, y1 - y]
}

/// The way that a ray from the origin points.
#[derive(Clone, Copy, Debug)]
pub struct Direction {
    step: [f64; 2],
    length: f64,
}

impl Direction {
    /// The direction of a vector, if it is finite and not zero.
    pub fn new(vector: [f64; 2]) -> Option<Self> {
        const LEAST: f64 = f64::from_bits(1);
        let [x, y] = vector.map(f64::abs);
        (x.is_finite() && y.is_finite() && x.max(y) > 0.0).then(|| {
            // Rounding would turn the ray off the corners that it touches, so only exact divisions shorten it.
            let unit = if x.min(y) == 0.0 || x == y { x.max(y) } else { power_of_two(x.max(y)) };
            let step = vector.map(|v| if v == 0.0 { v } else { (v / unit).abs().max(LEAST).copysign(v) });
            Self { step, length: length(step) }
        })
    }

    /// A vector that points this way, and is short enough for `f32`.
    pub fn step(&self) -> [f64; 2] {
        self.step
    }

    /// The distance at which the ray first touches the box, if it does.
    #[inline]
    pub fn along(&self, aabb: [f64; 4]) -> Option<f64> {
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for axis in 0..2 {
            let (min, max, step) = (aabb[axis], aabb[axis + 2], self.step[axis]);
            let (near, far) = if step < 0.0 { (-max, -min) } else { (min, max) };
            if far < 0.0 || (step == 0.0 && near > 0.0) {
                return None;
            }
            if near > 0.0 {
                enter = f64::max(enter, near / step.abs());
            }
            if step != 0.0 {
                leave = leave.min(far / step.abs());
            }
        }
        (enter <= leave).then_some(enter * self.length)
    }
}

/// Scaled so that tiny squares do not vanish. Unlike `hypot`, it gives the same bits on every platform.
fn length(vector: [f64; 2]) -> f64 {
    let unit = power_of_two(vector[0].abs().max(vector[1].abs()));
    let [x, y] = vector.map(|v| v / unit);
    (x * x + y * y).sqrt() * unit
}

/// A power of two near `size`.
fn power_of_two(size: f64) -> f64 {
    const EXPONENT: u64 = f64::INFINITY.to_bits();
    f64::from_bits(size.max(f64::MIN_POSITIVE).to_bits() & EXPONENT)
}
