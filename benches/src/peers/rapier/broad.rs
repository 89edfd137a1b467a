//! rapier's broad phase, outside its pipeline, and the colliders from which it and Quadrille compute boxes.
//!
//! Its `parallel` feature replaces its serial code, so on one thread it runs its parallel code in a pool of one.

use anyhow::Result;
use quadrille_scenes::Scene;

use super::library::geometry::{Aabb, BroadPhaseBvh, BroadPhasePairEvent};
use super::library::prelude::{
    ActiveCollisionTypes, ColliderBuilder, ColliderHandle, Cuboid, PhysicsWorld, SharedShape, Vector,
};
use super::{NAME, Ours};
use crate::Solid;
use crate::crowd::{Crowd, Events};
use crate::engine::{Engine, Margins, compute};
use crate::ours::OURS;
use crate::race::{Contender, Schedule, race};
use crate::table::{Cell, Role};

/// rapier stores a new box as it is, and adds its private `CHANGE_DETECTION_FACTOR` when one leaves its leaf.
pub const MARGINS: Margins = Margins { spawned: 0.0, moved: 0.04, are_tested_by_engine: false };

pub fn race_steps(scene: Scene, boxes: &[Solid], stride: usize, schedule: Schedule) -> Result<Vec<Cell>> {
    race_crowd(Crowd::new(scene, boxes, stride), schedule)
}

pub fn race_crowd(crowd: Crowd<Ours>, schedule: Schedule) -> Result<Vec<Cell>> {
    let ours = |engine: &mut Engine<Ours>, stage: &Stage| engine.step(&stage.crowd, |slot| stage.aabb(slot));
    let mut field = vec![Contender::new(OURS, Role::Ours, Engine::new(MARGINS), ours, |e| e.events.digest())];
    // A trace has boxes, and no shapes from which to compute them.
    let ways = [Rapier::step, Rapier::step_with_boxes].into_iter().skip(usize::from(crowd.is_traced()));
    field.extend(ways.map(|step| {
        let work = move |peer: &mut Rapier, stage: &Stage| {
            step(peer, stage);
            Ok(())
        };
        Contender::new(NAME, Role::Peer, Rapier::default(), work, |peer| peer.events().digest())
    }));
    let advance = |stage: &mut Stage| {
        stage.advance();
        Ok(())
    };
    let stage = Stage::new(crowd);
    race(Schedule { units: stage.crowd.mover_count(), ..schedule }, stage, advance, field)
}

/// A crowd without churn, as balls or as the boxes of a trace. A collider's index is its slot.
struct Stage {
    crowd: Crowd<Ours>,
    world: PhysicsWorld,
    handles: Vec<ColliderHandle>,
    modified: Vec<ColliderHandle>,
}

impl Stage {
    fn new(crowd: Crowd<Ours>) -> Self {
        let mut world = PhysicsWorld::new();
        // Colliders without bodies spare rapier a look-up for each new pair, but pair only if told to.
        let collider = |half_size: Vector| {
            let shape = if crowd.is_traced() {
                SharedShape::new(Cuboid::new(half_size))
            } else {
                SharedShape::ball(half_size.x)
            };
            ColliderBuilder::new(shape).active_collision_types(ActiveCollisionTypes::all()).enabled(false)
        };
        let handles = crowd
            .bodies
            .iter()
            .map(|&(_, half_size)| world.colliders.insert(collider(half_size.into())))
            .collect();
        // A new collider is marked as changed in every way, and `update` would remove and insert it in each
        // step. Only a pipeline clears the marks. With the colliders disabled, it does little else.
        world.detect_collisions(&(), &());
        Self { crowd, world, handles, modified: Vec::new() }
    }

    fn advance(&mut self) {
        self.crowd.advance();
        self.modified.clear();
        for &slot in self.crowd.spawned.iter().chain(&self.crowd.moved) {
            let handle = self.handles[slot as usize];
            let collider = &mut self.world.colliders[handle];
            collider.set_enabled(true);
            collider.set_translation(Vector::from(self.crowd.bodies[slot as usize].0));
            self.modified.push(handle);
        }
    }

    #[inline]
    fn aabb(&self, slot: u32) -> Ours {
        let Aabb { mins, maxs } = self.collider_aabb(self.handles[slot as usize]);
        Ours::new(mins.into(), maxs.into())
    }

    #[inline]
    fn collider_aabb(&self, handle: ColliderHandle) -> Aabb {
        if self.crowd.is_traced() && !self.crowd.is_first_step() {
            let Ours { min, max } = self.crowd.aabb(handle.into_raw_parts().0);
            return Aabb::new(min.into(), max.into());
        }
        let PhysicsWorld { colliders, bodies, integration_parameters, .. } = &self.world;
        colliders[handle].compute_broad_phase_aabb(integration_parameters, bodies)
    }
}

#[derive(Default)]
struct Rapier {
    broad: BroadPhaseBvh,
    boxes: Vec<Aabb>,
    events: Vec<BroadPhasePairEvent>,
}

impl Rapier {
    /// Hands the moved colliders to `update`, which computes their boxes.
    fn step(&mut self, stage: &Stage) {
        self.update(stage, &stage.modified);
    }

    /// Hands their boxes to `set_aabb` first, as rapier's pipeline does.
    fn step_with_boxes(&mut self, stage: &Stage) {
        if stage.crowd.is_first_step() {
            return self.step(stage);
        }
        compute(&stage.modified, &mut self.boxes, |&handle| stage.collider_aabb(handle));
        for (&handle, &aabb) in stage.modified.iter().zip(&self.boxes) {
            self.broad.set_aabb(&stage.world.integration_parameters, handle, aabb);
        }
        self.update(stage, &[]);
    }

    fn update(&mut self, stage: &Stage, modified: &[ColliderHandle]) {
        let PhysicsWorld { colliders, bodies, integration_parameters, .. } = &stage.world;
        self.events.clear();
        self.broad.update(integration_parameters, colliders, bodies, modified, &[], &mut self.events);
    }

    fn events(&self) -> Events {
        let mut events = Events::default();
        for event in &self.events {
            let (list, pair) = match event {
                BroadPhasePairEvent::AddPair(pair) => (&mut events.began, pair),
                BroadPhasePairEvent::DeletePair(pair) => (&mut events.ended, pair),
            };
            list.push([pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts().0));
        }
        events
    }
}
