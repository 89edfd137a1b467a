// What the test and the benchmark share: checks, seeded numbers, and the making and freeing of spaces.

#pragma once

#include <chipmunk/chipmunk.h>
#include <chipmunk/chipmunk_structs.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

static uint64_t seed = 1;

// Knuth's linear congruential generator, which is the same on every platform.
static inline cpFloat uniform(cpFloat low, cpFloat high) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (cpFloat)(seed >> 40) / (1 << 24);
}

static inline cpVect point_in(cpBB area) {
    cpFloat x = uniform(area.l, area.r);
    return cpv(x, uniform(area.b, area.t));
}

static inline cpBody *add_body(cpSpace *space, cpVect position) {
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, 0.2));
    cpBodySetPosition(body, position);
    return body;
}

// One of the four thick walls that lie just outside `area`.
static inline cpShape *new_wall(cpSpace *space, cpBB area, int side) {
    cpFloat radius = 2, l = area.l - radius, b = area.b - radius, r = area.r + radius, t = area.t + radius;
    cpVect corners[] = {{l, b}, {r, b}, {r, t}, {l, t}, {l, b}};
    return cpSegmentShapeNew(cpSpaceGetStaticBody(space), corners[side], corners[side + 1], radius);
}

static inline void list_shape(cpShape *shape, void *list) {
    cpShape **first = list;
    cpShapeSetUserData(shape, *first);
    *first = shape;
}

static inline void list_body(cpBody *body, void *list) {
    cpBody **first = list;
    cpBodySetUserData(body, *first);
    *first = body;
}

// Frees a space, and then all that was in it.
static inline void free_space(cpSpace *space) {
    cpShape *shape = NULL;
    cpBody *body = NULL;
    cpSpaceEachShape(space, list_shape, &shape);
    cpSpaceEachBody(space, list_body, &body);
    // cpSpaceFree passes over some sleeping bodies, and would leak their contacts.
    for (cpBody *each = body; each; each = cpBodyGetUserData(each)) cpBodyActivate(each);
    cpSpaceFree(space);
    for (cpShape *next; shape; shape = next) {
        next = cpShapeGetUserData(shape);
        cpShapeFree(shape);
    }
    for (cpBody *next; body; body = next) {
        next = cpBodyGetUserData(body);
        cpBodyFree(body);
    }
}
