//! A platformer's controller: it runs over tiles, stops at walls, and jumps up through one-way platforms.
//!
//! It moves along one axis at a time, so that each move meets at most one face.
//!
//! `cargo run --release --example platformer`

use quadrille::{Aabb, Error, LinearQuadtree, Ray};

/// `#` is a solid tile, and `=` has a platform at its top.
const MAP: [&str; 6] = [
    "#..................#",
    "#..................#",
    "#.......====.......#",
    "#..................#",
    "#...............##.#",
    "####################",
];
const STEP: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 40.0;
const RUN_SPEED: f32 = 7.0;
const JUMP_SPEED: f32 = 17.0;

struct Level {
    boxes: Vec<Aabb>,
    is_one_way: Vec<bool>,
    tree: LinearQuadtree,
}

impl Level {
    fn new() -> Result<Self, Error> {
        let (mut boxes, mut is_one_way) = (Vec::new(), Vec::new());
        for (row, y) in MAP.iter().rev().zip(-1i16..) {
            for (tile, x) in row.chars().zip(0i16..).filter(|&(tile, _)| tile != '.') {
                let [x, y] = [x, y].map(f32::from);
                let bottom = if tile == '=' { y + 1.0 } else { y };
                boxes.push(Aabb::new([x, bottom], [x + 1.0, y + 1.0]));
                is_one_way.push(tile == '=');
            }
        }
        Ok(Self { tree: LinearQuadtree::from_boxes(&boxes)?, boxes, is_one_way })
    }

    /// Moves a body as far as it can go, and gives the normal of what stopped it.
    fn slide(&self, body: &mut Aabb, motion: [f32; 2]) -> Option<[f32; 2]> {
        let sweep = Ray::sweep(*body, motion).within(1.0).entering();
        let feet = body.min[1];
        // A platform stops only a body that comes down on it.
        let is_solid = |id: u32| !self.is_one_way[id as usize] || feet >= self.boxes[id as usize].max[1];
        let hit = self.tree.filtered(is_solid).closest(sweep);
        let distance = hit.map_or(1.0, |hit| hit.distance);
        *body = body.translated(motion.map(|along| along * distance));
        sweep.normal(self.boxes[hit?.id as usize])
    }
}

struct Player {
    body: Aabb,
    rising_speed: f32,
    is_on_ground: bool,
}

impl Player {
    fn at(x: f32) -> Self {
        Self { body: Aabb::from_position_size([x, 0.0], [0.8, 1.7]), rising_speed: 0.0, is_on_ground: true }
    }

    /// `run` is from -1 to 1.
    fn step(&mut self, level: &Level, run: f32, jump: bool) {
        if jump && self.is_on_ground {
            self.rising_speed = JUMP_SPEED;
        }
        self.rising_speed -= GRAVITY * STEP;
        level.slide(&mut self.body, [run * RUN_SPEED * STEP, 0.0]);
        let normal = level.slide(&mut self.body, [0.0, self.rising_speed * STEP]);
        self.is_on_ground = normal == Some([0.0, 1.0]);
        if normal.is_some() {
            self.rising_speed = 0.0;
        }
    }
}

fn main() -> Result<(), Error> {
    let (level, mut player) = (Level::new()?, Player::at(1.0));
    for frame in 0..240 {
        player.step(&level, 1.0, frame == 45);
        if frame % 15 == 0 {
            let [x, y] = player.body.min;
            println!(
                "frame {frame:3}: at ({x:5.2}, {y:4.2}), {}",
                if player.is_on_ground { "standing" } else { "in the air" }
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_runs_over_seams_at_full_speed_and_stops_at_a_wall() {
        let (level, mut player) = (Level::new().unwrap(), Player::at(1.0));
        for frame in 1..200u8 {
            player.step(&level, 1.0, false);
            let expected = (1.8 + f32::from(frame) * RUN_SPEED * STEP).min(16.0);
            assert!(player.is_on_ground && (player.body.max[0] - expected).abs() < 1e-3, "frame {frame}");
        }
    }

    #[test]
    fn it_jumps_through_a_platform_and_lands_on_it() {
        let (level, mut player) = (Level::new().unwrap(), Player::at(9.5));
        (0..120).for_each(|frame| player.step(&level, 0.0, frame == 0));
        assert!(player.is_on_ground && (3.0..3.0001).contains(&player.body.min[1]), "{:?}", player.body);
    }

    #[test]
    fn it_is_never_inside_a_tile() {
        let (level, mut player, mut rng) =
            (Level::new().unwrap(), Player::at(1.0), quadrille_scenes::Rng::new(1));
        for frame in 0..20_000 {
            player.step(&level, rng.range(-0.5, 1.0) * [1.0, -1.0][frame / 700 % 2], rng.below(150) == 0);
            let body = player.body;
            let is_in = |tile: &Aabb| {
                (0..2).all(|axis| body.min[axis] < tile.max[axis] && tile.min[axis] < body.max[axis])
            };
            assert!(
                !level.boxes.iter().zip(&level.is_one_way).any(|(tile, &one_way)| !one_way && is_in(tile))
            );
        }
    }
}
