//! Has Box2D run a scenario.

#![allow(unsafe_code)]

use boxdd_sys::ffi::{self, b2AABB, b2BodyId, b2Circle, b2Rot, b2ShapeId, b2Vec2, b2WorldId};

use super::Trace;
use super::scenario::{Body, Drive, STEP, Scenario};
use crate::Solid;

const SUB_STEPS: i32 = 4;

pub fn record(scenario: Scenario, count: usize, steps: usize) -> Trace {
    // SAFETY: the definition is Box2D's default, and each id is used only until its world is destroyed.
    unsafe {
        let world = ffi::b2CreateWorld(&ffi::b2DefaultWorldDef());
        let ids = Vec::from_iter(scenario.bodies(count, 2).iter().map(|body| add(world, body)));
        let aabb = |shape: b2ShapeId| -> Solid {
            let b2AABB { lowerBound: min, upperBound: max } = ffi::b2Shape_GetAABB(shape);
            [min.x, min.y, 0.0, max.x, max.y, 0.0]
        };
        let trace = Trace::record(ids.iter().map(|&(_, shape)| aabb(shape)).collect(), steps, || {
            ffi::b2World_Step(world, STEP, SUB_STEPS);
            let awake = (0..).zip(&ids).filter(|&(_, &(body, _))| ffi::b2Body_IsAwake(body));
            awake.map(|(slot, &(_, shape))| (slot, aabb(shape))).collect()
        });
        ffi::b2DestroyWorld(world);
        trace
    }
}

/// # Safety
///
/// The world must be live.
unsafe fn add(world: b2WorldId, body: &Body) -> (b2BodyId, b2ShapeId) {
    let vector = |[x, y, _]: [f32; 3]| b2Vec2 { x, y };
    let rotation = |angle: f32| b2Rot { c: angle.cos(), s: angle.sin() };
    // SAFETY: the definitions start from Box2D's defaults, and it copies them.
    unsafe {
        let mut definition = ffi::b2DefaultBodyDef();
        (definition.position, definition.rotation) = (vector(body.origin), rotation(body.tilt));
        (definition.type_, definition.angularVelocity) = match body.drive {
            Drive::Fixed => (ffi::b2BodyType_b2_staticBody, 0.0),
            Drive::Turning(speed) => (ffi::b2BodyType_b2_kinematicBody, speed),
            Drive::Free => (ffi::b2BodyType_b2_dynamicBody, 0.0),
        };
        let (id, material) = (ffi::b2CreateBody(world, &definition), ffi::b2DefaultShapeDef());
        let (center, [width, height, _]) = (vector(body.offset), body.half_size);
        let shape = if body.is_round {
            ffi::b2CreateCircleShape(id, &material, &b2Circle { center, radius: width })
        } else {
            ffi::b2CreatePolygonShape(
                id,
                &material,
                &ffi::b2MakeOffsetBox(width, height, center, rotation(0.0)),
            )
        };
        (id, shape)
    }
}
