//! Scenes that are made in the same way in `D` axes, two or three. A flat one is a slab, from z = 0 to 1.

use std::array::from_fn;
use std::f32::consts::PI;

use crate::Rng;
use crate::solid::Solid;

/// The side of a world with one unit of area or volume a box.
fn scale<const D: usize>(count: usize) -> f32 {
    libm::powf(count.max(1) as f32, 1.0 / D as f32)
}

fn around<const D: usize>(center: [f32; 3], half_size: [f32; 3]) -> Solid {
    from_fn(|side| match side {
        _ if side % 3 >= D => (side / 3) as f32,
        0..3 => center[side] - half_size[side],
        _ => center[side - 3] + half_size[side - 3],
    })
}

/// Two spiral arms that thin out. Half as many stars are twice as large, up to 16 times the least.
pub(crate) fn galaxy<const D: usize>(count: usize, rng: &mut Rng) -> Vec<Solid> {
    let radius = 4.0 * scale::<D>(count);
    let star = |index: usize| {
        let along = rng.range(0.0, 1.0);
        let (sin, cos) = libm::sincosf(PI * (3.0 * along + (index % 2) as f32));
        let spread = radius * (0.04 + 0.06 * along);
        let [[x, y], [z, _]] = [rng.normal_point(spread), rng.normal_point(spread)];
        let half_size = 0.1 / rng.range(1.0 / 16.0, 1.0);
        around::<D>([x + radius * along * cos, y + radius * along * sin, z], [half_size; 3])
    };
    (0..count).map(star).collect()
}

/// Unit tiles at whole numbers, which touch exactly, with caves between them.
pub(crate) fn tiles<const D: usize>(count: usize, rng: &mut Rng) -> Vec<Solid> {
    let side = scale::<D>(2 * count) as usize + 1;
    let phase = rng.range(0.0, PI);
    let cell = |index: usize| {
        let [x, y, z] = [index % side, index / side, index / side / side].map(|at| at as f32 + 0.5);
        if D == 2 { [x, y, 0.0] } else { [x, y % side as f32, z] }
    };
    let is_rock = |&[x, y, z]: &[f32; 3]| {
        libm::sinf(0.31 * x + phase + 2.0 * libm::sinf(0.23 * y)) > libm::sinf(0.4 * z)
    };
    (0..).map(cell).filter(is_rock).take(count).map(|center| around::<D>(center, [0.5; 3])).collect()
}

/// Thin rods of length 1 to 8, which point every way.
pub(crate) fn sticks<const D: usize>(count: usize, rng: &mut Rng) -> Vec<Solid> {
    let world = 4.0 * scale::<D>(count);
    let stick = |_| {
        let center = from_fn(|_| rng.range(0.0, world));
        let half_length = rng.range(0.5, 4.0);
        around::<D>(center, rng.heading(D).map(|along| 0.05 + half_length * along.abs()))
    };
    (0..count).map(stick).collect()
}
