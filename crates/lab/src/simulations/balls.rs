//! Balls that bounce off each other and off the walls, with the tree as their broad phase.
//!
//! Collisions are elastic and are resolved one by one in the tree's pair order. So kinetic energy is conserved, and
//! a run is the same on any number of threads.

use std::time::Duration;

use quadrille::{Aabb, Circle, Error, Pairs, Region};
use quadrille_scenes::Rng;
use rayon::prelude::*;

use super::ball::Ball;
use super::stopwatch;
use crate::face::{Face, LinearTree};

/// The names of a frame's phases, in the order in which they run.
pub const PHASES: [&str; 4] = ["move", "refresh", "pairs", "collide"];

/// At the start, the fastest ball covers this share of the mean radius in a frame.
const TOP_SPEED: f32 = 0.2;

/// A sprayed ball covers this share of its radius in a frame. Much more would blast a hole in the crowd.
const SPRAY_SPEED: f32 = 0.4;

/// The fewest balls worth moving as a task of their own.
const BALLS_PER_TASK: usize = 4096;

/// What one frame of [`Balls`] did.
pub struct Frame {
    /// The time taken by each of the [`PHASES`].
    pub times: [Duration; PHASES.len()],
    /// Pairs of boxes that overlapped.
    pub pairs: usize,
    /// Pairs of balls that touched.
    pub contacts: usize,
}

/// A world of balls, with the buffers that its frames reuse.
pub struct Balls<B: Face = Aabb> {
    balls: Vec<Ball<B>>,
    walls: B,
    boxes: Vec<B>,
    tree: B::Linear,
    pairs: Pairs,
}

impl<B: Face<Float = f32>> Balls<B> {
    /// Gives each box the largest ball that fits in it and a random velocity, and puts walls around them all.
    ///
    /// A box keeps its shape and travels with its ball.
    pub fn new<const N: usize>(boxes: &[[f32; N]], seed: u64) -> Result<Self, Error> {
        let boxes: Vec<B> = boxes.iter().map(|row| B::from_row(row)).collect();
        let tree = B::Linear::of(&boxes)?;

        let mut balls: Vec<Ball<B>> = boxes.iter().map(Ball::inside).collect();
        let mean_radius = balls.iter().map(|ball| f64::from(ball.radius)).sum::<f64>() / balls.len() as f64;
        // Another sequence than the one that placed the boxes, which callers give the same seed.
        let mut rng = Rng::new(!seed);
        for ball in &mut balls {
            let speed = rng.range(0.0, TOP_SPEED * mean_radius as f32);
            let heading = rng.heading(B::AXES);
            ball.velocity = B::point(|axis| speed * heading[axis]);
        }
        let walls = tree.bounds().unwrap_or_default();
        Ok(Self { balls, walls, boxes, tree, pairs: Pairs::new() })
    }

    /// Runs one frame, in the current rayon pool.
    pub fn step(&mut self) -> Result<Frame, Error> {
        let mut lap = stopwatch();
        self.move_balls();
        let moving = lap();
        self.tree.par_refresh(&self.boxes)?;
        let refreshing = lap();
        self.tree.par_pairs(&mut self.pairs)?;
        let pairing = lap();
        let contacts = self.collide_balls();
        Ok(Frame { times: [moving, refreshing, pairing, lap()], pairs: self.pairs.len(), contacts })
    }

    /// The box that the balls stay in.
    pub fn walls(&self) -> B {
        self.walls
    }

    /// How far a ball flies in a frame.
    pub fn speed(&self, id: u32) -> f32 {
        self.balls[id as usize].speed_squared().sqrt()
    }

    /// The boxes as they were last indexed.
    pub fn boxes(&self) -> &[B] {
        &self.boxes
    }

    /// The tree over [`boxes`](Self::boxes).
    pub fn tree(&self) -> &B::Linear {
        &self.tree
    }

    /// The overlapping pairs among [`boxes`](Self::boxes).
    pub fn pairs(&self) -> &Pairs {
        &self.pairs
    }

    /// The kinetic energy of all the balls.
    pub fn energy(&self) -> f64 {
        self.balls.iter().map(|ball| f64::from(0.5 * ball.mass * ball.speed_squared())).sum()
    }

    fn move_balls(&mut self) {
        self.balls.par_iter_mut().zip(&mut self.boxes).with_min_len(BALLS_PER_TASK).for_each(
            |(ball, aabb)| {
                ball.fly(&self.walls);
                *aabb = B::from_center_half_size(ball.center, ball.half_size);
            },
        );
    }

    /// The narrow phase. Returns how many pairs touched.
    fn collide_balls(&mut self) -> usize {
        let mut contacts = 0;
        for &[a, b] in self.pairs.iter() {
            let (below, rest) = self.balls.split_at_mut(b as usize);
            contacts += usize::from(below[a as usize].collide(&mut rest[0]));
        }
        contacts
    }
}

/// The brushes, in 2D.
impl Balls {
    /// Makes `tries` attempts to put a ball in `brush`, flying outward. An attempt fails on a spot that is taken or
    /// outside the walls, so spraying one place does not heap balls up without end.
    pub fn spray(&mut self, brush: Circle, radius: f32, tries: usize, rng: &mut Rng) -> Result<(), Error> {
        for _ in 0..tries {
            let (outward, distance) = (rng.vector(1.0), brush.radius * rng.unit().sqrt());
            let center = [0, 1].map(|axis| brush.center[axis] + distance * outward[axis]);
            let aabb = Aabb::from_center_half_size(center, [radius; 2]);
            if self.walls.contains(&aabb) && self.tree.any(center).is_none() {
                self.balls.push(Ball {
                    velocity: outward.map(|along| along * SPRAY_SPEED * radius),
                    ..Ball::inside(&aabb)
                });
                self.boxes.push(aabb);
            }
        }
        self.reindex()
    }

    /// Removes the balls whose boxes touch `brush`. The ids of the others close up.
    pub fn erase(&mut self, brush: Circle) -> Result<(), Error> {
        let mut boxes = self.boxes.iter();
        self.balls.retain(|_| boxes.next().is_some_and(|aabb| !brush.overlaps(aabb)));
        self.boxes.retain(|aabb| !brush.overlaps(aabb));
        self.reindex()
    }

    fn reindex(&mut self) -> Result<(), Error> {
        self.tree.par_refresh(&self.boxes)?;
        self.tree.par_pairs(&mut self.pairs)
    }
}

#[cfg(test)]
mod tests {
    use quadrille_scenes::{Scene, oracle};

    use super::*;

    #[test]
    fn every_scene_keeps_its_energy_its_balls_and_its_pairs_right() {
        for scene in Scene::ALL {
            let mut world: Balls = Balls::new(&scene.boxes(400, 2), 2).unwrap();
            let energy = world.energy();
            for _ in 0..1000 {
                world.step().unwrap();
            }
            assert!((world.energy() / energy - 1.0).abs() < 1e-3, "{scene}");
            assert!(world.boxes().iter().all(|aabb| aabb.overlaps(&world.walls)), "{scene}");
            let mut pairs = world.pairs().to_vec();
            pairs.sort_unstable();
            assert_eq!(pairs, oracle::pairs(bytemuck::cast_slice::<_, [f32; 4]>(world.boxes())), "{scene}");
        }
    }

    #[test]
    fn solid_scenes_keep_their_energy_and_their_pairs_right() {
        for scene in Scene::SOLID {
            let mut world = Balls::<quadrille::d3::Aabb>::new(&scene.solids(400, 2), 2).unwrap();
            let energy = world.energy();
            (0..300).for_each(|_| _ = world.step().unwrap());
            assert!((world.energy() / energy - 1.0).abs() < 1e-3, "{scene}");
            assert_eq!(
                world.pairs().len(),
                oracle::pairs(bytemuck::cast_slice::<_, [f32; 6]>(world.boxes())).len()
            );
        }
    }

    #[test]
    fn brushes_add_within_the_walls_and_erase_what_they_touch() {
        let mut world: Balls = Balls::new(&Scene::Balls.boxes(400, 1), 1).unwrap();
        let (corner, mut rng) = (Circle::new([2.0, 2.0], 6.0), Rng::new(1));
        for _ in 0..200 {
            world.spray(corner, 0.5, 20, &mut rng).unwrap();
        }
        assert!((420..600).contains(&world.boxes().len()), "{}", world.boxes().len());
        assert!(world.boxes().iter().all(|aabb| world.walls().contains(aabb)));

        let spared = world.boxes().iter().filter(|aabb| !corner.overlaps(aabb)).count();
        world.erase(corner).unwrap();
        assert_eq!((world.tree().len(), world.tree().any(corner)), (spared, None));
        assert!(world.balls.iter().map(|ball| ball.center).eq(world.boxes().iter().map(Aabb::center)));
        assert_eq!(
            world.pairs().len(),
            oracle::pairs(bytemuck::cast_slice::<_, [f32; 4]>(world.boxes())).len()
        );

        world.erase(Circle::new([0.0; 2], 1e3)).unwrap();
        assert_eq!((world.step().unwrap().pairs, world.boxes().len()), (0, 0));
    }

    #[test]
    fn balls_that_begin_inside_each_other_come_apart() {
        let mut world: Balls = Balls::new(&Scene::Balls.boxes(2000, 1), 1).unwrap();
        let contacts: Vec<usize> = (0..200).map(|_| world.step().unwrap().contacts).collect();
        assert!((1..contacts[0] / 3).contains(&contacts[199]), "{contacts:?}");
    }
}
