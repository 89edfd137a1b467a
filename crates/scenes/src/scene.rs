//! The built-in scenes. Each world grows with its count, so that a box has as many neighbours at any scale.

use std::{fmt, str::FromStr};

use crate::{Motion, Rng, motion::typical_size};

/// A way to scatter boxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scene {
    /// Squares of side 0.5 to 1.5, spread evenly: a gas of balls.
    Balls,
    /// Equal squares in a hexagonal packing, each touching about six others: a heap at rest.
    Pile,
    /// Crowds of about 2,000 balls, with empty space between them.
    Clusters,
    /// Dust, rocks and a few giants, with four walls as wide as the world.
    Mixed,
    /// Rectangles of side 0.1 to 100, spread evenly: features on a map.
    Viewport,
    /// Thin horizontal boxes about as wide as the world: the hard case for a tree.
    Lines,
    /// Slanted walls that cross each other, each a chain of segments whose boxes meet at their corners.
    Diagonals,
    /// Dust, and eight giants that each cover about a tenth of the world.
    Giants,
    /// Balls whose centres all lie on the x axis, and slide along it.
    Collinear,
    /// A dense core with a thin halo, which flies apart to twice its size and falls back.
    Explosion,
    /// Balls 100,000 units from the origin along each axis, where an `f32` has steps of 1/128.
    Distant,
    /// Balls whose ids run from left to right.
    Sorted,
}

impl Scene {
    /// Every scene but the [`UNUSUAL`](Self::UNUSUAL) ones.
    pub const ALL: [Self; 6] =
        [Self::Balls, Self::Pile, Self::Clusters, Self::Mixed, Self::Viewport, Self::Lines];

    /// [`ALL`](Self::ALL) without [`Lines`](Self::Lines).
    pub const ORDINARY: [Self; 5] = [Self::Balls, Self::Pile, Self::Clusters, Self::Mixed, Self::Viewport];

    /// Shapes of input that catch out an index which was tuned to the other scenes.
    pub const UNUSUAL: [Self; 6] =
        [Self::Diagonals, Self::Giants, Self::Collinear, Self::Explosion, Self::Distant, Self::Sorted];

    /// The lower-case name, as printed and parsed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Balls => "balls",
            Self::Pile => "pile",
            Self::Clusters => "clusters",
            Self::Mixed => "mixed",
            Self::Viewport => "viewport",
            Self::Lines => "lines",
            Self::Diagonals => "diagonals",
            Self::Giants => "giants",
            Self::Collinear => "collinear",
            Self::Explosion => "explosion",
            Self::Distant => "distant",
            Self::Sorted => "sorted",
        }
    }

    /// Makes `count` boxes. Except in [`Sorted`](Self::Sorted) they are shuffled, so an id says nothing about a place.
    pub fn boxes(self, count: usize, seed: u64) -> Vec<[f32; 4]> {
        let rng = &mut Rng::new(seed);
        let mut boxes: Vec<_> = match self {
            Self::Balls | Self::Sorted => gas(count, [0.0; 2], rng),
            Self::Pile => pile(count, rng),
            Self::Clusters => clusters(count, rng),
            Self::Mixed => mixed(count, rng),
            Self::Viewport => (0..count).map(|_| feature(100.0 * scale(count), rng)).collect(),
            Self::Lines => (0..count).map(|_| line(scale(count), rng)).collect(),
            Self::Diagonals => diagonals(count, rng),
            Self::Giants => giants(count, rng),
            Self::Collinear => {
                (0..count).map(|_| ball([count as f32 * rng.range(-0.5, 0.5), 0.0], rng)).collect()
            }
            Self::Explosion => (0..count).map(|_| fragment(0.4 * scale(count), rng)).collect(),
            Self::Distant => gas(count, [1e5, -1e5], rng),
        };
        match self {
            Self::Sorted => boxes.sort_by(|a, b| a[0].total_cmp(&b[0])),
            _ => rng.shuffle(&mut boxes),
        }
        boxes
    }

    /// A motion for this scene's `boxes`, under which the scene keeps its character for any number of frames.
    pub fn motion(self, boxes: &[[f32; 4]], seed: u64) -> Motion {
        match self {
            Self::Balls | Self::Mixed | Self::Viewport | Self::Giants | Self::Distant => {
                Motion::roaming(boxes, typical_size(boxes), seed)
            }
            Self::Clusters | Self::Sorted => Motion::new(boxes, seed),
            // Wide enough to make and break contacts, too narrow to change places.
            Self::Pile => Motion::tethered(boxes, 0.2, 0.05, seed),
            Self::Lines => Motion::roaming(boxes, LINES_HEIGHT / scale(boxes.len()), seed),
            // The segments shake, and the walls stay walls.
            Self::Diagonals => Motion::tethered(boxes, 1.0, 0.25, seed),
            Self::Collinear => Motion::new(boxes, seed).along_x(),
            Self::Explosion => Motion::radial(boxes, seed),
        }
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Scene {
    type Err = UnknownScene;

    fn from_str(name: &str) -> Result<Self, UnknownScene> {
        Self::ALL
            .into_iter()
            .chain(Self::UNUSUAL)
            .find(|scene| scene.name() == name)
            .ok_or_else(|| UnknownScene(name.to_owned()))
    }
}

/// A name that no [`Scene`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no scene is named {:?}; the scenes are {}", .0, [Scene::ALL, Scene::UNUSUAL].map(|set| set.map(Scene::name)).concat().join(", "))]
pub struct UnknownScene(String);

/// How many times as tall as wide the world of [`Scene::Lines`] is.
const LINES_HEIGHT: f32 = 10.0;

/// The side of a square world with one unit of area a box.
fn scale(count: usize) -> f32 {
    libm::sqrtf(count.max(1) as f32)
}

fn anywhere(world: f32, rng: &mut Rng) -> [f32; 2] {
    [rng.range(0.0, world), rng.range(0.0, world)]
}

fn centered([x, y]: [f32; 2], width: f32, height: f32) -> [f32; 4] {
    [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]
}

fn ball(center: [f32; 2], rng: &mut Rng) -> [f32; 4] {
    let diameter = rng.range(0.5, 1.5);
    centered(center, diameter, diameter)
}

fn gas(count: usize, corner: [f32; 2], rng: &mut Rng) -> Vec<[f32; 4]> {
    let place = |_| {
        let [x, y] = anywhere(1.4 * scale(count), rng);
        ball([corner[0] + x, corner[1] + y], rng)
    };
    (0..count).map(place).collect()
}

/// Half of the fragments lie within `core` of the origin, and the farthest about 30 times as far.
fn fragment(core: f32, rng: &mut Rng) -> [f32; 4] {
    let nearer = rng.range(0.0, 0.999);
    ball(rng.vector(core * libm::sqrtf(nearer / (1.0 - nearer))), rng)
}

fn feature(world: f32, rng: &mut Rng) -> [f32; 4] {
    centered(anywhere(world, rng), rng.range(0.1, 100.0), rng.range(0.1, 100.0))
}

/// A line half as thick as the mean gap between lines.
fn line(scale: f32, rng: &mut Rng) -> [f32; 4] {
    let [x, y] = anywhere(scale, rng);
    centered([x, y * LINES_HEIGHT], scale * rng.range(0.5, 1.5), 0.5 * LINES_HEIGHT / scale)
}

fn pile(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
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

fn clusters(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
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

fn mixed(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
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

fn diagonals(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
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

fn giants(count: usize, rng: &mut Rng) -> Vec<[f32; 4]> {
    const GIANTS: usize = 8;
    let world = 0.5 * scale(count);
    let place = |index: usize| {
        let side = if index < GIANTS { world * rng.range(0.2, 0.4) } else { rng.range(0.05, 0.2) };
        centered(anywhere(world, rng), side, side)
    };
    (0..count).map(place).collect()
}
