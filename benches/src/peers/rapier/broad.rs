//! rapier2d's broad phase, outside its pipeline, and the colliders from which it and Quadrille compute boxes.
//!
//! Its `parallel` feature replaces its serial code, so on one thread it runs its parallel code in a pool of one.

use rapier2d::geometry::{Aabb, BroadPhaseBvh, BroadPhasePairEvent};
use rapier2d::prelude::{ActiveCollisionTypes, ColliderBuilder, ColliderHandle, PhysicsWorld, Vector};

use crate::crowd::{Crowd, Events};
use crate::engine::{Margins, compute};

pub const NAME: &str = "rapier2d";

/// rapier stores a new box as it is, and adds its private `CHANGE_DETECTION_FACTOR` when one leaves its leaf.
pub const MARGINS: Margins = Margins { spawned: 0.0, moved: 0.04 };

/// A crowd without churn, as balls. A collider's index is its slot.
pub struct Stage {
    pub crowd: Crowd,
    world: PhysicsWorld,
    handles: Vec<ColliderHandle>,
    modified: Vec<ColliderHandle>,
}

impl Stage {
    pub fn new(crowd: Crowd) -> Self {
        let mut world = PhysicsWorld::new();
        // Colliders without bodies spare rapier a look-up for each new pair, but pair only if told to.
        let ball = |&(_, [radius, _]): &(_, [f32; 2])| {
            ColliderBuilder::ball(radius).active_collision_types(ActiveCollisionTypes::all()).enabled(false)
        };
        let handles = crowd.bodies.iter().map(|body| world.colliders.insert(ball(body))).collect();
        // A new collider is marked as changed in every way, and `update` would remove and insert it in each
        // step. Only a pipeline clears the marks. With the colliders disabled, it does little else.
        world.detect_collisions(&(), &());
        Self { crowd, world, handles, modified: Vec::new() }
    }

    pub fn advance(&mut self) {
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
    pub fn aabb(&self, slot: u32) -> quadrille::Aabb {
        let Aabb { mins, maxs } = self.collider_aabb(self.handles[slot as usize]);
        quadrille::Aabb::new(mins.into(), maxs.into())
    }

    #[inline]
    fn collider_aabb(&self, handle: ColliderHandle) -> Aabb {
        let PhysicsWorld { colliders, bodies, integration_parameters, .. } = &self.world;
        colliders[handle].compute_broad_phase_aabb(integration_parameters, bodies)
    }
}

#[derive(Default)]
pub struct Rapier {
    broad: BroadPhaseBvh,
    boxes: Vec<Aabb>,
    events: Vec<BroadPhasePairEvent>,
}

impl Rapier {
    /// Hands the moved colliders to `update`, which computes their boxes.
    pub fn step(&mut self, stage: &Stage) {
        self.update(stage, &stage.modified);
    }

    /// Hands their boxes to `set_aabb` first, as rapier's pipeline does.
    pub fn step_with_boxes(&mut self, stage: &Stage) {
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

    pub fn events(&self) -> Events {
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
