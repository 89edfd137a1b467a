//! Quadrille's broad phase as an engine drives it: boxes in, and contacts kept in an array by pair id.

use anyhow::{Result, ensure};
use quadrille::{Aabb, Changes, Error, Handle};
use quadrille_lab::face::Face;
use quadrille_lab::forward;
use rayon::prelude::*;

use crate::crowd::{Crowd, Events};
use crate::digest::Digest;
use crate::peers::parry::d2::Parry;

/// How far a stored box reaches beyond its body's.
#[derive(Clone, Copy, Default)]
pub struct Margins {
    pub spawned: f32,
    /// Once the body has left its stored box.
    pub moved: f32,
    /// Whether the engine keeps the stored boxes too, and tells the broad phase only of the bodies that leave them.
    pub are_tested_by_engine: bool,
}

/// A face with its broad phase.
pub trait Stepped: Face {
    type Broad: Broad<Self>;
}

/// What an engine calls of a broad phase whose values are slots.
pub trait Broad<B>: std::ops::Index<Handle, Output = u32> + Default {
    fn add(&mut self, aabb: B, fixed: bool, slot: u32) -> Result<Handle, Error>;
    fn remove(&mut self, handle: Handle) -> Result<(), Error>;
    fn linearize(&mut self);
    fn update_many_fat(&mut self, moves: &[(Handle, B, B)]) -> Result<(), Error>;
    fn par_update_many_fat(&mut self, moves: &[(Handle, B, B)]) -> Result<(), Error>;
    fn step(&mut self, changes: &mut Changes) -> Result<(), Error>;
    fn par_step(&mut self, changes: &mut Changes) -> Result<(), Error>;
    fn pair_id_bound(&self) -> usize;
}

macro_rules! stepped {
    ($($face:ident)::+) => {
        const _: () = {
            use $($face)::+::{Aabb, BroadPhase, Proxy};

            impl Stepped for Aabb {
                type Broad = BroadPhase<u32>;
            }

            impl Broad<Aabb> for BroadPhase<u32> {
                #[inline]
                fn add(&mut self, aabb: Aabb, fixed: bool, slot: u32) -> Result<Handle, Error> {
                    self.insert(Proxy { fixed, ..Proxy::moving(aabb) }, slot)
                }

                forward! {
                    fn remove(self: &mut Self, handle: Handle) -> Result<(), Error>;
                    fn linearize(self: &mut Self);
                    fn update_many_fat(self: &mut Self, moves: &[(Handle, Aabb, Aabb)]) -> Result<(), Error>;
                    fn par_update_many_fat(self: &mut Self, moves: &[(Handle, Aabb, Aabb)]) -> Result<(), Error>;
                    fn step(self: &mut Self, changes: &mut Changes) -> Result<(), Error>;
                    fn par_step(self: &mut Self, changes: &mut Changes) -> Result<(), Error>;
                    fn pair_id_bound(self: &Self) -> usize;
                }
            }
        };
    };
}

stepped!(quadrille);
stepped!(quadrille::d3);
stepped!(quadrille::d2_f64);
stepped!(quadrille::d3_f64);

#[derive(Default)]
pub struct Engine<B: Stepped = Aabb> {
    /// Its values are slots.
    pub broad: B::Broad,
    pub events: Events,
    margins: Margins,
    changes: Changes,
    /// By slot.
    handles: Vec<Option<Handle>>,
    /// By slot, if the engine tests them.
    stored: Vec<B>,
    /// By pair id.
    contacts: Vec<Option<[u32; 2]>>,
    moves: Vec<(Handle, B, B)>,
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

impl<B: Stepped> Engine<B> {
    pub fn new(margins: Margins) -> Self {
        Self { margins, ..Self::default() }
    }

    /// Applies the crowd's edits, on every thread of the suite. `aabb` computes the box of a slot.
    pub fn step<C: Face>(&mut self, crowd: &Crowd<C>, aabb: impl Fn(u32) -> B + Sync) -> Result<()> {
        let Self { broad, events, margins, changes, handles, stored, contacts, moves } = self;
        handles.resize(crowd.bodies.len(), None);
        stored.resize(if margins.are_tested_by_engine { handles.len() } else { 0 }, B::default());
        for handle in crowd.removed.iter().filter_map(|&slot| handles[slot as usize].take()) {
            broad.remove(handle)?;
        }
        for &slot in &crowd.spawned {
            let fat = aabb(slot).expanded(B::round(margins.spawned.into()));
            handles[slot as usize] = Some(broad.add(fat, crowd.is_fixed(slot), slot)?);
            stored.get_mut(slot as usize).into_iter().for_each(|stored| *stored = fat);
        }
        if crowd.is_first_step() {
            broad.linearize();
        }
        let movement = |slot: u32, tight: B| {
            let handle = handles[slot as usize].expect("a mover is present");
            (handle, tight, tight.expanded(B::round(margins.moved.into())))
        };
        if margins.are_tested_by_engine {
            moves.clear();
            for &slot in &crowd.moved {
                let (tight, fat) = (aabb(slot), &mut stored[slot as usize]);
                if !fat.contains(&tight) {
                    moves.push(movement(slot, tight));
                    *fat = moves[moves.len() - 1].2;
                }
            }
        } else {
            compute(&crowd.moved, moves, |&slot| movement(slot, aabb(slot)));
        }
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
}

impl Engine {
    /// Checks that all the events so far add up to the pairs that parry finds, in a crowd without churn.
    pub fn verify(&self, crowd: &Crowd) -> Result<()> {
        let mut stored = Vec::new();
        for (slot, handle) in (0..).zip(&self.handles) {
            let aabb = handle.and_then(|handle| self.broad.proxy(handle)).map(|proxy| proxy.aabb);
            ensure!(
                aabb.is_some_and(|aabb| aabb.contains(&crowd.aabb(slot))),
                "body {slot} is out of its box"
            );
            stored.extend(aabb);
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
