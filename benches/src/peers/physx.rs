//! PhysX's automatic box pruning, `eABP`, through its interface for a broad phase on its own.

#![allow(unsafe_code)]

use std::sync::Once;

use physx_sys::{self as px, PxBroadPhase, PxBroadPhasePair, PxBroadPhaseType};
use quadrille::d3::Aabb;

use crate::crowd::{Crowd, Events};
use crate::engine::Margins;
use crate::race::Contender;
use crate::table::Role;

/// It is given fat boxes, and is told only of the bodies that leave theirs.
pub fn stepping(margins: Margins) -> Contender<Crowd<Aabb>> {
    let work = move |peer: &mut Physx, crowd: &Crowd<Aabb>| {
        peer.step(crowd, margins);
        Ok(())
    };
    Contender::new("PhysX", Role::Peer, Physx::new(), work, |peer| peer.events.digest())
}

struct Physx {
    /// Always live: it is made by `new`, and released by `drop`.
    broad: *mut PxBroadPhase,
    events: Events,
    /// These three are indexed by slot.
    boxes: Vec<Aabb>,
    groups: Vec<u32>,
    distances: Vec<f32>,
    updated: Vec<u32>,
}

impl Physx {
    fn new() -> Self {
        static FOUNDATION: Once = Once::new();
        // SAFETY: a process may have one foundation, which must outlive every broad phase. This one is never released.
        let broad = unsafe {
            FOUNDATION.call_once(|| _ = px::physx_create_foundation());
            px::phys_PxCreateBroadPhase(&px::PxBroadPhaseDesc_new(PxBroadPhaseType::Abp))
        };
        assert!(!broad.is_null(), "PhysX made no broad phase");
        let (events, boxes, groups, distances, updated) = Default::default();
        Self { broad, events, boxes, groups, distances, updated }
    }

    /// The crowd must be without churn.
    fn step(&mut self, crowd: &Crowd<Aabb>, margins: Margins) {
        let Self { broad, events, boxes, groups, distances, updated } = self;
        if crowd.is_first_step() {
            boxes.extend(crowd.spawned.iter().map(|&slot| crowd.aabb(slot).expanded(margins.spawned)));
            // PhysX loads vectors that reach past the end of a box.
            boxes.push(Aabb::default());
            // SAFETY: this only computes a number.
            groups.extend(
                (0..boxes.len() as u32)
                    .map(|slot| unsafe { px::phys_PxGetBroadPhaseDynamicFilterGroup(slot) }),
            );
            distances.resize(boxes.len(), 0.0);
        }
        updated.clear();
        for &slot in &crowd.moved {
            let (tight, fat) = (crowd.aabb(slot), &mut boxes[slot as usize]);
            if !fat.contains(&tight) {
                *fat = tight.expanded(margins.moved);
                updated.push(slot);
            }
        }
        // SAFETY: an `Aabb` has the layout of a `PxBounds3`, and every slot is within the three arrays. The results last
        // until the next update.
        unsafe {
            let update = px::PxBroadPhaseUpdateData_new(
                crowd.spawned.as_ptr(),
                crowd.spawned.len() as u32,
                updated.as_ptr(),
                updated.len() as u32,
                std::ptr::null(),
                0,
                boxes.as_ptr().cast(),
                groups.as_ptr(),
                distances.as_ptr(),
                boxes.len() as u32,
            );
            let mut results = px::PxBroadPhaseResults_new();
            px::PxBroadPhase_update_mut_1(*broad, &mut results, &update);
            let pairs = |first: *const PxBroadPhasePair, count: u32| {
                (0..count as usize).map(move |at| *first.add(at)).map(|pair| [pair.mID0, pair.mID1])
            };
            events.clear();
            events.began.extend(pairs(results.mCreatedPairs, results.mNbCreatedPairs));
            events.ended.extend(pairs(results.mDeletedPairs, results.mNbDeletedPairs));
        }
    }
}

impl Drop for Physx {
    fn drop(&mut self) {
        // SAFETY: the broad phase is live, and is not used again.
        unsafe { px::PxBroadPhase_release_mut(self.broad) }
    }
}
