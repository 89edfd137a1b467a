//! Gravity among 20,000 stars by the method of Barnes and Hut: a group that is far enough off pulls as one mass.
//!
//! `cargo run --release -p quadrille --features 3d --example nbody`

mod gravity;

use std::array::from_fn;
use std::time::Instant;

use quadrille::d3::{Aabb, Error, LinearOctree};
use quadrille_scenes::Rng;
use rayon::prelude::*;

use self::gravity::{Vector, add_pull, add_pulls, square, total};

const STARS: usize = 20_000;
const STEP: f32 = 0.01;

fn main() -> Result<(), Error> {
    let mut rng = Rng::new(1);
    let masses = Vec::from_iter((0..STARS).map(|_| rng.range(0.5, 1.5) / STARS as f32));
    let mut stars = Vec::from_iter((0..STARS).map(|_| Aabb::from_point(from_fn(|_| rng.range(-1.0, 1.0)))));
    let mut velocities = vec![[0.0; 3]; STARS];
    let (mut tree, mut groups) = (LinearOctree::new(), Vec::new());

    for frame in 0..20 {
        let start = Instant::now();
        tree.par_refresh(&stars)?;
        tree.par_fold(&mut groups, |part, below| total(part, below, &masses));
        let root = tree.root().expect("there are stars");
        let pull_at = |at: Vector| {
            let mut sum = [0.0; 3];
            add_pulls(&mut sum, at, &root, &groups, &masses);
            sum
        };
        let mut exact = [0.0; 3];
        let first = stars[0].min;
        stars.iter().zip(&masses).for_each(|(star, &mass)| add_pull(&mut exact, first, star.min, mass));
        let error = (square(from_fn(|axis| pull_at(first)[axis] - exact[axis])) / square(exact)).sqrt();

        stars.par_iter_mut().zip(&mut velocities).for_each(|(star, velocity)| {
            let pull = pull_at(star.min);
            *velocity = from_fn(|axis| velocity[axis] + STEP * pull[axis]);
            *star = star.translated(velocity.map(|along| STEP * along));
        });
        if frame % 4 == 0 {
            println!(
                "frame {frame:2}: {:.1?}; the first star's pull is off by {:.2}%",
                start.elapsed(),
                100.0 * error
            );
        }
    }
    Ok(())
}
