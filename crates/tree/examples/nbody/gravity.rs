//! The mass of each part of the tree, and the pull of them all on a point.

use std::array::from_fn;

use quadrille::d3::Part;

/// A group pulls as one if its diagonal is less than this many times its distance.
const OPENING: f32 = 0.8;
/// It keeps the pull of a close pass finite.
const SOFTENING: f32 = 0.01;

pub type Vector = [f32; 3];

/// A star, or all the stars below a part of the tree.
#[derive(Clone, Copy, Default)]
pub struct Mass {
    pub center: Vector,
    pub mass: f32,
    /// From nearer than the root of this, its members pull one by one.
    pub nearest_square: f32,
}

pub fn square(vector: Vector) -> f32 {
    vector.iter().map(|along| along * along).sum()
}

pub fn total(part: Part<'_, u32>, below: &[Mass], masses: &[f32]) -> Mass {
    let stars = part.boxes().map(|(id, aabb)| (aabb.min, masses[id as usize]));
    let members = stars.chain(below.iter().map(|group| (group.center, group.mass)));
    let (moment, mass) = members.fold(([0.0; 3], 0.0), |(moment, sum): (Vector, f32), (center, mass)| {
        (from_fn(|axis| moment[axis] + mass * center[axis]), sum + mass)
    });
    let diagonal_square = 4.0 * square(part.bounds().half_size());
    Mass {
        center: moment.map(|along| along / mass),
        mass,
        nearest_square: diagonal_square / (OPENING * OPENING),
    }
}

pub fn add_pull(sum: &mut Vector, at: Vector, center: Vector, mass: f32) {
    let way: Vector = from_fn(|axis| center[axis] - at[axis]);
    let softened = square(way) + SOFTENING * SOFTENING;
    let strength = mass / (softened * softened.sqrt());
    *sum = from_fn(|axis| sum[axis] + strength * way[axis]);
}

/// Adds the pull of all that is in a part.
pub fn add_pulls(sum: &mut Vector, at: Vector, part: &Part<'_, u32>, groups: &[Mass], masses: &[f32]) {
    part.boxes().for_each(|(id, aabb)| add_pull(sum, at, aabb.min, masses[id as usize]));
    for child in part.children() {
        let group = &groups[child.index()];
        if square(from_fn(|axis| group.center[axis] - at[axis])) > group.nearest_square {
            add_pull(sum, at, group.center, group.mass);
        } else {
            add_pulls(sum, at, &child, groups, masses);
        }
    }
}
