//! A crowd walks across the plane, while its members come and go. Nothing may creep.
//!
//! `SOAK_STEPS` sets how long. With `--nocapture` it prints each tenth of the run. Only counts are asserted, not times.

use std::array::from_fn;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use quadrille_scenes::{Rng, oracle};

use super::brute::{check_queries, check_tree};
use super::common::*;
use super::face::{
    Aabb, BroadPhase, Changes, Filter, Float, Handle, Pairs, Proxy, Quadtree, Search, Snapshot, Source, Stats,
};

const CROWD: usize = 1000;
const STEPS_PER_CHECK: usize = 1000;
const SIDE: f32 = 100.0;

/// What is soaked. Its edits are those of a step, and `finish` ends the step.
trait Subject: Default {
    fn spawn(&mut self, aabb: Aabb, kind: usize) -> Handle;
    fn despawn(&mut self, handle: Handle);
    fn shift(&mut self, moves: &[(Handle, Aabb)]);
    fn finish(&mut self, step: usize);
    /// Compares with brute force, and gives the size and the cost of finding each box's partners.
    fn check(&mut self, handles: &[Handle], boxes: &[Aabb], maker: &mut Maker) -> (Stats, usize);
}

#[derive(Default)]
struct Tree(Quadtree<()>, Pairs<[Handle; 2]>);

impl Subject for Tree {
    fn spawn(&mut self, aabb: Aabb, _: usize) -> Handle {
        self.0.insert(aabb, ()).unwrap()
    }

    fn despawn(&mut self, handle: Handle) {
        self.0.remove(handle).unwrap();
    }

    fn shift(&mut self, moves: &[(Handle, Aabb)]) {
        self.0.update_many(moves).unwrap();
    }

    fn finish(&mut self, step: usize) {
        if step.is_multiple_of(20) {
            self.0.pairs(&mut self.1).unwrap();
        }
    }

    fn check(&mut self, handles: &[Handle], boxes: &[Aabb], maker: &mut Maker) -> (Stats, usize) {
        self.0.validate().unwrap();
        check_tree(&self.0, handles, boxes, maker);
        let mut stats = self.0.stats();
        stats.scratch_bytes += self.1.bytes();
        (stats, visits(&self.0, boxes))
    }
}

/// The broad phase, its contacts by id as the events tell them, and a ring of snapshots.
#[derive(Default)]
struct Broad(BroadPhase<(bool, Filter)>, Changes, Vec<Option<[Handle; 2]>>, [Snapshot<(bool, Filter)>; 3]);

impl Subject for Broad {
    fn spawn(&mut self, aabb: Aabb, kind: usize) -> Handle {
        let (fixed, filter) = (kind == 0, if kind == 1 { Filter::new(2, 1) } else { Filter::new(1, 3) });
        self.0.insert(Proxy { fixed, filter, ..Proxy::moving(aabb) }, (fixed, filter)).unwrap()
    }

    fn despawn(&mut self, handle: Handle) {
        self.0.remove(handle).unwrap();
    }

    fn shift(&mut self, moves: &[(Handle, Aabb)]) {
        self.0.update_many(moves).unwrap();
    }

    fn finish(&mut self, step: usize) {
        let Self(broad, changes, contacts, ring) = self;
        broad.step(changes).unwrap();
        broad.save(&mut ring[step % 3]);
        if step > 2 && step.is_multiple_of(7) {
            // Two steps back, and forward again.
            broad.restore(&ring[(step + 1) % 3]);
            broad.restore(&ring[step % 3]);
        }
        contacts.resize(broad.pair_id_bound(), None);
        for pair in changes.began() {
            assert_eq!(contacts[pair.id as usize].replace([pair.a, pair.b]), None);
        }
        for pair in changes.ended() {
            assert_eq!(contacts[pair.id as usize].take(), Some([pair.a, pair.b]));
        }
    }

    fn check(&mut self, handles: &[Handle], boxes: &[Aabb], maker: &mut Maker) -> (Stats, usize) {
        let Self(broad, changes, contacts, _) = self;
        broad.validate().unwrap();
        check_queries(broad, handles, boxes, maker);
        let pairs = oracle::pairs(rows(boxes)).into_iter().map(|pair| pair.map(|at| handles[at as usize]));
        let reported: BTreeSet<_> = contacts.iter().flatten().copied().collect();
        assert!(
            pairs
                .filter(|&[a, b]| !(broad[a].0 && broad[b].0) && may_pair(broad[a].1, broad[b].1))
                .eq(reported)
        );
        let mut stats = broad.stats();
        stats.scratch_bytes += changes.bytes();
        (stats, visits(broad, boxes))
    }
}

fn visits<S: Source>(tree: &Search<S>, windows: &[Aabb]) -> usize {
    let (mut visits, mut found) = (0, Vec::new());
    windows.iter().for_each(|&window| tree.traced(|_| visits += 1).query(window, &mut found));
    visits
}

/// A box within the crowd, which by the end has walked ten times its own width.
fn newcomer(rng: &mut Rng, progress: f32) -> Aabb {
    let corner = SIDE * (10.0 * progress - 2.0);
    let size = if rng.below(100) == 0 { 20.0 } else { 2.0 };
    let position = from_fn(|axis| if axis < 2 { corner + rng.range(0.0, SIDE) } else { rng.range(0.0, 4.0) });
    Aabb::from_position_size(position.map(Float::from), from_fn(|_| Float::from(rng.range(0.0, size))))
}

/// Each step replaces one member and moves 8. If `bursts`, every 50th moves them all.
fn soak<S: Subject>(bursts: bool) {
    let steps = std::env::var("SOAK_STEPS").map_or(20_000, |steps| steps.parse().unwrap());
    let (mut subject, mut maker, rng) = (S::default(), Maker::new(1), &mut Rng::new(1));
    let spawn = |subject: &mut S, rng: &mut Rng, step| {
        let aabb = newcomer(rng, step as f32 / steps as f32);
        (subject.spawn(aabb, rng.below(5)), aabb)
    };
    let mut crowd: Vec<(Handle, Aabb)> = (0..CROWD).map(|_| spawn(&mut subject, rng, 0)).collect();
    let (mut tenths, mut moves) = ([(0, 0, Duration::ZERO); 10], Vec::new());
    for step in 0..steps {
        let (start, (bytes, work, time)) = (Instant::now(), &mut tenths[10 * step / steps]);
        let leaver = &mut crowd[rng.below(CROWD)];
        subject.despawn(leaver.0);
        *leaver = spawn(&mut subject, rng, step);

        let movers = if bursts && step.is_multiple_of(50) { CROWD } else { 8 };
        moves.clear();
        for (handle, aabb) in &mut crowd[rng.below(CROWD - movers)..][..movers] {
            *aabb = aabb.translated(xy(rng.range(-1.0, 1.0).into(), rng.range(-1.0, 1.0).into()));
            moves.push((*handle, *aabb));
        }
        subject.shift(&moves);
        subject.finish(step);
        *time += start.elapsed();

        if (step + 1).is_multiple_of(STEPS_PER_CHECK) {
            let mut members = crowd.clone();
            members.sort_by_key(|&(handle, _)| handle);
            let (handles, boxes): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            maker.dictated = Some(newcomer(rng, step as f32 / steps as f32).expanded(10.0));
            let (stats, visits) = subject.check(&handles, &boxes, &mut maker);
            (*bytes, *work) = ((*bytes).max(stats.bytes + stats.scratch_bytes), *work + visits);
        }
    }

    println!("{}, bursts {bursts}: (bytes, visits, time)\n{tenths:?}", std::any::type_name::<S>());
    // A buffer may still grow when a rare step needs it, but a leak of a few bytes a step is more than this allows.
    let (bytes, work, _) = tenths[1];
    assert!(tenths[9].0 < bytes + steps.max(100_000) / 2, "memory creeps: {tenths:?}");
    assert!(tenths[2..].iter().all(|tenth| tenth.1 < work + work / 8), "work creeps: {tenths:?}");
}

#[test]
fn the_editable_tree_stays_right_small_and_quick() {
    [false, true].into_iter().for_each(soak::<Tree>);
}

#[test]
fn the_broad_phase_stays_right_small_and_quick() {
    [false, true].into_iter().for_each(soak::<Broad>);
}
