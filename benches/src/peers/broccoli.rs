//! broccoli's k-d tree with sweep and prune, which is built anew in each frame.

use broccoli::{Tree, axgeom};
use broccoli_rayon::prelude::*;
use quadrille::Aabb;

use crate::digest::Digest;
use crate::race::Contender;
use crate::work::pairs;

pub const NAME: &str = "broccoli";

/// Up to this many boxes, a build is faster from the order that the last one left.
const KEEP_ORDER: usize = 1_000;

type Item = (axgeom::Rect<f32>, u32);

#[derive(Default)]
struct Broccoli {
    pairs: Vec<[u32; 2]>,
    items: Vec<Item>,
}

fn item(id: u32, Aabb { min: [min_x, min_y], max: [max_x, max_y] }: Aabb) -> Item {
    (broccoli::rect(min_x, max_x, min_y, max_y), id)
}

pub fn pairing(is_parallel: bool) -> Contender<Vec<Aabb>> {
    let frame = if is_parallel { Broccoli::par_find_pairs } else { Broccoli::find_pairs };
    pairs::peer(NAME, frame, |broccoli| Digest::of_pairs(&broccoli.pairs)).stateless()
}

/// The bytes of a tree of `boxes`: its nodes, and the items that it sorts in place.
pub fn bytes(boxes: &[Aabb]) -> usize {
    let mut broccoli = Broccoli::default();
    broccoli.load(boxes);
    size_of_val(&broccoli.items[..]) + size_of_val(Tree::new(&mut broccoli.items).get_nodes())
}

impl Broccoli {
    fn find_pairs(&mut self, boxes: &[Aabb]) {
        self.load(boxes);
        Tree::new(&mut self.items).find_colliding_pairs(|a, b| self.pairs.push([a.1, b.1]));
    }

    fn par_find_pairs(&mut self, boxes: &[Aabb]) {
        self.load(boxes);
        self.pairs = Tree::par_new(&mut self.items).par_find_colliding_pairs_acc_closure(
            std::mem::take(&mut self.pairs),
            |_| Vec::new(),
            |pairs, more| pairs.extend(more),
            |pairs, a, b| pairs.push([a.1, b.1]),
        );
    }

    fn load(&mut self, boxes: &[Aabb]) {
        self.pairs.clear();
        if self.items.len() == boxes.len() && boxes.len() <= KEEP_ORDER {
            self.items.iter_mut().for_each(|old| *old = item(old.1, boxes[old.1 as usize]));
        } else {
            self.items.clear();
            self.items.extend((0..).zip(boxes).map(|(id, &rect)| item(id, rect)));
        }
    }
}
