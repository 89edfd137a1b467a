//! A broad phase on Box2D's tree, driven as Box2D drives it: fat boxes, and a query for each that was left.
//!
//! Box2D's own is not public. It looks every hit up in a hash set, and tests every awake pair to find those that
//! ended. A list of partners for each body does both jobs here, and touches only the bodies that moved.

use std::ffi::c_int;

use anyhow::Result;
use quadrille::Aabb;
use quadrille_scenes::Scene;

use super::box2d::Box2d;
use crate::Solid;
use crate::crowd::{Crowd, Events};
use crate::engine::Margins;
use crate::index::{Answers, Editable, Index};
use crate::ours::OURS;
use crate::race::{Contender, Schedule};
use crate::table::{Cell, Role};
use crate::work::steps;

/// Box2D's `B2_MAX_AABB_MARGIN`, which it gives to any body as large as the scenes' balls.
const MARGINS: Margins = Margins { spawned: 0.05, moved: 0.05, are_tested_by_engine: true };

/// How many steps apart Box2D's tree is rebuilt, in each way to drive it.
const REBUILD_PERIODS: [usize; 2] = [1, 8];

pub fn race_steps<const CHURN: bool>(
    scene: Scene,
    boxes: &[Solid],
    stride: usize,
    schedule: Schedule,
) -> Result<Vec<Cell>> {
    let mut crowd = Crowd::new(scene, boxes, stride);
    crowd.churn = CHURN;
    race_crowd(crowd, schedule)
}

pub fn race_crowd(crowd: Crowd, schedule: Schedule) -> Result<Vec<Cell>> {
    // Box2D's engine tests the fat boxes, and not its tree. So does ours, but for reference.
    let untested = Margins { are_tested_by_engine: false, ..MARGINS };
    let mut field = vec![
        steps::stepping::<Aabb, Aabb>(OURS, Role::Ours, MARGINS),
        steps::stepping::<Aabb, Aabb>("ours told of every move", Role::Reference, untested),
    ];
    field.extend(REBUILD_PERIODS.map(|period| {
        let work = move |peer: &mut Box2dSteps, crowd: &Crowd| {
            peer.step(crowd, period);
            Ok(())
        };
        Contender::new(Box2d::NAME, Role::Peer, Box2dSteps::default(), work, |peer| peer.events.digest())
    }));
    steps::measure(crowd, schedule, field)
}

#[derive(Default)]
struct Box2dSteps {
    events: Events,
    tree: Box2d,
    /// These three are indexed by slot.
    proxies: Vec<c_int>,
    fat: Vec<Aabb>,
    partners: Vec<Vec<u32>>,
    /// The slots whose fat boxes are new in this step.
    changed: Vec<u32>,
    hits: Vec<u32>,
    steps: usize,
}

impl Box2dSteps {
    /// The part of the tree that has grown is rebuilt in one step of `period`. Box2D does so in every step.
    fn step(&mut self, crowd: &Crowd, period: usize) {
        self.events.clear();
        self.edit(crowd);
        self.steps += 1;
        if self.steps.is_multiple_of(period) {
            self.tree.rebuild(false);
        }
        // Proxies were made in Morton order, so in their order one query finds the last one's nodes in the cache.
        self.changed.sort_unstable_by_key(|&slot| self.proxies[slot as usize]);
        for at in 0..self.changed.len() {
            let slot = self.changed[at];
            let fat = self.fat[slot as usize];
            self.end_pairs(slot, |other| !other.overlaps(&fat));
            for other in self.tree.answer(&fat, &mut self.hits) {
                if other != slot && !self.partners[slot as usize].contains(&other) {
                    self.partners[slot as usize].push(other);
                    self.partners[other as usize].push(slot);
                    self.events.began.push([slot, other]);
                }
            }
        }
    }

    fn edit(&mut self, crowd: &Crowd) {
        self.changed.clone_from(&crowd.spawned);
        let fresh = |slot: u32| crowd.aabb(slot).expanded(MARGINS.spawned);
        if crowd.is_first_step() {
            self.fat = crowd.spawned.iter().map(|&slot| fresh(slot)).collect();
            self.partners = vec![Vec::new(); self.fat.len()];
            (self.tree, self.proxies) = Box2d::with_proxies(&self.fat);
            return;
        }
        for &slot in &crowd.removed {
            self.tree.erase(self.proxies[slot as usize], &self.fat[slot as usize]);
            self.end_pairs(slot, |_| true);
        }
        for &slot in &crowd.spawned {
            self.fat[slot as usize] = fresh(slot);
            self.proxies[slot as usize] = self.tree.add(slot, &self.fat[slot as usize]);
        }
        for &slot in &crowd.moved {
            let (tight, fat) = (crowd.aabb(slot), &mut self.fat[slot as usize]);
            if !fat.contains(&tight) {
                let before = std::mem::replace(fat, tight.expanded(MARGINS.moved));
                self.tree.nudge(self.proxies[slot as usize], &before, fat);
                self.changed.push(slot);
            }
        }
    }

    /// Ends the pairs of `slot` with each partner of whose fat box `has_left` is true.
    fn end_pairs(&mut self, slot: u32, has_left: impl Fn(&Aabb) -> bool) {
        let Self { partners, fat, events: Events { ended, .. }, .. } = self;
        let first = ended.len();
        let gone = partners[slot as usize].extract_if(.., |other| has_left(&fat[*other as usize]));
        ended.extend(gone.map(|other| [slot, other]));
        for &[_, other] in &ended[first..] {
            partners[other as usize].retain(|&partner| partner != slot);
        }
    }
}
