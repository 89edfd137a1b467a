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
}

impl Scene {
    /// Every scene.
    pub const ALL: [Self; 6] =
        [Self::Balls, Self::Pile, Self::Clusters, Self::Mixed, Self::Viewport, Self::Lines];

    /// Every scene but [`Lines`](Self::Lines).
    pub const ORDINARY: [Self; 5] = [Self::Balls, Self::Pile, Self::Clusters, Self::Mixed, Self::Viewport];

    /// The lower-case name, as printed and parsed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Balls => "balls",
            Self::Pile => "pile",
            Self::Clusters => "clusters",
            Self::Mixed => "mixed",
            Self::Viewport => "viewport",
            Self::Lines => "lines",
        }
    }

    /// Makes `count` boxes. They are shuffled, so an id says nothing about a place.
    pub fn boxes(self, count: usize, seed: u64) -> Vec<[f32; 4]> {
        let rng = &mut Rng::new(seed);
        let mut boxes: Vec<_> = match self {
            Self::Balls => (0..count).map(|_| ball(anywhere(1.4 * scale(count), rng), rng)).collect(),
            Self::Pile => pile(count, rng),
            Self::Clusters => clusters(count, rng),
            Self::Mixed => mixed(count, rng),
            Self::Viewport => (0..count).map(|_| feature(100.0 * scale(count), rng)).collect(),
            Self::Lines => (0..count).map(|_| line(scale(count), rng)).collect(),
        };
        rng.shuffle(&mut boxes);
        boxes
    }

    /// A motion for this scene's `boxes`, under which the scene keeps its character for any number of frames.
    pub fn motion(self, boxes: &[[f32; 4]], seed: u64) -> Motion {
        match self {
            Self::Balls | Self::Mixed | Self::Viewport => Motion::roaming(boxes, typical_size(boxes), seed),
            Self::Clusters => Motion::new(boxes, seed),
            // Wide enough to make and break contacts, too narrow to change places.
            Self::Pile => Motion::tethered(boxes, 0.2, 0.05, seed),
            Self::Lines => Motion::roaming(boxes, LINES_HEIGHT / scale(boxes.len()), seed),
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
        Self::ALL.into_iter().find(|scene| scene.name() == name).ok_or_else(|| UnknownScene(name.to_owned()))
    }
}

/// A name that no [`Scene`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no scene is named {:?}; the scenes are {}", .0, Scene::ALL.map(Scene::name).join(", "))]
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
