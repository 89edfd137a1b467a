//! The scenes that have three axes. Each world grows with its count, as the flat ones do.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use crate::Rng;

/// A box in three axes: its minima, and then its maxima.
pub(crate) type Solid = [f32; 6];

/// The side of a cubic world with one unit of volume a box.
fn scale(count: usize) -> f32 {
    libm::cbrtf(count.max(1) as f32)
}

fn anywhere(world: f32, rng: &mut Rng) -> [f32; 3] {
    from_fn(|_| rng.range(0.0, world))
}

fn placed(corner: [f32; 3], size: [f32; 3]) -> Solid {
    from_fn(|side| if side < 3 { corner[side] } else { corner[side - 3] + size[side - 3] })
}

fn ball(center: [f32; 3], rng: &mut Rng) -> Solid {
    let diameter = rng.range(0.5, 1.5);
    placed(center.map(|at| at - diameter / 2.0), [diameter; 3])
}

pub(crate) fn gas(count: usize, rng: &mut Rng) -> Vec<Solid> {
    (0..count).map(|_| ball(anywhere(1.6 * scale(count), rng), rng)).collect()
}

/// A face-centred cubic packing: every other point of a lattice.
pub(crate) fn pile(count: usize, rng: &mut Rng) -> Vec<Solid> {
    const SIDE: f32 = 0.75;
    // With an odd number of points each way, every other one has an even sum of coordinates.
    let columns = scale(2 * count) as usize | 1;
    let place = |index: usize| {
        let point = [index % columns, index / columns % columns, index / columns / columns];
        placed(point.map(|at| at as f32 * FRAC_1_SQRT_2 + rng.range(0.0, 0.02)), [SIDE; 3])
    };
    (0..).step_by(2).map(place).take(count).collect()
}

pub(crate) fn clusters(count: usize, rng: &mut Rng) -> Vec<Solid> {
    const CROWD: usize = 2000;
    let hubs: Vec<_> = (0..count.div_ceil(CROWD))
        .map(|_| (anywhere(10.0 * scale(count), rng), rng.range(4.5, 12.0)))
        .collect();
    let member = |&(hub, spread): &([f32; 3], f32)| {
        let offset = [rng.normal_point(spread), rng.normal_point(spread)];
        ball(from_fn(|axis| hub[axis] + offset.as_flattened()[axis]), rng)
    };
    hubs.iter().cycle().take(count).map(member).collect()
}

pub(crate) fn planet(count: usize, rng: &mut Rng) -> Vec<Solid> {
    const AREA_PER_BOX: f32 = 2.0;
    let radius = libm::sqrtf(AREA_PER_BOX * count as f32 / (4.0 * PI));
    let place = |_| {
        let height = rng.range(0.0, 1.0);
        ball(rng.heading(3).map(|along| along * (radius + height)), rng)
    };
    (0..count).map(place).collect()
}

/// Up is +z. Each lot has a house of up to four storeys with crates in it, and two poles.
pub(crate) fn town(count: usize, rng: &mut Rng) -> Vec<Solid> {
    const LOT: f32 = 14.0;
    const STOREY: f32 = 3.0;
    const THIN: f32 = 0.2;
    const BOXES_PER_LOT: usize = 30;
    let lots = (count / BOXES_PER_LOT).isqrt() + 1;
    let mut boxes = vec![placed([0.0, 0.0, -1.0], [lots as f32 * LOT, lots as f32 * LOT, 1.0])];
    for lot in 0.. {
        if boxes.len() >= count {
            break;
        }
        let [x, y] = [lot % lots, lot / lots].map(|at| at as f32 * LOT + rng.range(1.0, 2.0));
        let [width, depth] = from_fn(|_| rng.range(6.0, 11.0));
        for _ in 0..2 {
            boxes.push(placed([x - 0.8, y + rng.range(0.0, depth), 0.0], [THIN, THIN, rng.range(4.0, 9.0)]));
        }
        for storey in 0..=rng.below(4) {
            let z = storey as f32 * STOREY;
            boxes.push(placed([x, y, z], [width, depth, THIN]));
            boxes.extend([y, y + depth - THIN].map(|y| placed([x, y, z], [width, THIN, STOREY])));
            boxes.extend([x, x + width - THIN].map(|x| placed([x, y, z], [THIN, depth, STOREY])));
            for _ in 0..6 {
                let corner = [x + rng.range(0.0, width - 1.0), y + rng.range(0.0, depth - 1.0), z + THIN];
                boxes.push(placed(corner, from_fn(|_| rng.range(0.4, 1.2))));
            }
        }
    }
    boxes.truncate(count);
    boxes
}

/// The triangles of a bumpy tube that winds round a ring. Their sides are about 1 long.
pub(crate) fn mesh(count: usize, rng: &mut Rng) -> Vec<Solid> {
    /// How many times as long as round the tube is.
    const LENGTH: usize = 16;
    let around = (count / (2 * LENGTH)).isqrt().max(3);
    let along = count.div_ceil(2 * around);
    let thickness = around as f32 / TAU;
    let ring = along as f32 / (2.2 * TAU);
    let phase = rng.range(0.0, TAU);
    let vertex = |station: usize, spoke: usize| {
        let travel = TAU * (station % along) as f32 / along as f32;
        let turn = TAU * (spoke % around) as f32 / around as f32;
        let radius = thickness * (1.0 + 0.1 * libm::sinf(5.0 * turn + 40.0 * travel + phase));
        let (rise, spread) = libm::sincosf(3.0 * travel);
        let (up, out) = libm::sincosf(turn);
        let (sin, cos) = libm::sincosf(2.0 * travel);
        let from_axis = ring * (1.0 + 0.35 * spread) + radius * out;
        [from_axis * cos, from_axis * sin, 0.35 * ring * rise + radius * up]
    };
    let triangle = |index: usize| {
        let (station, spoke) = (index / 2 / around, index / 2 % around);
        let apex = vertex(station + index % 2, spoke + index % 2);
        let corners = [apex, vertex(station + 1, spoke), vertex(station, spoke + 1)];
        from_fn(|side| {
            let [a, b, c] = corners.map(|corner| corner[side % 3]);
            if side < 3 { a.min(b).min(c) } else { a.max(b).max(c) }
        })
    };
    (0..count).map(triangle).collect()
}
