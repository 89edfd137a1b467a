//! Inputs and checks that the test files and the fuzzers share.

#[cfg(test)]
use proptest::test_runner::{Config, RngSeed};
use quadrille::{Aabb, LinearQuadtree};
use quadrille_scenes::{Rng, Scene};

#[cfg(test)]
pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn rect(min_x: f32, min_y: f32, max_x: f32, max_y: f32) -> Aabb {
    Aabb::new([min_x, min_y], [max_x, max_y])
}

pub fn point(x: f32, y: f32) -> Aabb {
    Aabb::from_point([x, y])
}

pub fn rows(boxes: &[Aabb]) -> &[[f32; 4]] {
    bytemuck::cast_slice(boxes)
}

pub fn scene(scene: Scene, count: usize) -> Vec<Aabb> {
    scene.boxes(count, 1).into_iter().map(Aabb::from).collect()
}

pub fn sorted<T: Ord + Clone>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort();
    items
}

pub fn tiles(side: usize, corner: f32) -> Vec<Aabb> {
    let at = |i: usize| corner + i as f32;
    (0..side * side).map(|i| Aabb::from_position_size([at(i % side), at(i / side)], [1.0, 1.0])).collect()
}

pub const INVALID: [[f32; 4]; 4] = [
    [f32::INFINITY, f32::INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY],
    [5.0, 0.0, 4.0, 1.0],
    [f32::NAN, 0.0, 1.0, 1.0],
    [0.0, f32::NEG_INFINITY, 1.0, 0.0],
];

/// Exact changes of a scene that must change no answer: mirrors, a swap of the axes, and scales.
pub const SYMMETRIES: [fn(Aabb) -> Aabb; 6] = [
    |b| b,
    |b| rect(-b.max[0], b.min[1], -b.min[0], b.max[1]),
    |b| rect(-b.max[0], -b.max[1], -b.min[0], -b.min[1]),
    |b| rect(b.min[1], b.min[0], b.max[1], b.max[0]),
    |b| <[f32; 4]>::from(b).map(|v| v * 2f32.powi(60)).into(),
    |b| <[f32; 4]>::from(b).map(|v| v * 2f32.powi(-110)).into(),
];

/// Makes boxes of one of several awkward kinds.
pub struct Maker {
    pub rng: Rng,
    /// The box to give next, in place of one of its own.
    pub dictated: Option<Aabb>,
    kind: usize,
    scale: f32,
    offset: [f32; 2],
}

impl Maker {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let scale = [1.0, 1.0, 1.0, 1e-3, 1e30, 1e-42][rng.below(6)];
        let offset = [(); 2].map(|()| [0.0, -50.0, 1000.0, -3e6][rng.below(4)]);
        Self { kind: rng.below(8), rng, dictated: None, scale, offset }
    }

    pub fn any_float(&mut self) -> f32 {
        let special = [0.0, -0.0, f32::MAX, f32::MIN, f32::MIN_POSITIVE, 1e-45, -1e-45, 1.0];
        let float = f32::from_bits(self.rng.next_u64() as u32);
        if float.is_finite() && self.rng.below(4) > 0 { float } else { special[self.rng.below(8)] }
    }

    pub fn aabb(&mut self) -> Aabb {
        if let Some(aabb) = self.dictated.take() {
            return aabb;
        }
        let kind = if self.rng.below(50) == 0 { self.rng.below(8) } else { self.kind };
        let [u, v, w, h] = [(); 4].map(|()| self.rng.unit());
        let (position, size) = match kind {
            0 => ([u * 100.0, v * 100.0], [w * 5.0, h * 5.0]),
            1 => ([(u * 30.0).floor(), (v * 30.0).floor()], [(w * 2.0).floor(), (h * 2.0).floor()]),
            2 => ([(u * 3.0).floor(), (v * 2.0).floor()], [0.0, 0.0]),
            3 => ([u * 100.0, v * 100.0], [w.powi(12) * 150.0, h.powi(12) * 150.0]),
            4 => ([u.powi(9) * 100.0, v.powi(9) * 100.0], [u.powi(9) * w, v.powi(9) * h]),
            5 => ([u * 100.0, v * 100.0], if w < 0.5 { [h * 60.0, 0.0] } else { [0.0, h * 60.0] }),
            6 => return point(self.any_float(), self.any_float()),
            _ => {
                return point(self.any_float(), self.any_float())
                    .union(&point(self.any_float(), self.any_float()));
            }
        };
        let position = [0, 1].map(|axis| (position[axis] + self.offset[axis]) * self.scale);
        Aabb::from_position_size(position, size.map(|side| side * self.scale))
    }

    pub fn boxes(&mut self, count: usize) -> Vec<Aabb> {
        (0..count).map(|_| self.aabb()).collect()
    }

    /// A corner or the centre of a box of the kind that it makes.
    pub fn spot(&mut self) -> [f32; 2] {
        let aabb = self.aabb();
        [aabb.min, aabb.max, aabb.center()][self.rng.below(3)]
    }

    /// A length like those between its boxes.
    pub fn length(&mut self) -> f32 {
        self.window().half_size()[self.rng.below(2)]
    }

    /// A box around one or two of the kind that it makes.
    pub fn window(&mut self) -> Aabb {
        if self.rng.below(2) == 0 { self.aabb() } else { self.aabb().union(&self.aabb()) }
    }
}

#[cfg(feature = "parallel")]
pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn built(boxes: &[Aabb]) -> LinearQuadtree {
    let mut tree = LinearQuadtree::new();
    tree.rebuild(boxes).unwrap();
    tree
}
