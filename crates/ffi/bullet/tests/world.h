// What the test and the benchmark share: checks, seeded numbers, and a world that owns its objects.

#pragma once

#include <btBulletDynamicsCommon.h>
#include <quadrille_bullet.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#define CHECK(condition)                                                                                               \
    ((condition) ? (void)0 : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))

constexpr btScalar STEP_SECONDS = btScalar(1) / 60;

// Knuth's linear congruential generator, which is the same on every platform.
struct Random {
    uint64_t seed = 1;

    btScalar between(btScalar low, btScalar high) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        return low + (high - low) * btScalar(seed >> 40) / (1 << 24);
    }

    btVector3 point(btScalar reach) {
        btScalar x = between(-reach, reach), y = between(-reach, reach);
        return btVector3(x, y, between(-reach, reach));
    }
};

// Objects are named by their user index, which is their place in `objects`.
using Pair = std::pair<int, int>;
using PairSet = std::set<Pair>;

inline Pair pair_of(const void *a, const void *b) {
    int one = static_cast<const btCollisionObject *>(a)->getUserIndex();
    int other = static_cast<const btCollisionObject *>(b)->getUserIndex();
    return {btMin(one, other), btMax(one, other)};
}

// Bullet's test of a ray against a convex shape sometimes reports a hit outside the shape's box. Whether a broad
// phase asks about such a shape is chance, so those hits are left out.
template <class Hits> struct RayHits : Hits {
    using Hits::Hits;

    btScalar addSingleResult(btCollisionWorld::LocalRayResult &hit, bool is_in_world) override {
        const btBroadphaseProxy *proxy = hit.m_collisionObject->getBroadphaseHandle();
        btVector3 point = this->m_rayFromWorld.lerp(this->m_rayToWorld, hit.m_hitFraction);
        if (!TestPointAgainstAabb2(proxy->m_aabbMin, proxy->m_aabbMax, point)) return this->m_closestHitFraction;
        return Hits::addSingleResult(hit, is_in_world);
    }
};

struct World {
    btSphereShape ball{0.5};
    btBoxShape crate{btVector3(0.5, 0.5, 0.5)};
    btStaticPlaneShape plane{btVector3(0, 1, 0), 0};
    std::vector<std::unique_ptr<btCollisionObject>> objects;
    std::unique_ptr<btBroadphaseInterface> broadphase;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld dynamics{&dispatcher, broadphase.get(), &solver, &configuration};

    explicit World(btBroadphaseInterface *owned) : broadphase(owned) {}

    template <class Object> Object *adopt(Object *object, btCollisionShape *shape, const btVector3 &position) {
        object->setCollisionShape(shape);
        object->setWorldTransform(btTransform(btQuaternion::getIdentity(), position));
        object->setInterpolationWorldTransform(object->getWorldTransform());
        object->setUserIndex(int(objects.size()));
        objects.emplace_back(object);
        return object;
    }

    // One without mass is static.
    btRigidBody *add_body(btCollisionShape *shape, btScalar mass, const btVector3 &position) {
        btRigidBody *body =
            adopt(new btRigidBody(mass, nullptr, shape, btVector3(1, 1, 1) * mass / 6), shape, position);
        dynamics.addRigidBody(body);
        return body;
    }

    void step() { dynamics.stepSimulation(STEP_SECONDS, 0); }

    // The order of the pairs differs between broad phases, so their simulations would drift apart.
    void copy_motion(const World &leader) {
        for (size_t at = 0; at < objects.size(); at++) {
            const btCollisionObject *from = leader.objects[at].get();
            objects[at]->setWorldTransform(from->getWorldTransform());
            objects[at]->setInterpolationWorldTransform(from->getInterpolationWorldTransform());
            objects[at]->forceActivationState(from->getActivationState());
            objects[at]->setDeactivationTime(from->getDeactivationTime());
            if (btRigidBody *body = btRigidBody::upcast(objects[at].get())) {
                body->setLinearVelocity(btRigidBody::upcast(from)->getLinearVelocity());
                body->setAngularVelocity(btRigidBody::upcast(from)->getAngularVelocity());
                body->updateInertiaTensor();
            }
        }
    }

    // Those in the cache whose boxes overlap. Every broad phase keeps some others.
    PairSet overlaps() {
        PairSet found;
        const btBroadphasePairArray &pairs = broadphase->getOverlappingPairCache()->getOverlappingPairArray();
        for (int at = 0; at < pairs.size(); at++) {
            const btBroadphaseProxy *a = pairs[at].m_pProxy0, *b = pairs[at].m_pProxy1;
            if (TestAabbAgainstAabb2(a->m_aabbMin, a->m_aabbMax, b->m_aabbMin, b->m_aabbMax)) {
                CHECK(found.insert(pair_of(a->m_clientObject, b->m_clientObject)).second);
            }
        }
        return found;
    }
};
