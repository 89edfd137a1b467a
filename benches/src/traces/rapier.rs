//! Has rapier3d run a scenario.

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Rotation, Vector,
};

use super::Trace;
use super::scenario::{Body, Drive, STEP, Scenario};
use crate::Solid;

pub fn record(scenario: Scenario, count: usize, steps: usize) -> Trace {
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = STEP;
    let bodies = scenario.bodies(count, 3);
    let ids = Vec::from_iter(bodies.iter().map(|body| add(&mut world, body)));
    Trace::record(ids.iter().map(|&(_, collider)| aabb(&world, collider)).collect(), steps, || {
        for (body, &(id, _)) in bodies.iter().zip(&ids) {
            // With a velocity it would turn about the centre of its shape, and not about its origin.
            if let Drive::Turning(speed) = body.drive {
                let turned = Rotation::from_rotation_z(speed * STEP) * *world.bodies[id].rotation();
                world.bodies[id].set_next_kinematic_rotation(turned.normalize());
            }
        }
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
        Drive::Turning(_) => RigidBodyBuilder::kinematic_position_based(),
        Drive::Free => RigidBodyBuilder::dynamic(),
    };
    let [x, y, z] = body.half_size;
    let shape = if body.is_round { ColliderBuilder::ball(x) } else { ColliderBuilder::cuboid(x, y, z) };
    world.insert(
        rigid.translation(body.origin.into()).rotation(Vector::Z * body.tilt),
        shape.translation(body.offset.into()),
    )
}
