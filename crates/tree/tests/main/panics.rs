//! Wherever a caller's code panics in a serial call, structures and buffers stay fit for use.

use std::sync::Arc;

use super::face::{
    Aabb, Batch, BroadPhase, Bump, Changes, Handle, Nearest, Neighbors, Pairs, Proxy, Quadtree, Region,
};

use super::brute::check_tree;
use super::common::*;
use crate::fuse::Fuse;

/// A value, and a region, that may panic in all that it does.
struct Bomb {
    fuse: Fuse,
    alive: Arc<()>,
}

impl Clone for Bomb {
    fn clone(&self) -> Self {
        self.fuse.burn();
        Self { fuse: self.fuse.clone(), alive: self.alive.clone() }
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        self.fuse.burn();
    }
}

impl Region for Bomb {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.bounds().overlaps(aabb)
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        self.bounds().contains(aabb)
    }

    fn bounds(&self) -> Aabb {
        self.fuse.burn();
        rect(2.5, 2.5, 7.5, 7.5)
    }
}

fn bomb() -> Bomb {
    Bomb { fuse: Fuse::default(), alive: Arc::default() }
}

fn field(bomb: &Bomb) -> Quadtree<Bomb> {
    Quadtree::try_from_iter(tiles(10, 0.0).into_iter().map(|tile| (tile, bomb.clone()))).unwrap()
}

fn assert_right<T>(tree: &Quadtree<T>) {
    tree.validate().unwrap();
    let (handles, boxes): (Vec<_>, Vec<_>) = tree.iter().map(|(at, _)| (at, tree.aabb(at).unwrap())).unzip();
    check_tree(tree, &handles, &boxes, &mut Maker::new(1));
}

#[test]
fn the_editable_tree_stays_right_and_leaks_nothing() {
    let calls: [fn(&mut Quadtree<Bomb>, &Bomb); 9] = [
        |tree, bomb| *tree = field(bomb),
        |tree, _| *tree = tree.clone(),
        |tree, bomb| tree.clone_from(&field(bomb)),
        |tree, _| tree.clone_from(&Quadtree::new()),
        |tree, _| drop(std::mem::take(tree).into_iter()),
        |tree, bomb| tree.remove_in(bomb.clone(), |_, _| ()),
        |tree, bomb| _ = tree.insert(INVALID[0].into(), bomb.clone()),
        |tree, bomb| _ = tree.fill(Handle::DANGLING, point(0.0, 0.0), bomb.clone()),
        |tree, _| tree.neighbors(0.0, &mut Neighbors::new(), |_, bomb, _| bomb.fuse.burn()).unwrap(),
    ];
    let bomb = bomb();
    for call in calls {
        let check = |mut tree: Quadtree<Bomb>| {
            assert_eq!(Arc::strong_count(&bomb.alive), 1 + tree.len());
            assert_right(&tree);
            // Nothing that was about to be removed is removed by the next call.
            tree.remove_in(xy(-9.0, -9.0), |_, _| unreachable!());
            tree.insert(point(5.0, 5.0), bomb.clone()).unwrap();
            assert_right(&tree);
        };
        bomb.fuse.try_everywhere(|| field(&bomb), |tree| call(tree, &bomb), check);
    }
}

#[test]
fn a_search_leaves_its_buffers_fit_for_the_next() {
    let (bomb, tree) = (bomb(), built(&tiles(10, 0.0)));
    let (fuse, everything) = (&bomb.fuse, Nearest::new(xy(5.0, 5.0), usize::MAX));
    let windows = [bomb.bounds(); 3];
    type Buffers = (Vec<u32>, Batch<u32>, Neighbors);
    let calls: [&dyn Fn(&mut Buffers); 11] = [
        &|(ids, ..)| tree.query(bomb.clone(), ids),
        &|(ids, ..)| tree.filtered(|_| fuse.holds()).query(windows[0], ids),
        &|(ids, ..)| tree.traced(|_| fuse.burn()).query(windows[0], ids),
        &|(_, batch, _)| tree.batch(&[(); 3].map(|()| bomb.clone()), batch).unwrap(),
        &|(.., lists)| tree.neighbors(0.0, lists, &mut [(); 100], |_, _, _| fuse.burn()).unwrap(),
        &|_| _ = tree.query_in(&bomb, &Bump::new()),
        &|_| _ = tree.visit(everything, |_| fuse.go_on()),
        &|_| tree.query(everything.refine(|_, at| fuse.holds().then_some(at)), &mut Vec::new()),
        &|_| tree.walk(|_, _| fuse.holds()),
        &|_| _ = tree.visit_pairs(|_, _| fuse.go_on()),
        &|_| _ = tree.visit_pairs_with(&tree, |_, _| fuse.go_on()),
    ];
    for call in calls {
        fuse.try_everywhere(Buffers::default, call, |(mut ids, mut batch, mut lists)| {
            assert!(batch.iter().all(|found| found.len() == 36), "a batch is whole or empty");
            tree.query(windows[0], &mut ids);
            tree.batch(&windows, &mut batch).unwrap();
            assert!(ids.len() == 36 && batch.iter().eq([&ids[..]; 3]));
            let (mut pairs, mut degrees) = (Pairs::new(), [0; 100]);
            tree.neighbors(0.0, &mut lists, &mut degrees, |_, degree, near| *degree = near.len()).unwrap();
            tree.pairs(&mut pairs).unwrap();
            assert_eq!((degrees.iter().sum::<usize>(), pairs.len()), (2 * 342, 342));
        });
    }
    assert_eq!(Arc::strong_count(&bomb.alive), 1);
}

/// An engine's own record of a move, which may panic as it is converted.
#[derive(Clone, Copy)]
struct Move<'a>(Handle, &'a Fuse);

impl From<Move<'_>> for (Handle, Aabb) {
    fn from(Move(handle, fuse): Move<'_>) -> Self {
        fuse.burn();
        (handle, point(-9.0, -9.0))
    }
}

impl From<Move<'_>> for (Handle, Aabb, Aabb) {
    fn from(one: Move<'_>) -> Self {
        let (handle, aabb) = one.into();
        (handle, aabb, aabb)
    }
}

#[test]
fn a_batch_of_moves_whose_conversion_panics_moves_nothing() {
    let (fuse, mut start) = (Fuse::default(), BroadPhase::new());
    let insert = |tile| Move(start.insert(Proxy::moving(tile), ()).unwrap(), &fuse);
    let moves: Vec<Move<'_>> = tiles(10, 0.0).into_iter().map(insert).collect();
    start.step(&mut Changes::new()).unwrap();
    for is_fat in [false, true] {
        let call = |(broad, is_done): &mut (BroadPhase<()>, bool)| {
            *is_done = if is_fat { broad.update_many_fat(&moves) } else { broad.update_many(&moves) }.is_ok();
        };
        fuse.try_everywhere(
            || (start.clone(), false),
            call,
            |(mut broad, is_done)| {
                broad.validate().and(broad.step(&mut Changes::new())).unwrap();
                assert_eq!(broad.pair_count(), if is_done { 4950 } else { 342 });
            },
        );
    }
}

#[test]
fn the_broad_phase_stays_valid_and_leaks_nothing() {
    let crowd = |bomb: &Bomb| {
        let mut broad = BroadPhase::new();
        for tile in tiles(3, 0.0) {
            let [_, gone] = [(); 2].map(|()| broad.insert(Proxy::moving(tile), bomb.clone()).unwrap());
            broad.remove(gone).and(broad.step(&mut Changes::new())).unwrap();
        }
        broad
    };
    let bomb = bomb();
    type Bombs = BroadPhase<Bomb>;
    let calls: [&dyn Fn(&mut Bombs); 4] = [
        &|broad| *broad = broad.clone(),
        &|broad| broad.clone_from(&crowd(&bomb)),
        &|broad| broad.clone_from(&BroadPhase::new()),
        &|broad| _ = broad.insert(Proxy::moving(INVALID[0].into()), bomb.clone()),
    ];
    for call in calls {
        bomb.fuse.try_everywhere(
            || crowd(&bomb),
            call,
            |mut broad| {
                (0..2).for_each(|_| broad.validate().and(broad.step(&mut Changes::new())).unwrap());
                assert!(matches!((broad.len(), broad.pair_count()), (0, 0) | (9, 20)));
                assert_eq!(Arc::strong_count(&bomb.alive), 1 + broad.len());
            },
        );
    }
}
