//! Has rapier3d run a scenario.

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector,
};

use super::Trace;
use super::scenario::{Body, Drive, STEP, Scenario};
use crate::Solid;

pub fn record(scenario: Scenario, count: usize, steps: usize) -> Trace {
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = STEP;
    let ids = Vec::from_iter(scenario.bodies(count, 3).iter().map(|body| add(&mut world, body)));
    Trace::record(ids.iter().map(|&(_, collider)| aabb(&world, collider)).collect(), steps, || {
        world.step();
        let is_awake =
            |body: RigidBodyHandle| !world.bodies[body].is_fixed() && !world.bodies[body].is_sleeping();
        let awake = (0..).zip(&ids).filter(|&(_, &(body, _))| is_awake(body));
        awake.map(|(slot, &(_, collider))| (slot, aabb(&world, collider))).collect()
    })
}

fn aabb(world: &PhysicsWorld, collider: ColliderHandle) -> Solid {
    let aabb =
        world.colliders[collider].compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
    bytemuck::cast([aabb.mins.to_array(), aabb.maxs.to_array()])
}

fn add(world: &mut PhysicsWorld, body: &Body) -> (RigidBodyHandle, ColliderHandle) {
    let rigid = match body.drive {
        Drive::Fixed => RigidBodyBuilder::fixed(),
        Drive::Turning(speed) => RigidBodyBuilder::kinematic_velocity_based().angvel(Vector::Z * speed),
        Drive::Free => RigidBodyBuilder::dynamic(),
    };
    let [x, y, z] = body.half_size;
    let shape = if body.is_round { ColliderBuilder::ball(x) } else { ColliderBuilder::cuboid(x, y, z) };
    // A body turns about its centre of mass, which is its origin only if its shape weighs nothing.
    let density = if matches!(body.drive, Drive::Free) { 1.0 } else { 0.0 };
    world.insert(
        rigid.translation(body.origin.into()).rotation(Vector::Z * body.tilt),
        shape.translation(body.offset.into()).density(density),
    )
}
