//! A small rigid-body engine: Quadrille's events make and drop contacts, and parry2d finds their points.
//!
//! Balls and boxes fall into a bin. At the end it checks that they rest there, and that none has sunk into another.

use anyhow::{Result, ensure};
use parry2d::math::{Pose, Rotation, Vector};
use parry2d::query::{self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry2d::shape::SharedShape;
use quadrille::{Aabb, BroadPhase, Changes, Handle, Proxy};

const DT: f32 = 1.0 / 120.0;
const GRAVITY: Vector = Vector::new(0.0, -10.0);
const FRICTION: f32 = 0.5;
/// Shapes this near have contact points already, so that a fast body is stopped before it sinks in.
const REACH: f32 = 0.1;
/// A body can move this far before the broad phase has work to do.
const MARGIN: f32 = 0.05;

struct Body {
    shape: SharedShape,
    pose: Pose,
    velocity: Vector,
    spin: f32,
    inverse_mass: f32,
    inverse_inertia: f32,
}

impl Body {
    /// A density of 0 makes it immovable.
    fn new(shape: SharedShape, x: f32, y: f32, density: f32) -> Self {
        let mass = shape.mass_properties(density);
        let (inverse_mass, inverse_inertia) = (mass.inv_mass, mass.inv_principal_inertia);
        let pose = Pose::translation(x, y);
        Self { shape, pose, velocity: Vector::ZERO, spin: 0.0, inverse_mass, inverse_inertia }
    }

    fn aabb(&self) -> Aabb {
        let aabb = self.shape.compute_aabb(&self.pose);
        Aabb::new(aabb.mins.into(), aabb.maxs.into()).expanded(REACH / 2.0)
    }
}

/// It lives as long as its pair. Each point keeps its impulses along and across the normal for the next step.
struct Contact {
    bodies: [Handle; 2],
    manifold: ContactManifold<(), [f32; 2]>,
}

impl Contact {
    fn find_points(&mut self, world: &BroadPhase<Body>) -> Result<()> {
        let [a, b] = self.bodies.map(|handle| &world[handle]);
        let (pose, manifold) = (a.pose.inv_mul(&b.pose), &mut self.manifold);
        DefaultQueryDispatcher
            .contact_manifold_convex_convex(&pose, &*a.shape, &*b.shape, None, None, REACH, manifold)?;
        Ok(())
    }

    /// One round of sequential impulses. The `first` of a step only repeats those of the last step.
    fn solve(&mut self, world: &mut BroadPhase<Body>, first: bool) {
        let pose = world[self.bodies[0]].pose;
        let normal = pose.rotation * self.manifold.local_n1;
        for point in &mut self.manifold.points {
            let place = pose * point.local_p1;
            for (axis, direction) in [normal, normal.perp()].into_iter().enumerate() {
                let sides = [(self.bodies[0], -direction), (self.bodies[1], direction)]
                    .map(|(body, push)| (body, push, (place - world[body].pose.translation).perp_dot(push)));
                let (mut speed, mut give) = (0.0, 0.0);
                for (body, push, lever) in sides {
                    let body = &world[body];
                    speed += body.velocity.dot(push) + body.spin * lever;
                    give += body.inverse_mass + body.inverse_inertia * lever * lever;
                }
                let (before, grip) = (point.data[axis], FRICTION * point.data[0]);
                // A gap may close within the step. An overlap is undone gently.
                let allowed = point.dist.max(0.1 * point.dist) / DT;
                point.data[axis] = match axis {
                    _ if first => before,
                    0 => (before - (speed + allowed) / give).max(0.0),
                    _ => (before - speed / give).clamp(-grip, grip),
                };
                let impulse = if first { before } else { point.data[axis] - before };
                for (body, push, lever) in sides {
                    let body = &mut world[body];
                    body.velocity += push * impulse * body.inverse_mass;
                    body.spin += lever * impulse * body.inverse_inertia;
                }
            }
        }
    }
}

fn main() -> Result<()> {
    let (mut world, mut changes) = (BroadPhase::new(), Changes::new());
    for (x, y, width, height) in [(0.0, -1.0, 10.0, 1.0), (-9.0, 10.0, 1.0, 10.0), (9.0, 10.0, 1.0, 10.0)] {
        let wall = Body::new(SharedShape::cuboid(width, height), x, y, 0.0);
        world.insert(Proxy::fixed(wall.aabb()), wall)?;
    }
    let mut movers = Vec::new();
    for number in 0..120_u8 {
        let (column, row) = (f32::from(number % 15), f32::from(number / 15));
        let shape = if number % 2 == 0 { SharedShape::ball(0.4) } else { SharedShape::cuboid(0.4, 0.3) };
        let body = Body::new(shape, column - 7.0 + 0.4 * row.sin(), 1.0 + row, 1.0);
        movers.push(world.insert(Proxy::moving(body.aabb()), body)?);
    }

    // Pair ids are small and stable, so the contacts need no hash map.
    let mut contacts: Vec<Option<Contact>> = Vec::new();
    for _ in 0..1_200 {
        world.step(&mut changes)?;
        contacts.resize_with(world.pair_id_bound(), || None);
        for pair in changes.ended() {
            contacts[pair.id as usize] = None;
        }
        for pair in changes.began() {
            let contact = Contact { bodies: [pair.a, pair.b], manifold: ContactManifold::new() };
            contacts[pair.id as usize] = Some(contact);
        }

        contacts.iter_mut().flatten().try_for_each(|contact| contact.find_points(&world))?;
        movers.iter().for_each(|&handle| world[handle].velocity += GRAVITY * DT);
        for round in 0..10 {
            contacts.iter_mut().flatten().for_each(|contact| contact.solve(&mut world, round == 0));
        }
        for &handle in &movers {
            let body = &mut world[handle];
            body.pose.translation += body.velocity * DT;
            body.pose.rotation = Rotation::new(body.pose.rotation.angle() + body.spin * DT);
            let tight = body.aabb();
            world.update_fat(handle, tight, tight.expanded(MARGIN))?;
        }
    }
    check(&world, &movers)
}

/// Compares every body with every other, without the broad phase: a pair that it missed would have sunk in.
fn check(world: &BroadPhase<Body>, movers: &[Handle]) -> Result<()> {
    let (mut depth, mut speed) = (0.0_f32, 0.0);
    for &handle in movers {
        let body = &world[handle];
        ensure!(
            Aabb::new([-8.0, 0.0], [8.0, 8.0]).contains_point(body.pose.translation),
            "a body has escaped"
        );
        speed += body.velocity.length() / movers.len() as f32;
        for (_, other) in world.iter().filter(|&(other, _)| other != handle) {
            let contact = query::contact(&body.pose, &*body.shape, &other.pose, &*other.shape, 0.0)?;
            depth = depth.max(contact.map_or(0.0, |contact| -contact.dist));
        }
    }
    let (bodies, pairs) = (movers.len(), world.pair_count());
    println!("{bodies} bodies in {pairs} pairs: mean speed {speed:.4}, deepest overlap {depth:.4}");
    ensure!(speed < 0.05 && depth < 0.02, "the heap has not settled");
    Ok(())
}

#[test]
fn the_heap_settles() -> Result<()> {
    main()
}
