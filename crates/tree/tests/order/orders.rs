//! Runs every kind of call in one face, and hashes what it gives.

use quadrille_scenes::{Rng, Scene};

use super::common::{any_filters, scene, tiles};
use super::face::*;

/// A hash of each kind of answer, in the order in which it comes.
#[derive(Debug, Default, PartialEq)]
pub struct Orders {
    linear: u64,
    saved: u64,
    rays: u64,
    nearest: u64,
    editable: u64,
    events: u64,
    layers: u64,
}

/// Enough boxes for the parallel paths to cut several tasks.
const COUNT: usize = 20_001;

fn add<T: Into<u64>>(hash: &mut u64, words: impl IntoIterator<Item = T>) {
    for word in words {
        *hash = (hash.rotate_left(5) ^ word.into()).wrapping_add(1).wrapping_mul(0x100_0000_01b3);
    }
}

/// Makes a call, or its parallel twin.
macro_rules! twin {
    ($parallel:expr, $on:ident.$serial:ident | $twin:ident($($argument:expr),*)) => {
        match $parallel {
            #[cfg(feature = "parallel")]
            true => $on.$twin($($argument),*),
            _ => $on.$serial($($argument),*),
        }
    };
}

impl Orders {
    pub fn find(parallel: bool) -> Self {
        let (mut orders, mut rng) = (Self::default(), Rng::new(5));
        let scenes = [Scene::Mixed, Scene::Clusters, Scene::Lines].map(|kind| scene(kind, COUNT));
        // Tiles touch and tie everywhere, and straddle both axes.
        let tiles = tiles(100, -30.0);
        for boxes in scenes.iter().chain([&tiles]) {
            let tree = orders.add_linear(parallel, boxes.clone(), &mut rng);
            add(&mut orders.saved, tree.to_bytes());
            orders.add_probes(&tree, boxes);
        }
        for boxes in [&scenes[0], &tiles] {
            orders.add_editable(parallel, boxes, &mut rng);
            orders.add_events(parallel, boxes, &mut rng);
        }
        orders.add_layers(parallel, &scenes[1], &mut rng);
        orders
    }

    fn add_linear(&mut self, parallel: bool, mut boxes: Vec<Aabb>, rng: &mut Rng) -> LinearQuadtree {
        let (mut tree, mut pairs, mut hits) = (LinearQuadtree::new(), Pairs::new(), Vec::new());
        let count = boxes.len();
        for _ in 0..4 {
            (0..10).for_each(|id| boxes.swap(id, rng.below(count)));
            twin!(parallel, tree.refresh | par_refresh(&boxes)).unwrap();
            twin!(parallel, tree.pairs | par_pairs(&mut pairs)).unwrap();
            tree.query(boxes[0].union(&boxes[1]), &mut hits);
            add(&mut self.linear, pairs.as_flattened().iter().chain(&hits).copied());
        }
        let note = |_, _: &mut Aabb, near: &[u32]| add(&mut self.linear, near.iter().copied());
        tree.neighbors(0.25, &mut Neighbors::new(), &mut boxes, note).unwrap();
        tree
    }

    fn add_layers(&mut self, parallel: bool, boxes: &[Aabb], rng: &mut Rng) {
        let (mut tree, mut pairs, mut hits) = (LinearQuadtree::new(), Pairs::new(), Vec::new());
        for _ in 0..3 {
            let filters = any_filters(rng, boxes.len());
            twin!(parallel, tree.refresh_filtered | par_refresh_filtered(boxes, &filters)).unwrap();
            twin!(parallel, tree.pairs_within | par_pairs_within(0.3, &mut pairs)).unwrap();
            tree.among(3).query(boxes[0].union(&boxes[1]), &mut hits);
            add(&mut self.layers, pairs.as_flattened().iter().chain(&hits).copied());
            add(&mut self.layers, tree.to_bytes());
        }
    }

    fn add_probes(&mut self, tree: &LinearQuadtree, boxes: &[Aabb]) {
        let words = |hit: &Hit| [u64::from(hit.id), hit.distance.to_bits().into()];
        let mut hits = Vec::new();
        for ends in boxes.windows(2).step_by(199) {
            let ray = Ray::segment(ends[0].min, ends[1].max);
            tree.query(ray, &mut hits);
            add(&mut self.rays, hits.iter().chain(&tree.closest(ray)).flat_map(words));
            tree.query(Nearest::new(ends[0].max, 20), &mut hits);
            add(&mut self.nearest, hits.iter().flat_map(words));
        }
    }

    fn add_editable(&mut self, parallel: bool, boxes: &[Aabb], rng: &mut Rng) {
        let (mut tree, mut pairs, mut hits) = (Quadtree::new(), Pairs::new(), Vec::new());
        let mut handles: Vec<Handle> = boxes.iter().map(|&aabb| tree.insert(aabb, ()).unwrap()).collect();
        for stride in STRIDES {
            twin!(parallel, tree.update_many | par_update_many(&moves(&handles, boxes, stride, rng)))
                .unwrap();
            for index in (0..boxes.len()).step_by(97) {
                tree.remove(handles[index]).unwrap();
                handles[index] = tree.insert(boxes[index], ()).unwrap();
                tree.update(handles[index], boxes[rng.below(boxes.len())]).unwrap();
            }
            twin!(parallel, tree.pairs | par_pairs(&mut pairs)).unwrap();
            tree.query(boxes[0].union(&boxes[999]), &mut hits);
            add(&mut self.editable, pairs.as_flattened().iter().chain(&hits).map(|id| id.to_bits()));
            if stride == 7 {
                twin!(parallel, tree.linearize | par_linearize());
            }
        }
    }

    fn add_events(&mut self, parallel: bool, boxes: &[Aabb], rng: &mut Rng) {
        let (mut broad, mut changes) = (BroadPhase::new(), Changes::new());
        let filters = any_filters(rng, boxes.len());
        let proxy = |index: usize| Proxy {
            fixed: index.is_multiple_of(5),
            filter: filters[index],
            ..Proxy::moving(boxes[index])
        };
        let mut handles: Vec<Handle> =
            (0..boxes.len()).map(|i| broad.insert(proxy(i), ()).unwrap()).collect();
        let mut snapshot = Snapshot::new();
        for stride in STRIDES {
            // A step that is rolled back leaves no trace.
            broad.save(&mut snapshot);
            broad.update_many(&moves(&handles, boxes, 300, rng)).and(broad.step(&mut changes)).unwrap();
            broad.restore(&snapshot);
            twin!(parallel, broad.update_many | par_update_many(&moves(&handles, boxes, stride, rng)))
                .unwrap();
            for index in (0..boxes.len()).step_by(97) {
                broad.remove(handles[index]).unwrap();
                handles[index] = broad.insert(proxy(index), ()).unwrap();
            }
            twin!(parallel, broad.step | par_step(&mut changes)).unwrap();
            for pair in changes.began().iter().chain(changes.ended()) {
                add(&mut self.events, [pair.id.into(), pair.a.to_bits(), pair.b.to_bits()]);
            }
        }
    }
}

/// One box in so many moves in each frame. A few movers and many take different paths.
const STRIDES: [usize; 4] = [500, 1, 7, 100];

fn moves(handles: &[Handle], boxes: &[Aabb], stride: usize, rng: &mut Rng) -> Vec<(Handle, Aabb)> {
    let nudge = |(&handle, aabb): (&Handle, &Aabb)| {
        let by = Float::from(rng.range(-0.5, 0.5));
        (handle, aabb.translated([by; AXES]))
    };
    handles.iter().zip(boxes).step_by(stride).map(nudge).collect()
}
