//! A bullet hell, in which nearly all overlaps are between things that ignore each other.

use std::ffi::c_int;

use anyhow::{Context, Result};
use quadrille::{Aabb, BroadPhase, Changes, Filter, Handle, LinearQuadtree, Pairs, Proxy};

use super::Suite;
use crate::bullet_hell::BulletHell;
use crate::digest::Digest;
use crate::field::Field;
use crate::index::{Editable, Index};
use crate::ours::OURS;
use crate::peers::box2d::Box2d;
use crate::peers::layer_grid::LayerGrid;
use crate::plan::Plan;
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub const SUITE: Suite = Suite {
    name: "bullets",
    title: "A frame of a bullet hell, to all pairs, one thread (ns a thing)",
    threads: 1,
    rows,
};

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for (emitters, players_share) in [(20, 0.2), (20, 1.0), (504, 0.2), (504, 1.0)] {
        let name = format!("{emitters} emitters, {}% at enemies", 100.0 * players_share);
        let Some(name) = plan.wanted(name) else { continue };
        let hell = BulletHell::new(plan.limit(20_000), emitters, players_share);
        let field = vec![
            entering(OURS, Role::Ours, linear, |(_, pairs)| pairs),
            Contender::new("broad phase", Role::Reference, Broad::default(), Broad::step, Broad::digest),
            Contender::new(
                "with groups",
                Role::Aside,
                Broad { has_groups: true, ..Broad::default() },
                Broad::step,
                Broad::digest,
            ),
            entering("a tree a layer", Role::Peer, TreePerLayer::find, |trees| &trees.pairs),
            entering("grid", Role::Peer, LayerGrid::find, |grid| &grid.pairs),
            entering(Box2d::NAME, Role::Reference, Box2dLayers::with_all, |peer| &peer.pairs),
            entering("Box2D, targets alone", Role::Peer, Box2dLayers::with_targets, |peer| &peer.pairs),
        ];
        let advance = |hell: &mut BulletHell| {
            hell.advance();
            Ok(())
        };
        let cells = race(plan.schedule(64, hell.boxes.len()), hell, advance, field);
        table.row(&name, &cells.with_context(|| name.clone())?)?;
    }
    Ok(())
}

fn entering<S: Default + 'static>(
    name: &'static str,
    role: Role,
    work: fn(&mut S, &BulletHell) -> Result<()>,
    pairs: fn(&S) -> &[[u32; 2]],
) -> Contender<BulletHell> {
    Contender::new(name, role, S::default(), work, move |state| Digest::of_pairs(pairs(state)))
}

fn linear((tree, pairs): &mut (LinearQuadtree, Pairs), hell: &BulletHell) -> Result<()> {
    tree.refresh_filtered(&hell.boxes, &hell.filters)?;
    Ok(tree.pairs(pairs)?)
}

#[derive(Default)]
struct Broad {
    broad: BroadPhase<u32>,
    changes: Changes,
    /// Whether each bullet is in the group of an owner. That changes no pair, since bullets ignore each other anyway.
    has_groups: bool,
    /// For each slot.
    moves: Vec<(Handle, Aabb)>,
}

impl Broad {
    fn step(&mut self, hell: &BulletHell) -> Result<()> {
        let proxy = |slot: usize| {
            let group =
                if self.has_groups && slot >= hell.targets { 1 + (slot % hell.targets) as u32 } else { 0 };
            Proxy::moving(hell.boxes[slot]).with_filter(Filter { group, ..hell.filters[slot] })
        };
        for slot in self.moves.len()..hell.boxes.len() {
            self.moves.push((self.broad.insert(proxy(slot), slot as u32)?, hell.boxes[slot]));
        }
        for slot in hell.spawned.clone() {
            self.broad.remove(self.moves[slot].0)?;
            self.moves[slot].0 = self.broad.insert(proxy(slot), slot as u32)?;
        }
        self.moves.iter_mut().zip(&hell.boxes).for_each(|((_, aabb), &now)| *aabb = now);
        self.broad.update_many(&self.moves)?;
        Ok(self.broad.step(&mut self.changes)?)
    }

    fn digest(&self) -> Digest {
        Digest::of_pairs(&Vec::from_iter(
            self.broad.pairs().map(|pair| [self.broad[pair.a], self.broad[pair.b]]),
        ))
    }
}

/// What a game could do without filters. The layers are in the order of their bits.
#[derive(Default)]
struct TreePerLayer {
    pairs: Vec<[u32; 2]>,
    layers: [(LinearQuadtree, Vec<Aabb>, Vec<u32>); 4],
    found: Pairs<(u32, u32)>,
}

impl TreePerLayer {
    fn find(&mut self, hell: &BulletHell) -> Result<()> {
        for (_, boxes, slots) in &mut self.layers {
            boxes.clear();
            slots.clear();
        }
        for ((&aabb, filter), slot) in hell.boxes.iter().zip(&hell.filters).zip(0..) {
            let (_, boxes, slots) = &mut self.layers[filter.category.trailing_zeros() as usize];
            boxes.push(aabb);
            slots.push(slot);
        }
        self.layers.iter_mut().try_for_each(|(tree, boxes, _)| tree.rebuild(boxes))?;
        self.pairs.clear();
        for partners in [[0, 1], [0, 3], [1, 2]] {
            let [(first, _, first_slots), (second, _, second_slots)] =
                partners.map(|layer| &self.layers[layer]);
            first.pairs_with(second, &mut self.found)?;
            self.pairs
                .extend(self.found.iter().map(|&(a, b)| [first_slots[a as usize], second_slots[b as usize]]));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Box2dLayers {
    pairs: Vec<[u32; 2]>,
    tree: Box2d,
    proxies: Vec<c_int>,
    hits: Vec<u32>,
}

impl Box2dLayers {
    /// Everything is in the tree, as in a broad phase, and only the targets search.
    fn with_all(&mut self, hell: &BulletHell) -> Result<()> {
        self.update(hell, hell.boxes.len());
        self.search(hell, hell.targets, |own, other| own < other)
    }

    /// Only the targets are in the tree, and everything searches.
    fn with_targets(&mut self, hell: &BulletHell) -> Result<()> {
        self.update(hell, hell.targets);
        self.search(hell, hell.boxes.len(), |own, other| own > other)
    }

    /// Brings the first `count` slots up to date.
    fn update(&mut self, hell: &BulletHell, count: usize) {
        for (slot, (aabb, filter)) in hell.boxes.iter().zip(&hell.filters).enumerate().take(count) {
            match self.proxies.get_mut(slot) {
                None => self.proxies.push(self.tree.add_in(filter.category, slot as u32, aabb)),
                Some(proxy) if hell.spawned.contains(&slot) => {
                    self.tree.erase(*proxy, aabb);
                    *proxy = self.tree.add_in(filter.category, slot as u32, aabb);
                }
                Some(proxy) => self.tree.nudge(*proxy, aabb, aabb),
            }
        }
        self.tree.rebuild(false);
    }

    /// Lets the first `count` slots search.
    fn search(&mut self, hell: &BulletHell, count: usize, is_ours: impl Fn(u32, u32) -> bool) -> Result<()> {
        self.pairs.clear();
        for ((aabb, filter), slot) in hell.boxes.iter().zip(&hell.filters).zip(0..).take(count) {
            self.tree.query_among(filter.mask, aabb, &mut self.hits);
            self.pairs
                .extend(self.hits.iter().filter(|&&other| is_ours(slot, other)).map(|&other| [slot, other]));
        }
        Ok(())
    }
}
