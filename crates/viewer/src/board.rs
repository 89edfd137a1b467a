//! A few objects on a square board, kept in a `strict` tree and in Quadrille's at once, and edited one at a time.

use std::{collections::BTreeSet, mem};

use anyhow::Result;
use quadrille::{Aabb, Handle, Nearest, Quadtree};
use quadrille_lab::layouts::{Inspect, Settings, StrictTree};
use quadrille_scenes::Rng;

/// It is a cell of Quadrille's grid, so both trees divide it along the same lines.
pub const BOARD: Aabb = Aabb::new([0.0; 2], [1024.0; 2]);

/// Where objects may lie.
pub const INSIDE: Aabb = Aabb::new([1.0; 2], [1023.0; 2]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Strict,
    Quadrille,
}

/// What became of a square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Split,
    Merged,
}

pub struct Board {
    /// The `strict` tree knows an object by the index of its handle here.
    ours: Quadtree<()>,
    strict: StrictTree,
    /// In the order of insertion.
    placed: Vec<Handle>,
    /// The next to be inserted is the last.
    waiting: Vec<Aabb>,
    /// The bits of the squares that were divided at the last look, and in which tree.
    divided: (Option<Placement>, BTreeSet<[u32; 4]>),
}

impl Board {
    /// An empty board, with `script` waiting to be inserted.
    pub fn new(mut script: Vec<Aabb>, settings: Settings) -> Self {
        script.reverse();
        let strict = StrictTree::new(BOARD, settings);
        Self {
            ours: Quadtree::new(),
            strict,
            placed: Vec::new(),
            waiting: script,
            divided: Default::default(),
        }
    }

    pub fn tree(&self, placement: Placement) -> &dyn Inspect {
        match placement {
            Placement::Strict => &self.strict,
            Placement::Quadrille => &*self.ours,
        }
    }

    /// The objects, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = (Handle, Aabb)> {
        self.placed.iter().filter_map(|&handle| Some((handle, self.ours.aabb(handle)?)))
    }

    /// The objects still to be inserted. The next is the last.
    pub fn waiting(&self) -> &[Aabb] {
        &self.waiting
    }

    /// The object nearest to a point, and its box, if it is within reach.
    pub fn pick(&self, point: [f32; 2], reach: f32) -> Option<(Handle, Aabb)> {
        let mut hits = Vec::new();
        self.ours.query(Nearest::new(point, usize::MAX).within(reach), &mut hits);
        // The smallest wins, or a point inside a box could not be picked.
        let boxes = hits.iter().filter_map(|hit| Some((hit.id, self.ours.aabb(hit.id)?)));
        boxes.min_by(|a, b| a.1.half_size()[0].total_cmp(&b.1.half_size()[0]))
    }

    /// Whether the `strict` tree keeps a box above its leaves, because it lies across a dividing line.
    pub fn straddles(&self, aabb: Aabb) -> bool {
        let mut in_leaf = false;
        self.strict.walk(&mut |cell| {
            in_leaf |= cell.is_leaf && cell.own > 0 && cell.bounds.contains(&aabb);
            cell.bounds.contains(&aabb)
        });
        !in_leaf
    }

    pub fn insert(&mut self, aabb: Aabb) -> Result<()> {
        let aabb = pushed_inside(aabb);
        let handle = self.ours.insert(aabb, ())?;
        self.placed.push(handle);
        Ok(self.strict.insert(handle.index(), aabb)?)
    }

    pub fn update(&mut self, handle: Handle, to: Aabb) -> Result<()> {
        if let Some(from) = self.ours.aabb(handle) {
            self.ours.update(handle, pushed_inside(to))?;
            self.strict.update(handle.index(), from, pushed_inside(to))?;
        }
        Ok(())
    }

    pub fn remove(&mut self, handle: Handle) -> Option<Aabb> {
        let aabb = self.ours.aabb(handle)?;
        self.ours.remove(handle);
        self.strict.remove(handle.index(), aabb);
        self.placed.retain(|&other| other != handle);
        Some(aabb)
    }

    /// Inserts the next object that waits. Gives whether there was one.
    pub fn forward(&mut self) -> Result<bool> {
        self.waiting.pop().map_or(Ok(false), |aabb| self.insert(aabb).map(|()| true))
    }

    /// Takes out the newest object, which then waits. Gives whether there was one.
    pub fn back(&mut self) -> bool {
        let newest = self.placed.last().copied().and_then(|handle| self.remove(handle));
        self.waiting.extend(newest);
        newest.is_some()
    }

    /// Builds the `strict` tree anew.
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        let mut strict = StrictTree::new(BOARD, settings);
        self.objects().try_for_each(|(handle, aabb)| strict.insert(handle.index(), aabb))?;
        self.strict = strict;
        Ok(())
    }

    /// The squares that were split or merged since the last call, if that was about the same tree.
    pub fn changes(&mut self, placement: Placement) -> Vec<(Aabb, Change)> {
        let nodes = self.tree(placement).cells().into_iter().filter(|cell| !cell.is_leaf);
        let now = nodes.filter_map(|cell| cell.square).map(bytemuck::cast).collect();
        let (last, before) = mem::replace(&mut self.divided, (Some(placement), now));
        let split = self.divided.1.difference(&before).map(|&bits| (bytemuck::cast(bits), Change::Split));
        let merged = before.difference(&self.divided.1).map(|&bits| (bytemuck::cast(bits), Change::Merged));
        split.chain(merged).filter(|_| last == Some(placement)).collect()
    }
}

/// Points and small boxes, most of them in a few crowds, so that the cells come in many sizes.
pub fn scatter(count: usize, seed: u64) -> Vec<Aabb> {
    const CROWDS: [([f32; 2], f32); 4] =
        [([290.0, 720.0], 230.0), ([760.0, 330.0], 260.0), ([820.0, 840.0], 130.0), ([512.0; 2], 690.0)];
    let mut rng = Rng::new(seed);
    let object = |id: usize| {
        let (middle, radius) = CROWDS[rng.below(CROWDS.len())];
        let distance = radius * rng.unit().powf(0.7);
        let half_size = [0, 1].map(|_| if id.is_multiple_of(4) { rng.range(4.0, 15.0) } else { 0.0 });
        Aabb::from_center_half_size(middle, half_size).translated(rng.vector(distance))
    };
    (0..).map(object).filter(|aabb| INSIDE.contains(aabb)).take(count).collect()
}

/// The box moved onto the board, and cut if it is too large for that.
fn pushed_inside(aabb: Aabb) -> Aabb {
    let shift = |axis: usize| {
        (INSIDE.min[axis] - aabb.min[axis]).max(0.0) + (INSIDE.max[axis] - aabb.max[axis]).min(0.0)
    };
    let clamp = |corner: [f32; 2]| {
        [0, 1].map(|axis| (corner[axis] + shift(axis)).clamp(INSIDE.min[axis], INSIDE.max[axis]))
    };
    Aabb::new(clamp(aabb.min), clamp(aabb.max))
}

#[cfg(test)]
mod tests {
    use quadrille_lab::layouts::Query;

    use super::*;

    const SETTINGS: Settings = Settings { capacity: 1, depth: 6 };

    #[test]
    fn after_any_edits_both_trees_find_what_brute_force_finds() {
        let (mut board, mut rng) = (Board::new(scatter(400, 1), SETTINGS), Rng::new(2));
        for _ in 0..1500 {
            let spot = Aabb::from_center_half_size(
                [0, 1].map(|_| rng.range(-200.0, 1200.0)),
                [rng.range(0.0, 90.0); 2],
            );
            match (rng.below(8), board.pick(spot.center(), 150.0)) {
                (0, Some((handle, _))) => assert!(board.remove(handle).is_some()),
                (1 | 2, Some((handle, aabb))) => {
                    board.update(handle, aabb.translated(rng.vector(400.0))).unwrap()
                }
                (3, _) => board.insert(spot).unwrap(),
                (4, _) => _ = board.back(),
                (5, _) => board.configure(Settings { capacity: rng.below(5), ..SETTINGS }).unwrap(),
                _ => _ = board.forward().unwrap(),
            }
            let overlapping = board.objects().filter(|(_, aabb)| aabb.overlaps(&spot));
            let expected = Vec::from_iter(BTreeSet::from_iter(overlapping.map(|(handle, _)| handle.index())));
            for placement in [Placement::Strict, Placement::Quadrille] {
                assert_eq!(board.tree(placement).trace(Query::Window(spot)).hits, expected);
            }
        }
        assert!(board.objects().count() > 100 && board.objects().all(|(_, aabb)| INSIDE.contains(&aabb)));
    }

    #[test]
    fn a_step_forward_splits_and_a_step_back_merges() {
        let script = vec![Aabb::from_point([9.0; 2]), Aabb::new([500.0; 2], [600.0; 2])];
        let mut board = Board::new(script.clone(), SETTINGS);
        assert!(board.forward().unwrap() && board.changes(Placement::Strict).is_empty());
        assert!(board.forward().unwrap() && !board.forward().unwrap());
        assert_eq!(board.changes(Placement::Strict), [(BOARD, Change::Split)]);
        assert!(!board.straddles(script[0]) && board.straddles(script[1]));
        assert!(board.back());
        assert_eq!(
            (board.changes(Placement::Strict), board.waiting()),
            (vec![(BOARD, Change::Merged)], &script[1..])
        );
    }

    #[test]
    fn a_point_inside_a_box_can_be_picked() {
        let (mut board, point) = (Board::new(Vec::new(), SETTINGS), Aabb::from_point([50.0; 2]));
        board.insert(point.expanded(20.0)).unwrap();
        board.insert(point).unwrap();
        assert_eq!(board.pick([52.0; 2], 5.0).unwrap().1, point);
        assert_eq!(board.pick([90.0; 2], 5.0), None);
    }
}
