// A space that only answers queries keeps level memory while shapes come and go.

#include <quadrille_chipmunk.h>

#include "../../tests/heap.h"
#include "common.h"

enum { LIVE = 1000, WARM_UP = 20 * LIVE, ROUNDS = 1000000 };

static cpShape *add_ball(cpSpace *space, cpVect position, cpBodyType type) {
    cpBody *body = add_body(space, position);
    cpBodySetType(body, type);
    return cpSpaceAddShape(space, cpCircleShapeNew(body, 1, cpvzero));
}

static void remove_ball(cpSpace *space, cpShape *ball) {
    cpBody *body = cpShapeGetBody(ball);
    cpSpaceRemoveShape(space, ball);
    cpSpaceRemoveBody(space, body);
    cpShapeFree(ball);
    cpBodyFree(body);
}

// The place where balls are added moves by `drift` in each round.
static void come_and_go(cpFloat drift) {
    cpShape *balls[LIVE];
    size_t warm_bytes = 0;
    cpSpace *space = cpSpaceNew();
    CHECK(quadrille_chipmunk_use(space));
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        cpShape **ball = &balls[round % LIVE];
        cpVect position = point_in(cpBBNewForCircle(cpv(round * drift, 0), 100));
        if (round == WARM_UP) warm_bytes = heap_bytes();
        if (round >= LIVE) remove_ball(space, *ball);
        *ball = add_ball(space, position, round % 2 ? CP_BODY_TYPE_STATIC : CP_BODY_TYPE_KINEMATIC);
        if (round % 3 == 0) cpSpaceReindexShape(space, *ball);
        if (round % 50 == 0) CHECK(cpSpacePointQueryNearest(space, position, 0, CP_SHAPE_FILTER_ALL, NULL));
    }
    CHECK(warm_bytes > 0 && heap_bytes() <= warm_bytes + HEAP_SLACK);
    free_space(space);
}

int main(void) {
    come_and_go(0);
    come_and_go(10);
}
