//! The editable tree, and a linear one of the same boxes, beside a plain map.

use std::collections::BTreeMap;

use quadrille_scenes::oracle;

use crate::Command;
use crate::brute::check_tree;
use crate::common::{LIMIT, Maker, Row, rows, sorted};
use crate::face::{AXES, Aabb, Float, Handle, LinearQuadtree, Neighbors, Pairs, Quadtree};

/// Enough for several levels, and few enough for brute force.
const MOST: usize = 700;

pub struct Twins {
    maker: Maker,
    model: BTreeMap<Handle, Aabb>,
    edited: Quadtree<()>,
    /// A former state, which `clone_from` must overwrite whole.
    snapshot: Quadtree<()>,
    linear: LinearQuadtree,
}

impl Twins {
    pub fn new(seed: u64) -> Self {
        let (edited, snapshot, linear) = Default::default();
        Self { maker: Maker::new(seed), model: BTreeMap::new(), edited, snapshot, linear }
    }

    fn boxes(&self) -> Vec<Aabb> {
        self.model.values().copied().collect()
    }

    /// New boxes for `count` objects, or for all: far off, or moved by a float's least step, or by their size.
    fn moves(&mut self, count: usize) -> Vec<(Handle, Aabb)> {
        let (objects, maker) = (Vec::from_iter(self.model.clone()), &mut self.maker);
        let (kind, far) = (maker.rng.below(4), [1, 30, 5000][maker.rng.below(3)]);
        let count = if count < 192 { count.min(objects.len()) } else { objects.len() };
        let one = |at: usize| {
            let (handle, old) =
                objects[if count < objects.len() { maker.rng.below(objects.len()) } else { at }];
            let near = match kind {
                0 => Aabb::new(old.min.map(Float::next_down), old.max.map(Float::next_down)),
                1 => old.translated(old.half_size().map(|half| half * maker.rng.range(-2.0, 2.0) as Float)),
                2 => Aabb::new(old.min.map(|v| v * 2.0), old.max.map(|v| v * 2.0)),
                _ => old.expanded(old.half_size()[0] * maker.rng.range(-1.0, 4.0) as Float),
            };
            (handle, if maker.rng.below(far) > 0 && near.is_valid() { near } else { maker.aabb() })
        };
        (0..count).map(one).collect()
    }

    fn insert(&mut self, aabb: Aabb) {
        assert_eq!(self.model.insert(self.edited.insert(aabb, ()).unwrap(), aabb), None);
    }

    pub fn obey(&mut self, command: &Command) {
        command.prepare(&mut self.maker);
        let (count, room) = (command.count, MOST.saturating_sub(self.model.len()));
        match command.code % 16 {
            0 | 1 => self.maker.boxes(count.min(room)).into_iter().for_each(|aabb| self.insert(aabb)),
            2 => {
                // Twins of one box, or a row of boxes that are one float apart.
                let step =
                    |aabb: &Aabb| Some(Aabb::new(aabb.min.map(Float::next_up), aabb.max.map(Float::next_up)));
                let next = |aabb: &Aabb| if command.seed < 128 { Some(*aabb) } else { step(aabb) };
                let run = std::iter::successors(Some(self.maker.aabb()), next).take(count.min(room));
                run.take_while(Aabb::is_valid).for_each(|aabb| self.insert(aabb));
            }
            3 | 4 => {
                for (handle, aabb) in self.moves(count) {
                    self.edited.update(handle, aabb).unwrap();
                    self.model.insert(handle, aabb);
                }
            }
            5 | 6 => {
                let moves = self.moves(count);
                self.edited.update_many(&moves).unwrap();
                self.model.extend(moves);
            }
            7 => {
                for (handle, _) in self.moves(count) {
                    assert_eq!(self.edited.remove(handle).is_some(), self.model.remove(&handle).is_some());
                }
            }
            8 => {
                let window = self.maker.window();
                self.edited.remove_in(window, |handle, ()| {
                    assert!(self.model.remove(&handle).unwrap().overlaps(&window))
                });
                assert!(!self.model.values().any(|aabb| aabb.overlaps(&window)));
            }
            9 => self.edited.linearize(),
            10 => self.edited.shrink_to_fit(),
            11 => {
                self.snapshot.clone_from(&self.edited);
                std::mem::swap(&mut self.snapshot, &mut self.edited);
            }
            12 if count < 64 => {
                self.edited.clear();
                self.model.clear();
            }
            12 => {
                let boxes = self.boxes();
                self.edited = Quadtree::try_from_iter(boxes.iter().map(|&aabb| (aabb, ()))).unwrap();
                self.model = self.edited.objects().handles().zip(boxes).collect();
            }
            13 => self.offer(command.aabb),
            _ => self.check(),
        }
        self.linear.refresh(&self.boxes()).and(self.linear.validate()).and(self.edited.validate()).unwrap();
    }

    /// Floats that may be no box: as a query, as an object, and last in a batch.
    fn offer(&mut self, aabb: Aabb) {
        let (mut boxes, mut found) = (self.boxes(), Vec::new());
        let is_ordered = (0..AXES).all(|axis| aabb.min[axis] <= aabb.max[axis]);
        self.linear.query(aabb, &mut found);
        assert_eq!(sorted(&found), oracle::window(rows(if is_ordered { &boxes } else { &[] }), aabb.into()));

        if is_ordered && Row::from(aabb).iter().all(|number| number.abs() <= LIMIT) {
            return self.insert(aabb);
        }
        assert!(self.edited.insert(aabb, ()).is_err());
        let mut moves = self.moves(usize::MAX);
        if let (Some(last), Some(last_box)) = (moves.last_mut(), boxes.last_mut()) {
            (last.1, *last_box) = (aabb, aabb);
            assert!(self.edited.update(last.0, aabb).is_err() && self.edited.update_many(&moves).is_err());
            assert!(self.linear.refresh(&boxes).is_err() && self.linear.rebuild(&boxes).is_err());
            self.check();
        }
    }

    pub fn check(&mut self) {
        let (handles, mut boxes) = (Vec::from_iter(self.model.keys().copied()), self.boxes());
        assert!(self.model.iter().all(|(&handle, &aabb)| self.edited.aabb(handle) == Some(aabb)));
        check_tree(&self.edited, &handles, &boxes, &mut self.maker);
        check_tree(&self.linear, &Vec::from_iter(0..boxes.len() as u32), &boxes, &mut self.maker);

        // Each box meets its twin, and each pair shows from both sides.
        let (mut across, mut pairs) = (Pairs::new(), Pairs::new());
        self.linear.pairs_with(&self.edited, &mut across).and(self.linear.pairs(&mut pairs)).unwrap();
        assert_eq!(across.len(), boxes.len() + 2 * pairs.len());

        let (margin, all) = (self.maker.aabb().half_size()[0], boxes.clone());
        let compare = |id: u32, _: &mut Aabb, near: &[u32]| {
            assert!(!id.is_multiple_of(32) || sorted(near) == oracle::neighbors(rows(&all), id, margin));
        };
        self.linear.neighbors(margin, &mut Neighbors::new(), &mut boxes, compare).unwrap();
    }
}
