//! In real rapier2d simulations, every contact that rapier makes is among the pairs that our events add up to.

use std::collections::{HashMap, HashSet};

use quadrille::{Aabb, BroadPhase, Changes, Filter, Handle, Proxy};
use quadrille_scenes::Rng;
use rapier2d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector,
};

/// A simulation, and a broad phase of ours that is fed the same colliders.
#[derive(Default)]
struct Shadowed {
    world: PhysicsWorld,
    broad: BroadPhase<ColliderHandle>,
    changes: Changes,
    proxies: HashMap<ColliderHandle, Handle>,
    pairs: HashSet<[Handle; 2]>,
    contacts_checked: usize,
    pairs_ended: usize,
}

impl Shadowed {
    /// Drops a ball, a box or a capsule, no more than 1 across.
    fn spawn(&mut self, x: f32, y: f32, rng: &mut Rng) -> RigidBodyHandle {
        let size = rng.range(0.15, 0.3);
        let shape = match rng.below(3) {
            0 => ColliderBuilder::ball(size),
            1 => ColliderBuilder::cuboid(size, rng.range(0.15, 0.3)),
            _ => ColliderBuilder::capsule_y(size, 0.15),
        };
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, y)).rotation(rng.range(0.0, 3.0));
        self.world.insert(body, shape).0
    }

    /// Gives `body` four walls, around a square of the given half size.
    fn enclose(&mut self, body: RigidBodyBuilder, half: f32) {
        let body = self.world.insert_body(body);
        for side in [Vector::X, Vector::Y, -Vector::X, -Vector::Y] {
            let half_size = side.abs() * 0.5 + side.perp().abs() * (half + 1.0);
            let wall = ColliderBuilder::cuboid(half_size.x, half_size.y).translation(side * (half + 0.5));
            self.world.insert_collider(wall, Some(body));
        }
    }

    /// rapier finds its contacts before it moves the bodies, so ours steps first.
    fn step(&mut self) {
        self.feed();
        self.broad.par_step(&mut self.changes).unwrap();
        assert!(self.changes.ended().iter().all(|pair| self.pairs.remove(&[pair.a, pair.b])));
        assert!(self.changes.began().iter().all(|pair| self.pairs.insert([pair.a, pair.b])));
        self.pairs_ended += self.changes.ended().len();

        self.world.step();
        for contact in self.world.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let [a, b] = [contact.collider1, contact.collider2].map(|collider| self.proxies[&collider]);
            assert!(self.pairs.contains(&[a.min(b), a.max(b)]), "no pair of {a:?} and {b:?}");
            self.contacts_checked += 1;
        }
    }

    fn feed(&mut self) {
        let PhysicsWorld { colliders, bodies, integration_parameters, .. } = &self.world;
        for (_, proxy) in self.proxies.extract_if(|&collider, _| !colliders.contains(collider)) {
            self.broad.remove(proxy).unwrap();
        }
        for (handle, collider) in colliders.iter() {
            let aabb = collider.compute_broad_phase_aabb(integration_parameters, bodies);
            let tight = Aabb::new(aabb.mins.into(), aabb.maxs.into());
            let body = collider.parent().unwrap();
            let proxy = *self.proxies.entry(handle).or_insert_with(|| {
                let filter = Filter { group: body.into_raw_parts().0 + 1, ..Filter::default() };
                let proxy = Proxy { fixed: bodies[body].is_fixed(), filter, ..Proxy::moving(tight) };
                self.broad.insert(proxy, handle).unwrap()
            });
            self.broad.update_fat(proxy, tight, tight.expanded(0.04)).unwrap();
        }
    }

    /// The run was a lively one, and did not pass by pairing everything.
    fn finish(self) {
        let (checked, ended) = (self.contacts_checked, self.pairs_ended);
        assert!(checked > 20_000 && ended > 500, "{checked} contacts were checked, and {ended} pairs ended");
        assert!(self.pairs.len() < 5 * self.broad.len());
        self.broad.validate().unwrap();
    }
}

#[test]
fn every_contact_in_a_tumbler_is_a_pair() {
    let (mut run, mut rng) = (Shadowed::default(), Rng::new(1));
    run.enclose(RigidBodyBuilder::kinematic_velocity_based().angvel(0.8), 7.0);
    for place in 0..169_u8 {
        run.spawn(f32::from(place % 13) - 6.0, f32::from(place / 13) - 6.0, &mut rng);
    }
    (0..400).for_each(|_| run.step());
    run.finish();
}

#[test]
fn every_contact_of_rain_on_a_pile_is_a_pair() {
    let (mut run, mut rng) = (Shadowed::default(), Rng::new(2));
    run.enclose(RigidBodyBuilder::fixed(), 6.0);
    let mut drops = Vec::new();
    for step in 0..400_u16 {
        drops.push(run.spawn(f32::from(step * 4 % 11) - 5.0, rng.range(2.0, 5.0), &mut rng));
        if drops.len() > 200 {
            run.world.remove_body(drops.swap_remove(rng.below(drops.len())));
        }
        run.step();
    }
    run.finish();
}
