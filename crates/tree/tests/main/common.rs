//! Inputs and checks that the test files and the fuzzers share.

use std::array::from_fn;

#[cfg(test)]
use proptest::test_runner::{Config, RngSeed};
use quadrille_scenes::{Rng, Scene};

use super::face::{AXES, Aabb, Filter, Float, LinearQuadtree};

#[cfg(test)]
pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub type Point = [Float; AXES];
pub type Row = [Float; 2 * AXES];

/// The greatest coordinate that a tree takes.
pub const LIMIT: Float = if size_of::<Float>() == 4 { Float::MAX } else { 1e150_f64 as Float };

/// The least magnitude that rays and polygons are tested at, other than 0.
pub const MEASURABLE: Float = if size_of::<Float>() == 4 { Float::from_bits(1) } else { 1e-100_f64 as Float };

/// A point in the plane, which in 3D is at z = 0.
pub fn xy(x: Float, y: Float) -> Point {
    from_fn(|axis| [x, y, 0.0][axis])
}

pub fn rect(min_x: Float, min_y: Float, max_x: Float, max_y: Float) -> Aabb {
    Aabb::new(xy(min_x, min_y), xy(max_x, max_y))
}

pub fn point(x: Float, y: Float) -> Aabb {
    Aabb::from_point(xy(x, y))
}

pub fn rows(boxes: &[Aabb]) -> &[Row] {
    bytemuck::cast_slice(boxes)
}

/// Boxes of a scene. In 3D each is as deep as it is wide, at a depth of its own.
pub fn lifted(rows: &[[f32; 4]]) -> Vec<Aabb> {
    let mut rng = Rng::new(1);
    let lift = |&[min_x, min_y, max_x, max_y]: &[f32; 4]| {
        let z = rng.range(0.0, 3.0).powi(3);
        let corners = [[min_x, min_y, z], [max_x, max_y, z + (max_x - min_x)]];
        Aabb::from(corners.map(|corner| from_fn(|axis| Float::from(corner[axis]))))
    };
    rows.iter().map(lift).collect()
}

pub fn scene(scene: Scene, count: usize) -> Vec<Aabb> {
    lifted(&scene.boxes(count, 1))
}

pub fn sorted<T: Ord + Clone>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort();
    items
}

pub fn tiles(side: usize, corner: Float) -> Vec<Aabb> {
    let at = |i: usize| corner + i as Float;
    (0..side * side).map(|i| Aabb::from_position_size(xy(at(i % side), at(i / side)), xy(1.0, 1.0))).collect()
}

/// Boxes that no tree takes, each with its fault on the last axis.
pub const INVALID: [Aabb; 4] = [
    Aabb::new([Float::INFINITY; AXES], [Float::NEG_INFINITY; AXES]),
    unit_but(5.0, 4.0),
    unit_but(Float::NAN, 1.0),
    unit_but(Float::NEG_INFINITY, 0.0),
];

const fn unit_but(min: Float, max: Float) -> Aabb {
    let mut aabb = Aabb::new([0.0; AXES], [1.0; AXES]);
    (aabb.min[AXES - 1], aabb.max[AXES - 1]) = (min, max);
    aabb
}

/// Exact changes of a scene that must change no answer: mirrors, a turn of the axes, and scales.
pub const SYMMETRIES: [fn(Aabb) -> Aabb; 6] = [
    |b| b,
    |mut b| {
        (b.min[0], b.max[0]) = (-b.max[0], -b.min[0]);
        b
    },
    |b| Aabb::new(b.max.map(|v| -v), b.min.map(|v| -v)),
    |b| [b.min, b.max].map(|corner| from_fn(|axis| corner[(axis + 1) % AXES])).into(),
    |b| Row::from(b).map(|v| v * Float::powi(2.0, 60)).into(),
    |b| Row::from(b).map(|v| v * Float::powi(2.0, -110)).into(),
];

/// Makes boxes of one of several awkward kinds.
pub struct Maker {
    pub rng: Rng,
    /// The box to give next, in place of one of its own.
    pub dictated: Option<Aabb>,
    kind: usize,
    least: Float,
    scale: Float,
    offset: Point,
}

impl Maker {
    pub fn new(seed: u64) -> Self {
        Self::down_to(Float::from_bits(1), seed)
    }

    /// One whose numbers are within 1e250 of each other, as rays and polygons need.
    pub fn measurable(seed: u64) -> Self {
        Self::down_to(MEASURABLE, seed)
    }

    fn down_to(least: Float, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let scale = [1.0, 1.0, 1.0, 1e-3, LIMIT / 3e8, least * 714.0][rng.below(6)];
        // At the last, only a few bits are left for the boxes.
        let offset = from_fn(|_| [0.0, -50.0, 1000.0, -0.36 / Float::EPSILON][rng.below(4)]);
        let offset = offset.map(|v: Float| v.max(-LIMIT / scale / 2.0));
        Self { kind: rng.below(8), rng, dictated: None, least, scale, offset }
    }

    #[allow(clippy::useless_conversion, reason = "it converts in `f64`")]
    pub fn unit(&mut self) -> Float {
        self.rng.unit().into()
    }

    pub fn any_float(&mut self) -> Float {
        let least = self.least;
        let special = [0.0, -0.0, LIMIT, -LIMIT, Float::MIN_POSITIVE.max(least), least, -least, 1.0];
        let float = Float::from_bits(self.rng.next_u64() as _);
        if (least..=LIMIT).contains(&float.abs()) && self.rng.below(4) > 0 {
            float
        } else {
            special[self.rng.below(8)]
        }
    }

    pub fn any_point(&mut self) -> Point {
        from_fn(|_| self.any_float())
    }

    pub fn aabb(&mut self) -> Aabb {
        if let Some(aabb) = self.dictated.take() {
            return aabb;
        }
        let kind = if self.rng.below(50) == 0 { self.rng.below(8) } else { self.kind };
        let [u, w]: [Point; 2] = from_fn(|_| from_fn(|_| self.unit()));
        let span = if AXES == 2 { 100.0 } else { 30.0 };
        let long_axis = (w[0] * AXES as Float) as usize;
        let (position, size): (Point, Point) = match kind {
            0 => (u.map(|u| u * span), w.map(|w| w * 5.0)),
            1 => (u.map(|u| (u * span * 0.3).floor()), w.map(|w| (w * 2.0).floor())),
            2 => (from_fn(|axis| (u[axis] * [3.0, 2.0, 2.0][axis]).floor()), [0.0; AXES]),
            3 => (u.map(|u| u * span), w.map(|w| w.powi(12) * span * 1.5)),
            4 => (u.map(|u| u.powi(9) * span), from_fn(|axis| u[axis].powi(9) * w[axis])),
            5 => (u.map(|u| u * span), from_fn(|axis| if axis == long_axis { w[1] * 60.0 } else { 0.0 })),
            6 => return self.any_point().into(),
            _ => return Aabb::from(self.any_point()).union(&self.any_point().into()),
        };
        let position: Point = from_fn(|axis| (position[axis] + self.offset[axis]) * self.scale);
        let aabb = Aabb::from_position_size(position, size.map(|side| side * self.scale));
        Row::from(aabb).map(|v| if v.abs() < self.least { v * 0.0 } else { v }).into()
    }

    pub fn boxes(&mut self, count: usize) -> Vec<Aabb> {
        (0..count).map(|_| self.aabb()).collect()
    }

    /// A corner or the centre of a box of the kind that it makes.
    pub fn spot(&mut self) -> Point {
        let aabb = self.aabb();
        [aabb.min, aabb.max, aabb.center()][self.rng.below(3)]
    }

    /// A length like those between its boxes.
    pub fn length(&mut self) -> Float {
        self.window().half_size()[self.rng.below(AXES)]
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

/// Runs `work` with even small jobs shared out, and checks that each of `jobs` really handed out tasks.
#[cfg(feature = "parallel")]
#[track_caller]
pub fn sharing<R>(jobs: &[&str], work: impl FnOnce() -> R) -> R {
    let (result, shared) = quadrille::share_all_work(work);
    for job in jobs {
        let is_job = |path: &&str| path.replace('\\', "/") == format!("{job}.rs");
        assert!(shared.iter().any(is_job), "{job} shared no work, but {shared:?} did");
    }
    result
}

pub fn built(boxes: &[Aabb]) -> LinearQuadtree {
    let mut tree = LinearQuadtree::new();
    tree.rebuild(boxes).unwrap();
    tree
}

/// The rule of filters, written out again.
pub fn may_pair(a: Filter, b: Filter) -> bool {
    a.category & b.mask != 0 && b.category & a.mask != 0 && (a.group == 0 || a.group != b.group)
}

/// Filters of one kind, of a few or of many, some of which are far commoner than others.
pub fn any_filters(rng: &mut Rng, count: usize) -> Vec<Filter> {
    let any = |rng: &mut Rng| Filter {
        category: [1, 2, 1 << 63, 3, 0, 1 << rng.below(64)][rng.below(6)],
        mask: [u64::MAX, !1, !2, 1, 1 << 63 | 2, 0, rng.next_u64()][rng.below(7)],
        group: [0, 0, 0, 1, 2, u32::MAX][rng.below(6)],
    };
    let kinds = Vec::from_iter((0..[1, 2, 3, 5, 30, 1000][rng.below(6)]).map(|_| any(rng)));
    (0..count).map(|_| kinds[rng.below(kinds.len()).min(rng.below(kinds.len()))]).collect()
}

/// Bullets that overlap and may not pair, with a few targets among them, as a box and a filter for each number.
pub const CROWDS: [fn(usize) -> (Aabb, Filter); 7] = [
    |i| (bullet(i, 0), if i % 2000 == 7 { Filter::new(2, 1) } else { Filter::new(1, !1) }),
    |i| (bullet(i, 0), Filter { group: u32::from(i % 2000 != 7), ..Filter::default() }),
    // Too many muzzles for each to be a layer.
    |i| {
        (
            bullet(i, i % 100),
            Filter { group: if i < 10 { 0 } else { 1 + i as u32 % 100 }, ..Filter::default() },
        )
    },
    // Each kind has a bit for the other, which does not return it.
    |i| {
        (
            bullet(i, 0),
            if i < 10 { Filter::new(8, !0) } else { [Filter::new(1, !1), Filter::new(2, 8)][i % 2] },
        )
    },
    // Many groups, which must not hide that there are just two kinds.
    |i| {
        let kind =
            if i < 10 { Filter::new(8, !0) } else { [Filter::new(1, 26), Filter::new(2, 4)][i / 3 % 2] };
        (bullet(i, 0), Filter { group: 1 + i as u32 % 50, ..kind })
    },
    // Two kinds that would pair, but for their one group.
    |i| {
        (
            bullet(i, 0),
            Filter { group: u32::from(i % 2000 > 1), ..[Filter::new(1, 2), Filter::new(2, 1)][i % 2] },
        )
    },
    // Every bullet has a mask of its own.
    |i| (bullet(i, 0), if i < 10 { Filter::new(2, 1) } else { Filter::new(1, (i as u64) << 2 | 2) }),
];

fn bullet(number: usize, muzzle: usize) -> Aabb {
    let [x, y] = [number % 13, number % 17].map(|step| step as Float / 32.0);
    Aabb::from_position_size(xy(x + 8.0 * muzzle as Float, y), xy(1.0, 1.0))
}
