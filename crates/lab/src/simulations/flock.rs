//! Boids: each bird steers by the others in its sight, in one parallel per-entity pass a frame.
//!
//! The pass reads last frame's flock and writes one bird of the next, so a flight is the same on any number of threads.

use std::time::Duration;

use quadrille::{Aabb, Circle, Error, LinearQuadtree, Neighbors};
use quadrille_scenes::Rng;

use super::stopwatch;

/// The area of sky for each bird.
const ROOM: f32 = 60.0;

// What weighs on a bird's next heading, where its present one weighs 1.
const ALIGNMENT: f32 = 0.25;
const COHESION: f32 = 0.012;
const SEPARATION: f32 = 0.12;
const FEAR: f32 = 0.6;

/// A bird, which flies one unit a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bird {
    /// Where it is.
    pub position: [f32; 2],
    /// Which way it flies, as a vector of length 1.
    pub heading: [f32; 2],
    /// How many others it saw in the last frame.
    pub seen: u32,
}

/// What one frame of a [`Flock`] did.
pub struct Flight {
    /// The time taken to bring the tree up to date.
    pub refresh: Duration,
    /// The time taken to list every bird's neighbours and to steer it by them.
    pub pass: Duration,
    /// The birds seen, summed over all birds.
    pub sightings: usize,
}

/// Birds in a square sky. One that leaves it comes back on the other side.
pub struct Flock {
    birds: Vec<Bird>,
    before: Vec<Bird>,
    side: f32,
    boxes: Vec<Aabb>,
    tree: LinearQuadtree,
    neighbors: Neighbors,
}

impl Flock {
    /// Scatters birds over a sky that grows with their count.
    pub fn new(count: usize, seed: u64) -> Result<Self, Error> {
        let side = (ROOM * count as f32).sqrt();
        let mut rng = Rng::new(seed);
        let hatch =
            |_| Bird { position: [0, 1].map(|_| rng.range(0.0, side)), heading: rng.vector(1.0), seen: 0 };
        let (tree, neighbors) = (LinearQuadtree::new(), Neighbors::new());
        let birds = (0..count).map(hatch).collect();
        let mut flock = Self { birds, before: Vec::new(), side, boxes: Vec::new(), tree, neighbors };
        flock.refresh()?;
        Ok(flock)
    }

    /// Runs one frame, in the current rayon pool. Birds see as far as `sight`, and flee from inside `threat`.
    pub fn step(&mut self, sight: f32, threat: Option<Circle>) -> Result<Flight, Error> {
        self.before.clone_from(&self.birds);
        let (before, side) = (&self.before, self.side);
        let mut lap = stopwatch();
        self.tree.par_neighbors(sight, &mut self.neighbors, &mut self.birds, |_, bird, near| {
            bird.steer(near.iter().map(|&id| &before[id as usize]), sight, threat);
            bird.position = [0, 1].map(|axis| (bird.position[axis] + bird.heading[axis]).rem_euclid(side));
        })?;
        let pass = lap();
        self.refresh()?;
        Ok(Flight { pass, refresh: lap(), sightings: self.birds.iter().map(|bird| bird.seen as usize).sum() })
    }

    /// The birds, by their ids in the tree.
    pub fn birds(&self) -> &[Bird] {
        &self.birds
    }

    /// The tree over the birds' positions.
    pub fn tree(&self) -> &LinearQuadtree {
        &self.tree
    }

    /// The square in which they fly.
    pub fn sky(&self) -> Aabb {
        Aabb::new([0.0; 2], [self.side; 2])
    }

    fn refresh(&mut self) -> Result<(), Error> {
        self.boxes.clear();
        self.boxes.extend(self.birds.iter().map(|bird| Aabb::from_point(bird.position)));
        self.tree.par_refresh(&self.boxes)
    }
}

impl Bird {
    /// Turns toward the others and their way, and away from the closest of them and from the threat.
    fn steer<'a>(&mut self, near: impl Iterator<Item = &'a Self>, sight: f32, threat: Option<Circle>) {
        let (mut follow, mut avoid) = ([0.0; 2], [0.0; 2]);
        self.seen = 0;
        for other in near {
            let (offset, squared) = self.toward(other.position);
            // The tree gives the neighbours in a square, and sight is round.
            if squared <= sight * sight {
                self.seen += 1;
                for axis in 0..2 {
                    follow[axis] += ALIGNMENT * other.heading[axis] + COHESION * offset[axis];
                    avoid[axis] += SEPARATION * offset[axis] / (squared + 0.01);
                }
            }
        }
        if let Some(Circle { center, radius }) = threat {
            let (offset, squared) = self.toward(center);
            if squared <= radius * radius {
                avoid = [0, 1].map(|axis| avoid[axis] + FEAR * offset[axis] / (squared.sqrt() + 0.01));
            }
        }
        let wish =
            [0, 1].map(|axis| self.heading[axis] + follow[axis] / self.seen.max(1) as f32 - avoid[axis]);
        let length = dot(wish, wish).sqrt();
        if length > 0.0 {
            self.heading = wish.map(|along| along / length);
        }
    }

    /// The offset to a point, and its length squared.
    fn toward(&self, point: [f32; 2]) -> ([f32; 2], f32) {
        let offset = [0, 1].map(|axis| point[axis] - self.position[axis]);
        (offset, dot(offset, offset))
    }
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIGHT: f32 = 12.0;

    /// The headings of the others in a bird's sight, by brute force.
    fn in_sight(birds: &[Bird], id: usize) -> impl Iterator<Item = [f32; 2]> {
        let sees =
            move |&other: &usize| other != id && birds[id].toward(birds[other].position).1 <= SIGHT * SIGHT;
        (0..birds.len()).filter(sees).map(|other| birds[other].heading)
    }

    #[test]
    fn birds_see_what_brute_force_sees_and_come_to_fly_together() {
        let mut flock = Flock::new(300, 1).unwrap();
        let agreement = |birds: &[Bird]| {
            let cosines = |id| in_sight(birds, id).map(move |heading| dot(heading, birds[id].heading));
            let cosines: Vec<f32> = (0..birds.len()).flat_map(cosines).collect();
            cosines.iter().sum::<f32>() / cosines.len() as f32
        };
        assert!(agreement(flock.birds()) < 0.2);
        for _ in 0..100 {
            let before = flock.birds().to_vec();
            flock.step(SIGHT, None).unwrap();
            for (id, bird) in flock.birds().iter().enumerate() {
                assert_eq!(bird.seen as usize, in_sight(&before, id).count());
                assert!(flock.sky().contains_point(bird.position));
            }
        }
        assert!(agreement(flock.birds()) > 0.8);
    }

    #[test]
    fn birds_leave_a_threat() {
        let mut flock = Flock::new(1000, 2).unwrap();
        let center = flock.sky().center();
        let close = |flock: &Flock| flock.tree().any(Circle::new(center, 25.0)).is_some();
        assert!(close(&flock));
        for _ in 0..60 {
            flock.step(SIGHT, Some(Circle::new(center, 50.0))).unwrap();
        }
        assert!(!close(&flock));
    }
}
