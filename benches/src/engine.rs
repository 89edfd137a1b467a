//! Quadrille's broad phase as an engine drives it: boxes in, and contacts kept in an array by pair id.

use anyhow::{Result, ensure};
use quadrille::{Aabb, BroadPhase, Changes, Handle, Proxy};
use rayon::prelude::*;

use crate::Rect;
use crate::crowd::{Crowd, Events};
use crate::digest::Digest;
use crate::peers::parry::Parry;

/// How far a stored box reaches beyond its body's.
#[derive(Clone, Copy, Default)]
pub struct Margins {
    pub spawned: f32,
    /// Once the body has left its stored box.
    pub moved: f32,
}

#[derive(Default)]
pub struct Engine {
    /// Its values are slots.
    pub broad: BroadPhase<u32>,
    pub events: Events,
    margins: Margins,
    changes: Changes,
    /// By slot.
    handles: Vec<Option<Handle>>,
    /// By pair id.
    contacts: Vec<Option<[u32; 2]>>,
    moves: Vec<(Handle, Aabb, Aabb)>,
}

/// Replaces `out` with `make` of each of `items`, on every thread of the suite.
pub fn compute<I: Sync, T: Send>(items: &[I], out: &mut Vec<T>, make: impl Fn(&I) -> T + Send + Sync) {
    if is_parallel() {
        items.par_iter().with_min_len(256).map(make).collect_into_vec(out);
    } else {
        out.clear();
        out.extend(items.iter().map(make));
    }
}

fn is_parallel() -> bool {
    rayon::current_num_threads() > 1
}

impl Engine {
    pub fn new(margins: Margins) -> Self {
        Self { margins, ..Self::default() }
    }

    /// Applies the crowd's edits, on every thread of the suite. `aabb` computes the box of a slot.
    pub fn step(&mut self, crowd: &Crowd, aabb: impl Fn(u32) -> Aabb + Sync) -> Result<()> {
        let Self { broad, events, margins, changes, handles, contacts, moves } = self;
        handles.resize(crowd.bodies.len(), None);
        for handle in crowd.removed.iter().filter_map(|&slot| handles[slot as usize].take()) {
            broad.remove(handle)?;
        }
        for &slot in &crowd.spawned {
            let proxy =
                Proxy { fixed: crowd.is_fixed(slot), ..Proxy::moving(aabb(slot).expanded(margins.spawned)) };
            handles[slot as usize] = Some(broad.insert(proxy, slot)?);
        }
        if crowd.is_first_step() {
            broad.linearize();
        }
        compute(&crowd.moved, moves, |&slot| {
            let tight = aabb(slot);
            (handles[slot as usize].expect("a mover is present"), tight, tight.expanded(margins.moved))
        });
        if is_parallel() {
            broad.par_update_many_fat(moves)?;
            broad.par_step(changes)?;
        } else {
            broad.update_many_fat(moves)?;
            broad.step(changes)?;
        }

        events.clear();
        contacts.resize(broad.pair_id_bound(), None);
        events.ended.extend(changes.ended().iter().filter_map(|pair| contacts[pair.id as usize].take()));
        for pair in changes.began() {
            events.began.push(*contacts[pair.id as usize].insert([broad[pair.a], broad[pair.b]]));
        }
        Ok(())
    }

    /// Checks that all the events so far add up to the pairs that parry finds, in a crowd without churn.
    pub fn verify(&self, crowd: &Crowd) -> Result<()> {
        let mut stored = Vec::new();
        for (slot, handle) in (0..).zip(&self.handles) {
            let aabb = handle.and_then(|handle| self.broad.proxy(handle)).map(|proxy| proxy.aabb);
            ensure!(
                aabb.is_some_and(|aabb| aabb.contains(&crowd.aabb(slot))),
                "body {slot} is out of its box"
            );
            stored.extend(aabb.map(Rect::from));
        }
        let mut parry = Parry::default();
        parry.find_pairs(&stored);
        parry.pairs.retain(|&(a, b)| !(crowd.is_fixed(a) && crowd.is_fixed(b)));
        let contacts: Vec<_> = self.contacts.iter().flatten().copied().collect();
        let (ours, theirs) = (Digest::of_pairs(&contacts), Digest::of_pairs(&parry.pairs));
        ensure!(ours == theirs, "the events add up to {ours:?}, but parry2d finds {theirs:?}");
        Ok(())
    }
}
