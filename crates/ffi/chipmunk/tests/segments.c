// Thick segments among moving balls find what a scan of every shape finds, and an index takes any context.

#include <quadrille_chipmunk.h>

#include "common.h"

enum { BALLS = 2000, RADIUS = 5 };

static const cpBB AREA = {0, 0, 1000, 1000};
static cpShape *balls[BALLS];

static void count_hit(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *counts) {
    (void)point, (void)normal, (void)alpha;
    ((int *)counts)[(intptr_t)cpShapeGetUserData(shape)]++;
}

// Returns the number of hits.
static int compare_with_a_scan(cpSpace *space, cpVect a, cpVect b) {
    int counts[BALLS] = {0};
    int hits = 0;
    cpFloat nearest = 1;
    cpSegmentQueryInfo hit;
    cpSpaceSegmentQuery(space, a, b, RADIUS, CP_SHAPE_FILTER_ALL, count_hit, counts);
    for (int at = 0; at < BALLS; at++) {
        CHECK(counts[at] == cpShapeSegmentQuery(balls[at], a, b, RADIUS, &hit));
        nearest = cpfmin(nearest, hit.alpha);
        hits += counts[at];
    }
    cpSpaceSegmentQueryFirst(space, a, b, RADIUS, CP_SHAPE_FILTER_ALL, &hit);
    CHECK(hit.alpha == nearest);
    return hits;
}

static cpFloat count_visit(void *context, void *shape, void *count) {
    (void)context, (void)shape;
    ++*(int *)count;
    return 1;
}

static int visits(cpSpace *space, void *context, cpVect a, cpVect b) {
    int count = 0;
    cpSpatialIndexSegmentQuery(space->dynamicShapes, context, a, b, 1, count_visit, &count);
    return count;
}

static void a_callers_own_context_is_not_read(cpSpace *space) {
    cpVect a = cpv(0, 100), b = cpv(1000, 900);
    cpFloat like_chipmunks[] = {a.x, a.y, b.x, b.y, 500};
    char *one_byte = malloc(1);
    int expected = visits(space, NULL, a, b);
    CHECK(expected > 0 && expected < BALLS / 10);
    CHECK(visits(space, one_byte, a, b) == expected);
    CHECK(visits(space, (void *)(intptr_t)1, a, b) == expected);
    CHECK(visits(space, like_chipmunks, a, b) == expected);
    free(one_byte);
}

int main(void) {
    cpSpace *space = cpSpaceNew();
    CHECK(quadrille_chipmunk_use(space));
    for (intptr_t at = 0; at < BALLS; at++) {
        cpBody *body = add_body(space, point_in(AREA));
        cpBodySetVelocity(body, point_in(cpBBNew(-100, -100, 100, 100)));
        balls[at] = cpSpaceAddShape(space, cpCircleShapeNew(body, RADIUS, cpvzero));
        cpShapeSetUserData(balls[at], (void *)at);
    }
    int hits = 0;
    for (int query = 0; query < 200; query++) {
        if (query % 20 == 19) cpSpaceStep(space, 1.0 / 60);
        cpVect a = point_in(AREA);
        hits += compare_with_a_scan(space, a, point_in(AREA));
    }
    CHECK(hits > 2000);
    a_callers_own_context_is_not_read(space);
    free_space(space);
}
