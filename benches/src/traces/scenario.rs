//! The scenarios of the traces, described so that any engine can build them. Gravity pulls down the y axis.

use quadrille_scenes::Rng;

/// The length of a step, in seconds.
pub const STEP: f32 = 1.0 / 60.0;

#[derive(Clone, Copy)]
pub enum Scenario {
    /// A box that turns, a third full. Everything moves all the time.
    Drum,
    /// A ball that swings through the top of a wall, most of which sleeps.
    WreckingBall,
    /// A heap that runs down a slope, and spreads over the ground.
    Landslide,
}

#[derive(Clone, Copy)]
pub enum Drive {
    Fixed,
    /// It turns about the z axis at so many radians a second, whatever it hits.
    Turning(f32),
    Free,
}

/// A body with one shape.
pub struct Body {
    pub drive: Drive,
    pub origin: [f32; 3],
    /// Its angle about the z axis.
    pub tilt: f32,
    /// The centre of its shape, from its origin.
    pub offset: [f32; 3],
    pub half_size: [f32; 3],
    /// Whether the shape is a ball. Otherwise it is a box.
    pub is_round: bool,
}

impl Body {
    fn block(drive: Drive, origin: [f32; 3], half_size: [f32; 3]) -> Self {
        Self { drive, origin, tilt: 0.0, offset: [0.0; 3], half_size, is_round: false }
    }
}

impl Scenario {
    pub const ALL: [Self; 3] = [Self::Drum, Self::WreckingBall, Self::Landslide];

    pub fn name(self) -> &'static str {
        ["drum", "wrecking ball", "landslide"][self as usize]
    }

    /// Its bodies, of which `count` are free and about a unit wide.
    pub fn bodies(self, count: usize, axes: usize) -> Vec<Body> {
        let side = (count as f32).powf(1.0 / axes as f32).ceil();
        let ground = Body::block(Drive::Fixed, [0.0, -1.0, 0.0], [20.0 * side, 1.0, 20.0 * side]);
        match self {
            Self::Drum => {
                let wall = |(axis, sign): (usize, f32)| {
                    let mut wall = Body::block(Drive::Turning(0.4), [0.0; 3], [side + 1.0; 3]);
                    (wall.offset[axis], wall.half_size[axis]) = (sign * (side + 0.5), 0.5);
                    wall
                };
                let walls = (0..axes).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).map(wall);
                walls.chain(rubble(count, axes, side, -side)).collect()
            }
            Self::WreckingBall => {
                // A higher wall would fall by itself.
                let height = side.min(10.0);
                let (depth, swing) = (if axes == 3 { side } else { 1.0 }, 4.0 * side);
                let mut ball =
                    Body::block(Drive::Turning(8.0 / swing), [0.0, swing + height, 0.0], [0.4 * height; 3]);
                (ball.offset, ball.is_round) = ([0.0, -swing, 0.0], true);
                let brick = |[x, y, z]: [f32; 3]| {
                    Body::block(
                        Drive::Free,
                        [x + 0.5 * height, y + 0.5, z - 0.5 * (depth - 1.0)],
                        [0.48, 0.5, 0.48],
                    )
                };
                [ground, ball].into_iter().chain(grid(count, height, depth).map(brick)).collect()
            }
            Self::Landslide => {
                let slope = Body::block(Drive::Fixed, [0.0, side, 0.0], [2.0 * side, 0.5, 2.0 * side]);
                let heap = rubble(count, axes, side, 1.5 * side);
                [ground, Body { tilt: -0.6, ..slope }].into_iter().chain(heap).collect()
            }
        }
    }
}

/// Whole coordinates from 0, which fill a `height` and a `depth` and go on along the x axis.
fn grid(count: usize, height: f32, depth: f32) -> impl Iterator<Item = [f32; 3]> {
    let [height, depth] = [height as usize, depth as usize];
    (0..count).map(move |at| [at / height / depth, at % height, at / height % depth].map(|v| v as f32))
}

/// A block of loose balls and boxes, `side` of them each way, above the height `floor`.
fn rubble(count: usize, axes: usize, side: f32, floor: f32) -> impl Iterator<Item = Body> {
    let mut rng = Rng::new(1);
    grid(count, side, if axes == 3 { side } else { 1.0 }).map(move |[x, y, z]| {
        let [x, z] = [x, z].map(|v| 1.25 * (v - 0.5 * side) + rng.range(0.0, 0.04));
        let body = Body::block(Drive::Free, [x, floor + 1.0 + 1.25 * y, z], [rng.range(0.4, 0.6); 3]);
        Body { is_round: rng.below(2) == 0, ..body }
    })
}
