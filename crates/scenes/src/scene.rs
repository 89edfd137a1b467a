//! The built-in scenes by name, and how each moves.

use std::{fmt, str::FromStr};

use crate::motion::{Start, reshape};
use crate::{Motion, Rng, assorted, flat, solid};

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
    /// In 3D, cubes of side 0.5 to 1.5, spread evenly.
    Gas,
    /// In 3D, equal cubes in a close packing, each touching about twelve others.
    Pile3d,
    /// In 3D, houses with floors, walls and crates, and poles between them, on one slab of ground.
    Town,
    /// In 3D, cubes on the surface of a sphere.
    Planet,
    /// In 3D, crowds of about 2,000 cubes, with empty space between them.
    Clusters3d,
    /// In 3D, the triangles of a knotted tube.
    Mesh,
    /// Two spiral arms of stars, a few of which are far larger than the rest.
    Galaxy,
    /// Unit tiles at whole numbers, with caves between them.
    Tiles,
    /// Thin rods that point every way.
    Sticks,
    /// [`Galaxy`](Self::Galaxy) in 3D.
    Galaxy3d,
    /// [`Tiles`](Self::Tiles) in 3D.
    Voxels,
    /// [`Sticks`](Self::Sticks) in 3D.
    Sticks3d,
}

impl Scene {
    /// Every scene in 2D but the [`UNUSUAL`](Self::UNUSUAL) and [`ASSORTED`](Self::ASSORTED) ones.
    pub const ALL: [Self; 6] =
        [Self::Balls, Self::Pile, Self::Clusters, Self::Mixed, Self::Viewport, Self::Lines];

    /// [`ALL`](Self::ALL) without [`Lines`](Self::Lines).
    pub const ORDINARY: [Self; 5] = [Self::Balls, Self::Pile, Self::Clusters, Self::Mixed, Self::Viewport];

    /// Shapes of input that catch out an index which was tuned to the other scenes.
    pub const UNUSUAL: [Self; 6] =
        [Self::Diagonals, Self::Giants, Self::Collinear, Self::Explosion, Self::Distant, Self::Sorted];

    /// The ordinary scenes in 3D.
    pub const SOLID: [Self; 6] =
        [Self::Gas, Self::Pile3d, Self::Town, Self::Planet, Self::Clusters3d, Self::Mesh];

    /// More scenes that nothing is tuned to: three in 2D, and the same three in 3D.
    pub const ASSORTED: [[Self; 3]; 2] =
        [[Self::Galaxy, Self::Tiles, Self::Sticks], [Self::Galaxy3d, Self::Voxels, Self::Sticks3d]];

    fn every() -> impl Iterator<Item = Self> {
        [Self::ALL, Self::UNUSUAL, Self::SOLID]
            .into_iter()
            .flatten()
            .chain(Self::ASSORTED.into_iter().flatten())
    }

    /// Whether it has three axes.
    pub fn is_solid(self) -> bool {
        Self::SOLID.contains(&self) || Self::ASSORTED[1].contains(&self)
    }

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
            Self::Gas => "gas",
            Self::Pile3d => "pile3d",
            Self::Town => "town",
            Self::Planet => "planet",
            Self::Clusters3d => "clusters3d",
            Self::Mesh => "mesh",
            Self::Galaxy => "galaxy",
            Self::Tiles => "tiles",
            Self::Sticks => "sticks",
            Self::Galaxy3d => "galaxy3d",
            Self::Voxels => "voxels",
            Self::Sticks3d => "sticks3d",
        }
    }

    /// Makes `count` boxes. Except in [`Sorted`](Self::Sorted) they are shuffled, so an id says nothing about a place.
    ///
    /// A scene in 3D is seen along z.
    pub fn boxes(self, count: usize, seed: u64) -> Vec<[f32; 4]> {
        self.rows(count, seed)
    }

    /// The same boxes in three axes. A scene in 2D is a slab, from z = 0 to 1.
    pub fn solids(self, count: usize, seed: u64) -> Vec<[f32; 6]> {
        self.rows(count, seed)
    }

    fn rows<const N: usize>(self, count: usize, seed: u64) -> Vec<[f32; N]> {
        fn reshaped<const M: usize, const N: usize>(
            rows: impl IntoIterator<Item = [f32; M]>,
        ) -> Vec<[f32; N]> {
            rows.into_iter().map(reshape).collect()
        }
        let rng = &mut Rng::new(seed);
        let scale = flat::scale(count);
        let mut boxes = match self {
            Self::Balls | Self::Sorted => reshaped(flat::gas(count, [0.0; 2], rng)),
            Self::Pile => reshaped(flat::pile(count, rng)),
            Self::Clusters => reshaped(flat::clusters(count, rng)),
            Self::Mixed => reshaped(flat::mixed(count, rng)),
            Self::Viewport => reshaped((0..count).map(|_| flat::feature(100.0 * scale, rng))),
            Self::Lines => reshaped((0..count).map(|_| flat::line(scale, rng))),
            Self::Diagonals => reshaped(flat::diagonals(count, rng)),
            Self::Giants => reshaped(flat::giants(count, rng)),
            Self::Collinear => {
                reshaped((0..count).map(|_| flat::ball([count as f32 * rng.range(-0.5, 0.5), 0.0], rng)))
            }
            Self::Explosion => reshaped((0..count).map(|_| flat::fragment(0.4 * scale, rng))),
            Self::Distant => reshaped(flat::gas(count, [1e5, -1e5], rng)),
            Self::Gas => reshaped(solid::gas(count, rng)),
            Self::Pile3d => reshaped(solid::pile(count, rng)),
            Self::Town => reshaped(solid::town(count, rng)),
            Self::Planet => reshaped(solid::planet(count, rng)),
            Self::Clusters3d => reshaped(solid::clusters(count, rng)),
            Self::Mesh => reshaped(solid::mesh(count, rng)),
            Self::Galaxy => reshaped(assorted::galaxy::<2>(count, rng)),
            Self::Tiles => reshaped(assorted::tiles::<2>(count, rng)),
            Self::Sticks => reshaped(assorted::sticks::<2>(count, rng)),
            Self::Galaxy3d => reshaped(assorted::galaxy::<3>(count, rng)),
            Self::Voxels => reshaped(assorted::tiles::<3>(count, rng)),
            Self::Sticks3d => reshaped(assorted::sticks::<3>(count, rng)),
        };
        match self {
            Self::Sorted => boxes.sort_by(|a, b| a[0].total_cmp(&b[0])),
            _ => rng.shuffle(&mut boxes),
        }
        boxes
    }

    /// A motion for this scene's `boxes`, under which the scene keeps its character for any number of frames.
    pub fn motion<const N: usize>(self, boxes: &[[f32; N]], seed: u64) -> Motion {
        let start = Start::new(boxes, seed);
        match self {
            Self::Balls | Self::Mixed | Self::Viewport | Self::Giants | Self::Distant | Self::Gas => {
                let size = start.typical_size();
                start.roaming(size)
            }
            Self::Clusters | Self::Sorted => Motion::new(boxes, seed),
            // Wide enough to make and break contacts, too narrow to change places.
            Self::Pile | Self::Pile3d => start.tethered(0.2, 0.05),
            Self::Lines => start.roaming(flat::LINES_HEIGHT / flat::scale(boxes.len())),
            // The parts shake, and walls stay walls.
            Self::Diagonals | Self::Town | Self::Mesh => start.tethered(1.0, 0.25),
            // Far enough to change neighbours, and near enough to keep the shape of the crowd.
            Self::Planet => start.tethered(1.0, 1.5),
            Self::Clusters3d => start.tethered(1.0, 4.0),
            Self::Galaxy | Self::Galaxy3d | Self::Sticks | Self::Sticks3d => start.tethered(1.0, 4.0),
            Self::Tiles | Self::Voxels => start.tethered(0.2, 0.05),
            Self::Collinear => Motion::new(boxes, seed).along_x(),
            Self::Explosion => start.radial(),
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
        Self::every().find(|scene| scene.name() == name).ok_or_else(|| UnknownScene(name.to_owned()))
    }
}

/// A name that no [`Scene`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no scene is named {:?}; the scenes are {}", .0, Vec::from_iter(Scene::every().map(Scene::name)).join(", "))]
pub struct UnknownScene(String);
