//! Particles that push each other apart, in a world whose opposite edges are joined.
//!
//! A particle near a low edge gets a ghost beyond the high one, and a pair with a ghost stands for one with its owner.
//!
//! `cargo run --release --example wraparound`

use quadrille::{Aabb, Error, LinearQuadtree, Pairs};
use quadrille_scenes::Rng;

const PARTICLES: usize = 50_000;
/// It must be over twice the cut-off, so that two particles are near each other in one way at most.
const WORLD: f32 = 150.0;
const CUTOFF: f32 = 1.0;

#[derive(Default)]
struct Torus {
    /// The particles, and then their ghosts.
    points: Vec<Aabb>,
    /// For each point its particle, and a bit for each axis along which it has been moved.
    owners: Vec<(usize, u8)>,
    tree: LinearQuadtree,
    pairs: Pairs,
}

impl Torus {
    /// Each two particles within the cut-off, once, with the shortest way from the first to the second.
    fn near_pairs(
        &mut self,
        particles: &[[f32; 2]],
    ) -> Result<impl Iterator<Item = ([usize; 2], [f32; 2])>, Error> {
        self.points.clear();
        self.owners.clear();
        for axes in 0..4u8 {
            let shift = [0, 1].map(|axis| WORLD * f32::from(axes >> axis & 1));
            for (owner, &[x, y]) in particles.iter().enumerate() {
                let point = [x + shift[0], y + shift[1]];
                if point.iter().all(|&at| at <= WORLD + CUTOFF) {
                    self.points.push(Aabb::from_point(point));
                    self.owners.push((owner, axes));
                }
            }
        }
        self.tree.refresh(&self.points)?;
        self.tree.pairs_within(CUTOFF, &mut self.pairs)?;

        Ok(self.pairs.iter().filter_map(|pair| {
            let [(a, a_moved), (b, b_moved)] = pair.map(|id| self.owners[id as usize]);
            let [from, to] = pair.map(|id| self.points[id as usize].min);
            // Two that were moved along the same axis are also a pair where they were.
            (a_moved & b_moved == 0).then_some(([a, b], [to[0] - from[0], to[1] - from[1]]))
        }))
    }
}

fn main() -> Result<(), Error> {
    let mut rng = Rng::new(1);
    let mut particles = Vec::from_iter((0..PARTICLES).map(|_| [(); 2].map(|()| rng.range(0.0, WORLD))));
    let (mut torus, mut pushes) = (Torus::default(), vec![[0.0f32; 2]; PARTICLES]);
    for frame in 0..100 {
        let mut crowding = 0.0;
        for ([a, b], way) in torus.near_pairs(&particles)? {
            let overlap = CUTOFF - way[0].hypot(way[1]);
            crowding += overlap * overlap;
            for axis in 0..2 {
                pushes[a][axis] -= overlap * way[axis];
                pushes[b][axis] += overlap * way[axis];
            }
        }
        for (at, push) in particles.as_flattened_mut().iter_mut().zip(pushes.as_flattened_mut()) {
            *at = (*at + 0.2 * std::mem::take(push)).rem_euclid(WORLD);
        }
        if frame % 20 == 0 {
            println!("frame {frame:2}: crowding {crowding:.0}");
        }
    }
    Ok(())
}

#[test]
fn it_finds_each_pair_across_the_edges_once() {
    let mut rng = Rng::new(1);
    // Sixteenths stay exact when they are moved.
    let near_a_corner = |_| [(); 2].map(|()| (rng.below(64) as f32 / 16.0 - 2.0).rem_euclid(WORLD));
    let particles = Vec::from_iter((0..300).map(near_a_corner));
    let mut torus = Torus::default();
    let mut found =
        Vec::from_iter(torus.near_pairs(&particles).unwrap().map(|([a, b], _)| [a.min(b), a.max(b)]));
    found.sort();
    let apart = |a: f32, b: f32| (a - b).abs().min(WORLD - (a - b).abs());
    let is_near = |pair: &[usize; 2]| {
        let [a, b] = pair.map(|at| particles[at]);
        apart(a[0], b[0]).hypot(apart(a[1], b[1])) <= CUTOFF
    };
    assert!(found.into_iter().eq((0..300).flat_map(|a| (a + 1..300).map(move |b| [a, b])).filter(is_near)));
}
