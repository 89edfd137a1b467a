//! A screen of 20,000 bullets, 500 enemies and 4 players, in which a tenth of the bullets are new in each frame.

use std::ops::Range;

use quadrille::{Aabb, Filter};
use quadrille_scenes::Rng;

pub const SCREEN: [f32; 2] = [1920.0, 1080.0];
pub const BULLET_RADIUS: f32 = 3.0;

pub const PLAYER: Filter = Filter::new(1, 2 | 8);
pub const ENEMY: Filter = Filter::new(2, 1 | 4);
pub const PLAYER_BULLET: Filter = Filter::new(4, 2);
pub const ENEMY_BULLET: Filter = Filter::new(8, 1);

const PLAYERS: usize = 4;
/// In frames.
const LIFE: usize = 10;

/// Each thing has a slot: the players, then the enemies, then the bullets.
pub struct BulletHell {
    pub boxes: Vec<Aabb>,
    pub filters: Vec<Filter>,
    /// The slots before the bullets.
    pub targets: usize,
    /// The slots whose things are new in this frame.
    pub spawned: Range<usize>,
    velocities: Vec<[f32; 2]>,
    /// How many of the targets shoot, and the share of the bullets that are the players'.
    guns: (usize, f32),
    frame: usize,
    rng: Rng,
}

impl BulletHell {
    pub fn new(bullets: usize, emitters: usize, players_share: f32) -> Self {
        let targets = PLAYERS + bullets / 40;
        let mut rng = Rng::new(1);
        let place = |_| Aabb::from_point(SCREEN.map(|side| rng.range(0.1, 0.9) * side)).expanded(12.0);
        let boxes = Vec::from_iter((0..targets + bullets).map(place));
        let mut hell = Self {
            filters: (0..boxes.len()).map(|slot| if slot < PLAYERS { PLAYER } else { ENEMY }).collect(),
            velocities: boxes.iter().map(|_| rng.vector(1.0)).collect(),
            boxes,
            targets,
            spawned: 0..0,
            guns: (emitters.min(targets), players_share),
            frame: 0,
            rng,
        };
        (0..LIFE).for_each(|_| hell.advance());
        hell
    }

    pub fn advance(&mut self) {
        for (aabb, &velocity) in self.boxes.iter_mut().zip(&self.velocities) {
            *aabb = aabb.translated(velocity);
        }
        let start = |turn: usize| self.targets + (self.boxes.len() - self.targets) * turn / LIFE;
        self.spawned = start(self.frame % LIFE)..start(self.frame % LIFE + 1);
        self.frame += 1;
        for slot in self.spawned.clone() {
            let (emitters, players_share) = self.guns;
            let muzzle = self.boxes[self.rng.below(emitters)].center();
            let speed = self.rng.range(4.0, 12.0);
            self.boxes[slot] = Aabb::from_point(muzzle).expanded(BULLET_RADIUS);
            self.velocities[slot] = self.rng.vector(speed);
            self.filters[slot] = if self.rng.unit() < players_share { PLAYER_BULLET } else { ENEMY_BULLET };
        }
    }
}
