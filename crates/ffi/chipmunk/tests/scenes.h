// The scenes of the benchmark. A shape is about 1 across.

#pragma once

#include "common.h"

enum { STATIC_SHAPES = 20000 };

static cpSpace *new_walled_space(cpBB room, cpFloat elasticity) {
    cpSpace *space = cpSpaceNew();
    cpSpaceSetCollisionSlop(space, 0.01);
    seed = 1;
    for (int wall = 0; wall < 4; wall++) {
        cpShapeSetElasticity(cpSpaceAddShape(space, new_wall(space, room, wall)), elasticity);
    }
    return space;
}

// Elastic balls, which move at up to 6 diameters a second along each axis.
static void add_balls(cpSpace *space, cpBB room, int count) {
    for (int ball = 0; ball < count; ball++) {
        cpBody *body = add_body(space, point_in(room));
        cpBodySetVelocity(body, point_in(cpBBNewForCircle(cpvzero, 6)));
        cpShapeSetElasticity(cpSpaceAddShape(space, cpCircleShapeNew(body, uniform(0.25, 0.75), cpvzero)), 1);
    }
}

// Balls that cover 30% of a room.
static cpSpace *new_bouncing(int count) {
    cpFloat side = cpfsqrt(count * cpAreaForCircle(0, 0.5) * 13 / 12 / 0.3);
    cpBB room = cpBBNew(0, 0, side, side);
    cpSpace *space = new_walled_space(room, 1);
    add_balls(space, room, count);
    return space;
}

// Balls in a field of static pegs.
static cpSpace *new_among_static(int count) {
    cpBB room = cpBBNew(0, 0, 420, 420);
    cpSpace *space = new_walled_space(room, 1);
    for (int peg = 0; peg < STATIC_SHAPES; peg++) {
        cpShape *shape = cpCircleShapeNew(cpSpaceGetStaticBody(space), 0.5, point_in(room));
        cpShapeSetElasticity(cpSpaceAddShape(space, shape), 1);
    }
    add_balls(space, room, count);
    return space;
}

// Balls and crates that have fallen on hills of segments, and never sleep.
static cpSpace *new_pile(int count) {
    int columns = 2 * (int)cpfsqrt(count) + 1;
    cpFloat width = 1.5 * columns;
    cpSpace *space = new_walled_space(cpBBNew(0, 0, width, 2 * width + 9), 0);
    cpSpaceSetGravity(space, cpv(0, -10));
    for (cpFloat x = 0; x < width; x += 1) {
        cpVect from = {x, 1 + cpfsin(x / 2)}, to = {x + 1, 1 + cpfsin((x + 1) / 2)};
        cpShapeSetFriction(cpSpaceAddShape(space, cpSegmentShapeNew(cpSpaceGetStaticBody(space), from, to, 0.1)), 1);
    }
    for (int at = 0; at < count; at++) {
        cpBody *body = add_body(space, cpv(1.5 * (at % columns) + uniform(0.6, 0.9), 3 + 1.5 * (at / columns)));
        cpShape *shape = at % 2 ? cpCircleShapeNew(body, 0.5, cpvzero) : cpBoxShapeNew(body, 0.9, 0.9, 0.02);
        cpShapeSetFriction(cpSpaceAddShape(space, shape), 0.7);
    }
    return space;
}
