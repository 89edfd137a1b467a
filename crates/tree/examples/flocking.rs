//! Flocking: each of 20,000 birds steers by the others in its sight, in one parallel pass a frame.
//!
//! The pass reads last frame's flock and writes one bird of the next, so it needs no lock, and gives the same
//! flight on any number of threads.
//!
//! `cargo run --release --example flocking`

use quadrille::{Aabb, Error, LinearQuadtree, Neighbors};
use quadrille_scenes::Rng;

const BIRDS: usize = 20_000;
/// The side of the sky. A bird that leaves it comes back on the other side.
const SKY: f32 = 1000.0;
const SIGHT: f32 = 12.0;

#[derive(Clone, Copy)]
struct Bird {
    position: [f32; 2],
    /// Its length is 1.
    heading: [f32; 2],
}

impl Bird {
    /// Turns toward the others and their way, keeps clear of the closest, and takes a step.
    fn fly<'a>(&mut self, near: impl Iterator<Item = &'a Bird>) {
        let mut wish = self.heading.map(|v| 10.0 * v);
        for other in near {
            let offset = [0, 1].map(|axis| other.position[axis] - self.position[axis]);
            let distance = length(offset);
            // The tree gives the neighbours in a square, and sight is round.
            if distance > 0.0 && distance <= SIGHT {
                let pull = 0.02 - 1.0 / (distance * distance);
                wish = [0, 1].map(|axis| wish[axis] + other.heading[axis] + pull * offset[axis]);
            }
        }
        self.heading = wish.map(|v| v / length(wish).max(f32::MIN_POSITIVE));
        self.position = [0, 1].map(|axis| (self.position[axis] + self.heading[axis]).rem_euclid(SKY));
    }
}

fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}

fn main() -> Result<(), Error> {
    let mut rng = Rng::new(1);
    let hatch = |_| Bird { position: [rng.range(0.0, SKY), rng.range(0.0, SKY)], heading: rng.vector(1.0) };
    let mut flock: Vec<Bird> = (0..BIRDS).map(hatch).collect();
    let (mut tree, mut neighbors) = (LinearQuadtree::new(), Neighbors::new());
    let (mut before, mut boxes) = (Vec::new(), Vec::new());

    for frame in 0..=200 {
        before.clone_from(&flock);
        boxes.clear();
        boxes.extend(flock.iter().map(|bird| Aabb::from_point(bird.position)));
        tree.par_refresh(&boxes)?;
        tree.par_neighbors(SIGHT, &mut neighbors, &mut flock, |_, bird, near| {
            bird.fly(near.iter().map(|&id| &before[id as usize]));
        })?;

        if frame % 40 == 0 {
            let turn = |(new, old): (&Bird, &Bird)| length([0, 1].map(|i| new.heading[i] - old.heading[i]));
            let mean = flock.iter().zip(&before).map(turn).sum::<f32>() / BIRDS as f32;
            println!("frame {frame:3}: the average bird turns {:4.1} degrees", mean.to_degrees());
        }
    }
    Ok(())
}
