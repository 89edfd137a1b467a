// Runs each world twice, on Bullet's tree and on Quadrille, from the same state in every step, and compares them.

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>

#include <cmath>
#include <functional>
#include <thread>

#include "world.h"

namespace {

const btVector3 NOTHING(0, 0, 0);

// The pairs with a contact that is at least this deep.
PairSet contacts(World &world, btScalar depth) {
    PairSet found;
    for (int at = 0; at < world.dispatcher.getNumManifolds(); at++) {
        const btPersistentManifold *manifold = world.dispatcher.getManifoldByIndexInternal(at);
        const btCollisionObject *a = manifold->getBody0(), *b = manifold->getBody1();
        if (!world.dispatcher.needsCollision(a, b)) continue;
        for (int point = 0; point < manifold->getNumContacts(); point++) {
            if (-manifold->getContactPoint(point).getDistance() >= depth) found.insert(pair_of(a, b));
        }
    }
    return found;
}

struct Swept : btCollisionWorld::ConvexResultCallback {
    std::multiset<int> *hits;

    btScalar addSingleResult(btCollisionWorld::LocalConvexResult &hit, bool) override {
        hits->insert(hit.m_hitCollisionObject->getUserIndex());
        return 1;
    }
};

// What a ray hits, what a swept ball hits, and what overlaps the box between its ends.
std::vector<std::multiset<int>> ask(World &world, const btVector3 &from, const btVector3 &to) {
    std::vector<std::multiset<int>> hits(3);
    RayHits<btCollisionWorld::AllHitsRayResultCallback> ray(from, to);
    world.dynamics.rayTest(from, to, ray);
    for (int at = 0; at < ray.m_collisionObjects.size(); at++)
        hits[0].insert(ray.m_collisionObjects[at]->getUserIndex());

    Swept swept;
    swept.hits = &hits[1];
    btQuaternion still = btQuaternion::getIdentity();
    world.dynamics.convexSweepTest(&world.ball, btTransform(still, from), btTransform(still, to), swept);

    struct InBox : btBroadphaseAabbCallback {
        btVector3 min, max;
        std::multiset<int> *hits;

        bool process(const btBroadphaseProxy *proxy) override {
            if (TestAabbAgainstAabb2(min, max, proxy->m_aabbMin, proxy->m_aabbMax)) {
                hits->insert(static_cast<btCollisionObject *>(proxy->m_clientObject)->getUserIndex());
            }
            return true;
        }
    } box;
    box.min = box.max = from;
    box.min.setMin(to);
    box.max.setMax(to);
    box.hits = &hits[2];
    world.broadphase->aabbTest(box.min, box.max, box);
    return hits;
}

struct Twins {
    btGhostPairCallback ghost_pairs;
    World tree{new btDbvtBroadphase}, ours{new QuadrilleBroadphase};
    Random random;
    size_t contacts_seen = 0, hits_seen = 0;

    // Both draw the same numbers.
    void both(const std::function<void(World &, Random &)> &edit) {
        Random same = random;
        edit(tree, same);
        edit(ours, random);
    }

    void compare_hits() {
        btVector3 from = random.point(6) + btVector3(0, 5, 0), to = random.point(6);
        if (random.between(0, 1) < 0.3) to.setValue(from.x(), to.y(), from.z());
        auto hits = ask(ours, from, to);
        CHECK(hits == ask(tree, from, to));
        hits_seen += hits[0].size() + hits[1].size();
    }

    void run(int steps) {
        for (int step = 0; step < steps; step++) {
            ours.copy_motion(tree);
            both([](World &world, Random &) { world.dynamics.updateAabbs(); });
            compare_hits();
            both([](World &world, Random &) { world.dynamics.performDiscreteCollisionDetection(); });
            CHECK(ours.overlaps() == tree.overlaps());
            // A contact's depth depends a little on earlier steps, and on which object comes first.
            PairSet our_close = contacts(ours, -1), their_close = contacts(tree, -1);
            for (Pair pair : contacts(tree, btScalar(0.001))) contacts_seen++, CHECK(our_close.count(pair));
            for (Pair pair : contacts(ours, btScalar(0.001))) CHECK(their_close.count(pair));
            compare_hits();
            both([](World &world, Random &) { world.step(); });
        }
    }

    // It offers a pair again only when an object has moved.
    void let_the_tree_notice() {
        both([](World &world, Random &) { world.step(); });
    }

    void add_floor_and_stacks() {
        both([](World &world, Random &random) {
            world.add_body(&world.plane, 0, NOTHING);
            for (int at = 0; at < 36; at++) {
                btVector3 place(btScalar(at % 3 * 3 - 3), btScalar(at / 9) * btScalar(1.1) + btScalar(0.6),
                                btScalar(at / 3 % 3 * 3 - 3));
                world.add_body(&world.crate, 1, place + random.point(btScalar(0.04)));
            }
        });
    }
};

void stacks_sleep_and_are_knocked_down(bool updates_all) {
    Twins twins;
    twins.both([&](World &world, Random &) { world.dynamics.setForceUpdateAllAabbs(updates_all); });
    twins.add_floor_and_stacks();
    twins.run(200);
    CHECK(!twins.ours.objects[1]->isActive());
    for (int round = 0; round < 40; round++) {
        twins.both([&](World &world, Random &random) {
            btVector3 start = random.point(5) + btVector3(0, 6, 0);
            world.add_body(&world.ball, round % 5 ? 3 : 0, start)->setLinearVelocity(round % 5 ? -3 * start : NOTHING);
            btRigidBody *body = btRigidBody::upcast(world.objects[size_t(random.between(1, 36))].get());
            if (body->isInWorld()) return world.dynamics.removeRigidBody(body);
            world.dynamics.addRigidBody(body);
            body->activate();
        });
        twins.run(4);
    }
    CHECK(twins.contacts_seen > 200 && twins.hits_seen > 500);
}

// Two balls in one place, which pass through each other and drift.
void add_overlapping_balls(World &world) {
    world.dynamics.setGravity(NOTHING);
    for (int at = 0; at < 2; at++) {
        btRigidBody *body = world.add_body(&world.ball, 1, btVector3(btScalar(at) / 4, 0, 0));
        body->setCollisionFlags(btCollisionObject::CF_NO_CONTACT_RESPONSE);
        body->setActivationState(DISABLE_DEACTIVATION);
        body->setLinearVelocity(btVector3(0, 12, 0));
        world.dynamics.removeRigidBody(body);
        world.dynamics.addRigidBody(body, 64, at ? -1 : 0);
    }
}

void a_mask_changes_in_place() {
    Twins twins;
    twins.both([](World &world, Random &) { add_overlapping_balls(world); });
    auto set_mask = [&](int mask) {
        twins.both(
            [&](World &world, Random &) { world.objects[0]->getBroadphaseHandle()->m_collisionFilterMask = mask; });
        twins.let_the_tree_notice();
    };
    for (int round = 0; round < 3; round++) {
        twins.run(5);
        CHECK(twins.ours.overlaps().empty());
        set_mask(-1);
        twins.run(5);
        CHECK(twins.ours.overlaps().size() == 1);
        set_mask(0);
        twins.run(2);
        twins.both([](World &world, Random &) { world.dynamics.refreshBroadphaseProxy(world.objects[0].get()); });
    }
}

// Bullet's tree would wait for one of them to move.
void objects_at_rest_follow_their_masks_and_the_filter() {
    struct : btOverlapFilterCallback {
        bool needBroadphaseCollision(btBroadphaseProxy *, btBroadphaseProxy *) const override { return true; }
    } allow_all;
    World world(new QuadrilleBroadphase);
    for (int at = 0; at < 4; at++) world.add_body(&world.crate, 0, btVector3(btScalar(at / 2 * 9), 0, 0));
    for (int step = 0; step < 3; step++) world.step();
    CHECK(world.overlaps().empty());
    for (int at = 0; at < 2; at++) {
        world.objects[at]->getBroadphaseHandle()->m_collisionFilterMask = -1;
        world.step();
        world.step();
    }
    CHECK(world.overlaps() == (PairSet{{0, 1}}));
    world.dynamics.getPairCache()->setOverlapFilterCallback(&allow_all);
    world.step();
    CHECK(world.overlaps() == (PairSet{{0, 1}, {2, 3}}));
}

void a_pair_that_the_game_takes_out_comes_back() {
    Twins twins;
    twins.both([](World &world, Random &) {
        add_overlapping_balls(world);
        world.objects[0]->getBroadphaseHandle()->m_collisionFilterMask = -1;
    });
    for (int round = 0; round < 3; round++) {
        twins.run(3);
        CHECK(twins.ours.overlaps().size() == 1);
        twins.both([](World &world, Random &) {
            world.dynamics.getPairCache()->removeOverlappingPairsContainingProxy(
                world.objects[0]->getBroadphaseHandle(), &world.dispatcher);
        });
        twins.let_the_tree_notice();
    }
}

btPairCachingGhostObject *add_ghost(World &world, btCollisionShape *shape, const btVector3 &position, int flags) {
    auto *ghost = world.adopt(new btPairCachingGhostObject, shape, position);
    ghost->setCollisionFlags(flags);
    world.dynamics.addCollisionObject(ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::AllFilter);
    return ghost;
}

// Whether a ghost lists all that it overlaps and, if `is_exact`, nothing else.
bool lists_its_overlaps(World &world, btGhostObject &ghost, bool is_exact) {
    const btBroadphaseProxy *own = ghost.getBroadphaseHandle();
    for (const auto &object : world.objects) {
        const btBroadphaseProxy *other = object->getBroadphaseHandle();
        bool overlaps = other && other != own &&
                        TestAabbAgainstAabb2(own->m_aabbMin, own->m_aabbMax, other->m_aabbMin, other->m_aabbMax);
        bool is_listed = ghost.getOverlappingPairs().findLinearSearch(object.get()) < ghost.getNumOverlappingObjects();
        if (overlaps ? !is_listed : is_listed && is_exact) return false;
    }
    return true;
}

void a_ghost_lists_what_it_overlaps() {
    Twins twins;
    twins.add_floor_and_stacks();
    twins.both([&](World &world, Random &) {
        world.dynamics.getPairCache()->setInternalGhostPairCallback(&twins.ghost_pairs);
        add_ghost(world, &world.crate, btVector3(0, 1, 0), btCollisionObject::CF_NO_CONTACT_RESPONSE);
    });
    auto &ghost = *btGhostObject::upcast(twins.ours.objects.back().get());
    CHECK(ghost.getNumOverlappingObjects() > 1 && lists_its_overlaps(twins.ours, ghost, true));
    for (int round = 0; round < 60; round++) {
        for (int jump = 0; jump < round % 3; jump++) {
            twins.both([&](World &world, Random &random) {
                btVector3 &place = world.objects[size_t(ghost.getUserIndex())]->getWorldTransform().getOrigin();
                place = round % 2 ? random.point(3) + btVector3(0, 3, 0) : place + random.point(btScalar(0.1));
                world.dynamics.updateSingleAabb(world.objects[size_t(ghost.getUserIndex())].get());
            });
            CHECK(lists_its_overlaps(twins.ours, ghost, false));
        }
        twins.run(1);
        CHECK(lists_its_overlaps(twins.ours, ghost, true));
    }
}

void a_character_climbs_a_step_and_stops_at_a_wall() {
    btCapsuleShape capsule(btScalar(0.3), 1);
    btVector3 ends[2];
    int at = 0;
    Twins twins;
    twins.both([&](World &world, Random &) {
        world.dynamics.getPairCache()->setInternalGhostPairCallback(&twins.ghost_pairs);
        for (int tile = 0; tile < 9; tile++) {
            btScalar height = tile < 3 ? btScalar(-0.5) : tile < 8 ? btScalar(-0.3) : btScalar(0.8);
            world.add_body(&world.crate, 0, btVector3(btScalar(tile), height, 0));
        }
        auto *ghost = add_ghost(world, &capsule, btVector3(0, 1, 0), btCollisionObject::CF_CHARACTER_OBJECT);
        btKinematicCharacterController character(ghost, &capsule, btScalar(0.35), btVector3(0, 1, 0));
        character.setGravity(btVector3(0, -10, 0));
        character.setWalkDirection(btVector3(btScalar(0.05), 0, 0));
        world.dynamics.addAction(&character);
        for (int step = 0; step < 240; step++) world.step();
        world.dynamics.removeAction(&character);
        ends[at++] = ghost->getWorldTransform().getOrigin();
    });
    CHECK(btFabs(ends[1].x() - btScalar(7.2)) < 0.05 && ends[1].y() > 0.4 && ends[1].distance(ends[0]) < 0.02);
}

void bad_boxes_hide_no_other_object() {
    Twins twins;
    twins.add_floor_and_stacks();
    btBroadphaseInterface &broadphase = *twins.ours.broadphase;
    btCollisionObject nobody;
    btBroadphaseProxy *odd = broadphase.createProxy(btVector3(NAN, 0, 0), NOTHING, 0, &nobody, 0, 0, nullptr);
    for (btScalar low : {btScalar(INFINITY), btScalar(NAN), btScalar(900), SIMD_INFINITY}) {
        for (btScalar high : {btScalar(INFINITY), btScalar(NAN), btScalar(800), -SIMD_INFINITY}) {
            broadphase.setAabb(odd, btVector3(low, 700, 0), btVector3(high, 701, 1), nullptr);
            twins.run(1);
        }
    }
    broadphase.destroyProxy(odd, &twins.ours.dispatcher);
    twins.run(1);
    CHECK(twins.ours.overlaps().size() >= 9);
}

void threads_ask_at_once_after_a_move() {
    World world(new QuadrilleBroadphase);
    Random random;
    for (int at = 0; at < 200; at++) world.add_body(&world.ball, 1, random.point(9));
    for (int round = 0; round < 20; round++) {
        for (const auto &object : world.objects) object->getWorldTransform().setOrigin(random.point(9));
        world.dynamics.updateAabbs();
        btVector3 target = world.objects[0]->getWorldTransform().getOrigin();
        auto look = [&] {
            btCollisionWorld::AllHitsRayResultCallback ray(target + btVector3(0, 2, 0), target);
            world.dynamics.rayTest(ray.m_rayFromWorld, target, ray);
            CHECK(ray.m_collisionObjects.findLinearSearch2(world.objects[0].get()) >= 0);
        };
        std::thread other(look);
        look();
        other.join();
    }
}

} // namespace

int main() {
    stacks_sleep_and_are_knocked_down(true);
    stacks_sleep_and_are_knocked_down(false);
    a_mask_changes_in_place();
    objects_at_rest_follow_their_masks_and_the_filter();
    a_pair_that_the_game_takes_out_comes_back();
    a_ghost_lists_what_it_overlaps();
    a_character_climbs_a_step_and_stops_at_a_wall();
    bad_boxes_hide_no_other_object();
    threads_ask_at_once_after_a_move();
}
