//! The scenes that have two axes. Each world grows with its count, so that a box has as many neighbours at any scale.

use crate::Rng;

/// How many times as tall as wide the world of [`Scene::Lines`] is.
pub(crate) const LINES_HEIGHT: f32 = 10.0;

/// The side of a square world with one unit of area a box.
pub(crate) fn scale(count: usize) -> f32 {
    libm::sqrtf(count.max(1) as f32)
}

fn anywhere(world: f32, rng: &mut Rng) -> [f32; 2] {
    [rng.range(0.0, world), rng.range(0.0, world)]
}

fn centered([x, y]: [f32; 2], width: f32, height: f32) -> [f32; 4] {
    [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]
}

pub(crate) fn ball(center: [f32; 2], rng: &mut Rng) -> [f32; 4] {
    let diameter = rng.range(0.5, 1.5);
    centered(center, diameter, diameter)
}

pub(crate) fn gas(count: usize, corner: [f32; 2], rng: &mut Rng) -> Vec<[f32; 4]> {
    let place = |_| {
        let [x, y] = anywhere(1.4 * scale(count), rng);
        ball([corner[0] + x, corner[1] + y], rng)
    };
    (0..count).map(place).collect()
}

/// Half of the fragments lie within `core` of the origin, and the farthest about 30 times as far.
pub(crate) fn fragment(core: f32, rng: &mut Rng) -> [f32; 4] {
    let nearer = rng.range(0.0, 0.999);
    ball(rng.vector(core * libm::sqrtf(nearer / (1.0 - nearer))), rng)
}

pub(crate) fn feature(world: f32, rng: &mut Rng) -> [f32; 4] {
    centered(anywhere(world, rng), rng.range(0.1, 100.0), rng.range(0.1, 100.0))
}

/// A line half as thick as the mean gap between lines.
pub(crate) fn line(scale: f32, rng: &mut Rng) -> [f32; 4] {
    let [x, y] = anywhere(scale, rng);
    centered([x, y * LINES_HEIGHT], scale * rng.range(0.5, 1.5), 0.5 * LINES_HEIGHT / scale)
}

pub(crate) fn pile(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
    const ROW_HEIGHT: f32 = 0.866;
    const SIDE: f32 = 1.04;
    let columns = count.isqrt();
    let place = |index: usize| {
        let (row, column) = (index / columns, index % columns);
        let stagger = 0.5 * (row % 2) as f32;
        let [dx, dy] = anywhere(0.02, rng);
        centered([column as f32 + stagger + dx, row as f32 * ROW_HEIGHT + dy], SIDE, SIDE)
    };
    (0..count).map(place).collect()
}

pub(crate) fn clusters(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
    const CROWD: usize = 2000;
    let hubs: Vec<_> = (0..count.div_ceil(CROWD))
        .map(|_| (anywhere(20.0 * scale(count), rng), rng.range(12.0, 52.0)))
        .collect();
    let member = |&([x, y], spread): &([f32; 2], f32)| {
        let [dx, dy] = rng.normal_point(spread);
        ball([x + dx, y + dy], rng)
    };
    hubs.iter().cycle().take(count).map(member).collect()
}

pub(crate) fn mixed(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
    let world = 4.0 * scale(count);
    let walls = (0..4).map(|level| centered([world / 2.0, world * level as f32 / 3.0], world, 1.0));
    let rocks = std::iter::repeat_with(|| {
        // Sizes follow a power law, cut off at a quarter of the world.
        let size = (0.5 / libm::powf(1.0 - rng.unit(), 0.6)).min(world / 4.0);
        let stretch = rng.range(0.5, 1.5);
        centered(anywhere(world, rng), size * stretch, size / stretch)
    });
    walls.chain(rocks).take(count).collect()
}

pub(crate) fn diagonals(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
    let (world, segments) = (8.0 * scale(count), count.isqrt());
    let wall = |number: usize| {
        let [x, y] = anywhere(world, rng);
        let run = rng.range(1.0, 6.0);
        let rise = run * rng.range(0.8, 1.25) * [1.0, -1.0][number % 2];
        let joint = move |at: usize| [x + run * at as f32, y + rise * at as f32];
        (0..segments).map(move |at| {
            let ([x0, y0], [x1, y1]) = (joint(at), joint(at + 1));
            [x0, y0.min(y1), x1, y0.max(y1)]
        })
    };
    (0..).flat_map(wall).take(count).collect()
}

pub(crate) fn giants(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
    const GIANTS: usize = 8;
    let world = 0.5 * scale(count);
    let place = |index: usize| {
        let side = if index < GIANTS { world * rng.range(0.2, 0.4) } else { rng.range(0.05, 0.2) };
        centered(anywhere(world, rng), side, side)
    };
    (0..count).map(place).collect()
}
