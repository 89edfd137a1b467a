// The adapter raises no floating-point trap. The inexact one stays off, since Chipmunk raises it in every step.
//
// The balls are sensors and the odd queries go straight to the indexes, since Chipmunk's own code may raise traps.

#define _GNU_SOURCE
#include <fenv.h>
#include <quadrille_chipmunk.h>

#include "common.h"

enum { BALLS = 1100, TRAPS = FE_ALL_EXCEPT & ~FE_INEXACT, SKIPPED = 77 };

static cpCollisionID count_in_box(void *context, void *shape, cpCollisionID id, void *count) {
    (void)context, (void)shape;
    CHECK(fegetexcept() == TRAPS);
    ++*(int *)count;
    return id;
}

static cpFloat count_on_segment(void *context, void *shape, void *count) {
    count_in_box(context, shape, 0, count);
    return 1;
}

static void query(cpSpatialIndex *index, cpBB area) {
    int count = 0;
    cpVect a = point_in(area), b = point_in(area);
    cpVect ends[] = {b, a, {a.x, b.y}, {b.x, a.y}, {1e300, a.y}};
    for (int at = 0; at < 5; at++) cpSpatialIndexSegmentQuery(index, NULL, a, ends[at], 1, count_on_segment, &count);
    cpSpatialIndexQuery(index, NULL, cpBBNewForCircle(a, 0), count_in_box, &count);
    cpSpatialIndexQuery(index, NULL, cpBBNewForCircle(a, INFINITY), count_in_box, &count);
    CHECK(count >= cpSpatialIndexCount(index));
}

static void simulate(cpVect center) {
    cpBB area = cpBBNewForExtents(center, 50, 50);
    cpSpace *space = cpSpaceNew();
    CHECK(quadrille_chipmunk_use(space));
    for (int side = 0; side < 4; side++) cpSpaceAddShape(space, new_wall(space, area, side));
    for (int at = 0; at < BALLS; at++) {
        cpBody *body = add_body(space, point_in(area));
        cpBodySetVelocity(body, point_in(cpBBNew(-9, -9, 9, 9)));
        cpShapeSetSensor(cpSpaceAddShape(space, cpCircleShapeNew(body, at % 3, cpvzero)), cpTrue);
    }
    for (int step = 0; step < 20; step++) {
        query(space->staticShapes, area);
        query(space->dynamicShapes, area);
        CHECK(cpSpaceSegmentQueryFirst(space, center, cpv(center.x, area.t + 9), 1, CP_SHAPE_FILTER_ALL, NULL));
        cpSpaceStep(space, 1.0 / 60);
        cpSpaceReindexStatic(space);
    }
    free_space(space);
}

int main(void) {
    // Many Arm processors have no traps.
    if (feenableexcept(TRAPS) == -1) return SKIPPED;
    simulate(cpvzero);
    simulate(cpv(4e9, -1e9));
}
