// Times Bullet's step, and the broad phase's part of it, with its tree, its sweep and prune, and Quadrille.
//
// Each round starts the three from one state, and fails unless it finds the same overlaps and hits with Quadrille as
// with the tree.

#include <algorithm>
#include <chrono>
#include <cmath>

#include "world.h"

namespace {

enum { TREE, SWEEP, QUADRILLE, CONTENDERS };
enum { STEP, BROAD, RAYS, WORKS };
enum { ROUNDS = 9, STEPS_PER_ROUND = 24, STATIC_SHAPES = 20000, RAY_COUNT = 1000 };

double microseconds() {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Holds back the boxes that Bullet computes, and hands them over with the clock running.
template <class Broadphase> struct Metered : Broadphase {
    using Broadphase::Broadphase;

    struct Move {
        btVector3 min, max;
        btBroadphaseProxy *proxy;
    };
    std::vector<Move> moves;
    double *time = nullptr;

    void setAabb(btBroadphaseProxy *proxy, const btVector3 &min, const btVector3 &max,
                 btDispatcher *dispatcher) override {
        if (time) return moves.push_back({min, max, proxy});
        Broadphase::setAabb(proxy, min, max, dispatcher);
    }

    void calculateOverlappingPairs(btDispatcher *dispatcher) override {
        double start = microseconds();
        for (const Move &move : moves) Broadphase::setAabb(move.proxy, move.min, move.max, dispatcher);
        Broadphase::calculateOverlappingPairs(dispatcher);
        if (time) *time += microseconds() - start;
        moves.clear();
    }
};

struct Scene {
    const char *name;
    int bodies;
    // Half the side of a cube that holds all that happens.
    btScalar reach;
    void (*fill)(World &, const Scene &);
    int settling_steps;
};

btCollisionShape *either_shape(World &world, int at) {
    return at % 2 ? static_cast<btCollisionShape *>(&world.ball) : &world.crate;
}

// Bodies 1 across, at up to 6 a second along each axis, which turn round at the walls of the cube.
void flying(World &world, const Scene &scene) {
    Random random;
    world.dynamics.setGravity(btVector3(0, 0, 0));
    for (int at = 0; at < scene.bodies; at++) {
        btRigidBody *body = world.add_body(either_shape(world, at), 1, random.point(scene.reach));
        body->setLinearVelocity(random.point(6));
        body->setRestitution(1);
        body->setFriction(0);
        body->setActivationState(DISABLE_DEACTIVATION);
    }
}

void among_static(World &world, const Scene &scene) {
    Random random{7};
    for (int at = 0; at < STATIC_SHAPES; at++)
        world.add_body(&world.crate, 0, random.point(scene.reach))->setRestitution(1);
    flying(world, scene);
}

// Ten layers, dropped on a plane, which never sleep.
void pile(World &world, const Scene &scene) {
    Random random;
    int side = int(std::ceil(std::sqrt(scene.bodies / 10.0)));
    world.add_body(&world.plane, 0, btVector3(0, 0, 0));
    for (int at = 0; at < scene.bodies; at++) {
        btVector3 cell(btScalar(at % side - side / 2), btScalar(at / side / side + 1),
                       btScalar(at / side % side - side / 2));
        world.add_body(&world.crate, 1, cell * btScalar(1.3) + random.point(btScalar(0.14)))
            ->setActivationState(DISABLE_DEACTIVATION);
    }
}

// The mean time of a step.
double run(World &world, const Scene &scene, int steps) {
    double time = 0;
    for (int step = 0; step < steps; step++) {
        auto &bodies = world.dynamics.getNonStaticRigidBodies();
        for (int at = 0; at < bodies.size(); at++) {
            btVector3 position = bodies[at]->getCenterOfMassPosition(), velocity = bodies[at]->getLinearVelocity();
            for (int axis = 0; axis < 3; axis++) {
                if (btFabs(position[axis]) > scene.reach && position[axis] * velocity[axis] > 0) velocity[axis] *= -1;
            }
            bodies[at]->setLinearVelocity(velocity);
        }
        double start = microseconds();
        world.step();
        time += microseconds() - start;
    }
    return time / steps;
}

// The time for the closest hits of rays 20 long, from near random objects.
double cast_rays(World &world, uint64_t round, std::vector<btScalar> &fractions) {
    Random random{round};
    double start = microseconds();
    for (int ray = 0; ray < RAY_COUNT; ray++) {
        const auto &object = world.objects[size_t(random.between(0, btScalar(world.objects.size() - 1)))];
        btVector3 from = object->getWorldTransform().getOrigin() + random.point(3);
        RayHits<btCollisionWorld::ClosestRayResultCallback> hit(from, from + random.point(1).normalized() * 20);
        world.dynamics.rayTest(from, hit.m_rayToWorld, hit);
        fractions.push_back(hit.m_closestHitFraction);
    }
    return microseconds() - start;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

void race(const Scene &scene) {
    btVector3 corner = btVector3(1, 1, 1) * (scene.reach + 5);
    auto *tree = new Metered<btDbvtBroadphase>;
    // Without the tree that it keeps for rays, it steps faster.
    auto *sweep = new Metered<btAxisSweep3>(-corner, corner, 32000, nullptr, true);
    auto *quadrille = new Metered<QuadrilleBroadphase>;
    double **meters[CONTENDERS] = {&tree->time, &sweep->time, &quadrille->time};
    World a(tree), b(sweep), c(quadrille), *worlds[CONTENDERS] = {&a, &b, &c};
    for (World *world : worlds) {
        // Static shapes are then left alone, which is faster with every broad phase.
        world->dynamics.setForceUpdateAllAabbs(false);
        scene.fill(*world, scene);
        run(*world, scene, scene.settling_steps);
    }

    std::vector<double> ratios[WORKS];
    for (int round = 0; round < ROUNDS; round++) {
        b.copy_motion(a);
        c.copy_motion(a);
        double times[WORKS][CONTENDERS] = {};
        PairSet overlaps[CONTENDERS];
        std::vector<btScalar> fractions[CONTENDERS];
        for (int turn = 0; turn < CONTENDERS; turn++) {
            int at = (round + turn) % CONTENDERS;
            World &world = *worlds[at];
            world.dynamics.updateAabbs();
            world.dynamics.computeOverlappingPairs();
            overlaps[at] = world.overlaps();
            if (at != SWEEP) times[RAYS][at] = cast_rays(world, uint64_t(round), fractions[at]);
            // After a jump, all fat boxes are new, and would be left at the same time.
            run(world, scene, STEPS_PER_ROUND);
            times[STEP][at] = run(world, scene, STEPS_PER_ROUND);
            *meters[at] = &times[BROAD][at];
            run(world, scene, STEPS_PER_ROUND);
            *meters[at] = nullptr;
        }
        CHECK(overlaps[QUADRILLE] == overlaps[TREE]);
        for (int ray = 0; ray < RAY_COUNT; ray++)
            CHECK(btFabs(fractions[QUADRILLE][ray] - fractions[TREE][ray]) < 0.01);
        times[RAYS][SWEEP] = INFINITY;
        for (int work = 0; work < WORKS; work++) {
            ratios[work].push_back(std::min(times[work][TREE], times[work][SWEEP]) / times[work][QUADRILLE]);
        }
    }
    std::printf("| %s | %d | %.2f | %.2f | %.2f |\n", scene.name, scene.bodies, median(ratios[BROAD]),
                median(ratios[STEP]), median(ratios[RAYS]));
}

// The bodies fill 2% of the cube.
btScalar reach_for(int bodies) {
    return btScalar(std::cbrt(bodies * 0.76 / 0.02) / 2);
}

} // namespace

int main(int count, char **arguments) {
    const Scene SCENES[] = {
        {"flying", 10, reach_for(10), flying, 30},
        {"flying", 100, reach_for(100), flying, 30},
        {"flying", 3000, reach_for(3000), flying, 30},
        {"flying", 20000, reach_for(20000), flying, 30},
        {"pile", 100, 40, pile, 200},
        {"pile", 1000, 40, pile, 200},
        {"among static", 100, reach_for(STATIC_SHAPES), among_static, 30},
    };
    std::puts("| scene | bodies | broad phase | whole step | rays |");
    std::puts("|---|---:|---:|---:|---:|");
    for (const Scene &scene : SCENES) {
        if (count < 2 || std::atoi(arguments[1]) == scene.bodies) race(scene);
    }
}
