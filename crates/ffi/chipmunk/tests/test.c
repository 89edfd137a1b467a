// Simulates balls and polygons on the adapter, while the referee checks every step and every query.

#include <quadrille_chipmunk.h>

// It needs chipmunk.h to come first.
#include <chipmunk/chipmunk_unsafe.h>

#include "referee.h"

enum { WALLS = 4, CROWD = 150 };

static cpBB room;

static void add_shape(cpSpace *space, int number, cpShape *shape) {
    cpShapeSetUserData(shape, (void *)(intptr_t)number);
    cpShapeSetFriction(shape, 0.9);
    referee.shapes[number] = cpSpaceAddShape(space, shape);
    referee.since[number] = space->stamp + 1;
}

static void add_piece(cpSpace *space, int number) {
    cpBody *body = add_body(space, point_in(room));
    cpFloat size = uniform(0.3, 0.7);
    cpBodySetAngle(body, uniform(0, 6));
    add_shape(space, number,
              number % 2 ? cpCircleShapeNew(body, size, cpvzero) : cpBoxShapeNew(body, 2 * size, 1, 0.02));
}

static void remove_piece(cpSpace *space, int number) {
    cpShape *shape = referee.shapes[number];
    cpBody *body = shape->body;
    cpSpaceRemoveShape(space, shape);
    cpSpaceRemoveBody(space, body);
    cpShapeFree(shape);
    cpBodyFree(body);
    referee.shapes[number] = NULL;
}

// A walled room with a crowd in it, on Chipmunk's own index.
static cpSpace *new_room(cpVect center, int crowd) {
    memset(&referee, 0, sizeof referee);
    room = cpBBNewForExtents(center, 15, 10);
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -20));
    cpSpaceSetIterations(space, 4);
    cpSpaceSetSleepTimeThreshold(space, 0.2);
    for (int wall = 0; wall < WALLS; wall++) add_shape(space, wall, new_wall(space, room, wall));
    for (int piece = 0; piece < crowd; piece++) add_piece(space, WALLS + piece);
    return space;
}

static void turn_on(cpSpace *space) {
    CHECK(quadrille_chipmunk_use(space));
    watch(space);
}

static void close_room(cpSpace *space) {
    free_trees();
    free_space(space);
}

static void check_some_queries(cpSpace *space) {
    cpVect a = point_in(room), b = point_in(room);
    check_queries(space, a, b, uniform(0, 3));
    check_queries(space, a, cpv(a.x, room.b - 9), 0);
    check_queries(space, cpv(room.l - 9, b.y), b, 0);
}

static void run(cpSpace *space, int steps) {
    for (int step = 0; step < steps; step++) {
        build_trees(space);
        check_some_queries(space);
        cpSpaceStep(space, 1.0 / 60);
    }
}

static cpBool query_on_contact(cpArbiter *arbiter, cpSpace *space, void *calls) {
    CP_ARBITER_GET_BODIES(arbiter, a, b);
    if ((*(long *)calls)++ % 16 == 0) check_queries(space, a->p, cpvadd(a->p, cpvadd(b->v, cpv(1, 2))), 1);
    return cpTrue;
}

// One of the edits that reach an index.
static void disturb(cpSpace *space, int kind) {
    int number = WALLS + (int)uniform(0, CROWD);
    if (!referee.shapes[number]) {
        add_piece(space, number);
        return;
    }
    cpBody *body = referee.shapes[number]->body;
    bool is_static = cpBodyGetType(body) == CP_BODY_TYPE_STATIC;
    switch (kind % 6) {
    case 0:
        remove_piece(space, number);
        break;
    case 1:
        remove_piece(space, number);
        add_piece(space, number);
        break;
    case 2:
        cpBodySetPosition(body, point_in(room));
        cpSpaceReindexShapesForBody(space, body);
        break;
    case 3:
        // Chipmunk does not wake a body whose type changes, nor what sleeps on it.
        cpBodyActivate(body);
        if (is_static) cpBodyActivateStatic(body, NULL);
        cpBodySetType(body, is_static ? CP_BODY_TYPE_KINEMATIC : CP_BODY_TYPE_STATIC);
        break;
    case 4:
        if (is_static) cpBodySetPosition(body, point_in(room));
        cpSpaceReindexStatic(space);
        break;
    default:
        cpShapeSetSensor(referee.shapes[number], cpTrue);
    }
}

static void a_crowd_settles_sleeps_and_is_disturbed(cpVect center) {
    cpSpace *space = new_room(center, CROWD);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(space);
    for (int step = 0; step < 20; step++) cpSpaceStep(space, 1.0 / 60);
    add_piece(space, WALLS + CROWD);
    cpBodySleep(referee.shapes[WALLS + CROWD]->body);
    turn_on(space);
    long calls = 0;
    handler->preSolveFunc = query_on_contact;
    handler->userData = &calls;

    cpSpaceSetIdleSpeedThreshold(space, 2);
    run(space, 200);
    CHECK(cpSpatialIndexCount(space->dynamicShapes) < CROWD / 2);
    for (int edit = 0; edit < 120; edit++) {
        disturb(space, edit);
        run(space, 1);
    }
    CHECK(calls > 1000 && referee.kept_ids > 1000 && referee.sleepers > 1000 && referee.hits > 1000);
    // Far from the origin, too, no pair is reported in vain.
    CHECK(referee.true_pairs > 10000 && referee.reported_pairs == referee.true_pairs);
    close_room(space);
}

// The adapter changes its way with the speed of the crowd, and when resting shapes make too many pairs.
static void a_large_crowd_speeds_up_and_slows_down(void) {
    enum { SWARM = 280 };
    cpSpace *space = new_room(cpvzero, SWARM);
    cpSpaceSetGravity(space, cpvzero);
    cpSpaceSetSleepTimeThreshold(space, INFINITY);
    turn_on(space);
    for (int step = 0; step < 180; step++) {
        cpFloat speed = step / 40 % 2 ? 0.01 : 9;
        for (int number = WALLS; number < WALLS + SWARM; number++) {
            cpBody *body = referee.shapes[number] ? referee.shapes[number]->body : NULL;
            if (body && cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC)
                cpBodySetVelocity(body, point_in(cpBBNewForCircle(cpvzero, speed)));
        }
        for (int number = 300; step == 175 && number < MOST_SHAPES; number++) {
            add_shape(space, number, cpCircleShapeNew(cpSpaceGetStaticBody(space), 2, cpvzero));
            cpShapeSetSensor(referee.shapes[number], cpTrue);
        }
        if (step % 2) disturb(space, step / 2);
        run(space, 1);
    }
    CHECK(referee.kept_ids > 1000 && referee.reported_pairs == referee.true_pairs);
    close_room(space);
}

static void a_space_empties_and_fills_elsewhere(void) {
    cpSpace *space = new_room(cpvzero, 0);
    turn_on(space);
    run(space, 2);
    for (int round = 0; round < 4; round++) {
        for (int piece = 0; piece < CROWD; piece++) add_piece(space, WALLS + piece);
        run(space, 5);
        for (int piece = 0; piece < CROWD; piece++) remove_piece(space, WALLS + piece);
        run(space, round % 2);
        room = cpBBOffset(room, cpv(3e9, -1e8));
    }
    CHECK(referee.reported_pairs == referee.true_pairs);
    close_room(space);
}

static void shapes_that_rest_on_one_spot_hide_no_pair(void) {
    cpSpace *space = new_room(cpvzero, 30);
    turn_on(space);
    for (int number = 100; number < 200; number++) {
        add_shape(space, number, cpCircleShapeNew(cpSpaceGetStaticBody(space), 4, cpvzero));
        cpShapeSetSensor(referee.shapes[number], cpTrue);
    }
    run(space, 70);
    CHECK(referee.true_pairs > 1000);
    close_room(space);
}

static void bad_boxes_hide_no_other_shape(void) {
    static const cpFloat RADII[] = {NAN, INFINITY, 1e300, NAN, -0.5, 0, 1e30, 0.5};
    cpSpace *space = new_room(cpvzero, 40);
    turn_on(space);
    // Chipmunk's narrow phase cannot take such shapes, so they collide with nothing.
    int odd[] = {100, 101, 102};
    cpBody *bodies[] = {cpSpaceGetStaticBody(space), add_body(space, cpv(1, 2)), add_body(space, cpv(3, 2))};
    for (int at = 0; at < 3; at++) {
        add_shape(space, odd[at], cpCircleShapeNew(bodies[at], RADII[at], cpvzero));
        cpShapeSetFilter(referee.shapes[odd[at]], CP_SHAPE_FILTER_NONE);
    }
    for (int round = 0; round < 8; round++) {
        run(space, 2);
        for (int at = 0; at < 3; at++) {
            cpCircleShapeSetRadius(referee.shapes[odd[at]], RADII[(round + at) % 8]);
            if (at == 0 || round % 2) cpSpaceReindexShape(space, referee.shapes[odd[at]]);
        }
        if (round == 3) cpBodySleep(bodies[1]);
        if (round == 4) cpBodyActivate(bodies[1]);
    }
    remove_piece(space, odd[2]);
    run(space, 2);
    CHECK(referee.true_pairs > 200);
    close_room(space);
}

static void odd_queries_agree(void) {
    cpSpace *space = new_room(cpvzero, CROWD);
    turn_on(space);
    build_trees(space);
    cpVect inside = referee.shapes[WALLS]->body->p;
    check_queries(space, inside, inside, 0);
    check_queries(space, inside, cpv(1, 1), INFINITY);
    check_queries(space, inside, cpv(1e12, 3e11), 1e300);
    check_queries(space, cpv(-1e6, 1), cpv(1e6, 2), -1);
    check_queries(space, cpv(1e300, 0), cpv(1e300, 1e300), 1);
    CHECK(!cpSpaceSegmentQueryFirst(space, cpv(NAN, 0), inside, 0, CP_SHAPE_FILTER_ALL, NULL));
    CHECK(!cpSpacePointQueryNearest(space, cpv(NAN, 0), 1, CP_SHAPE_FILTER_ALL, NULL));
    CHECK(cpSpaceSegmentQueryFirst(space, inside, cpv(1e60, 0), 0, CP_SHAPE_FILTER_ALL, NULL));
    close_room(space);
}

static void thick_segments_find_all(void) {
    cpSpace *space = new_room(cpv(1e5, 0), CROWD);
    CHECK(quadrille_chipmunk_use(space));
    for (int query = 0; query < 200; query++) {
        if (query % 4 == 0) disturb(space, query / 4);
        cpVect a = point_in(room), b = point_in(room);
        check_thick_segment(space, a, query % 10 ? b : a, uniform(0, 2));
    }
    CHECK(referee.hits > 1000);
    static const cpFloat ODD_RADII[] = {-3, 1e300, INFINITY, NAN};
    for (int at = 0; at < 4; at++) check_thick_segment(space, point_in(room), point_in(room), ODD_RADII[at]);
    close_room(space);
}

static void expect_refusal(cpShape *shape, void *unused) {
    (void)unused;
    CHECK(!quadrille_chipmunk_use(cpShapeGetSpace(shape)));
}

static void it_turns_on_when_unlocked_and_off_again(void) {
    cpSpace *space = new_room(cpvzero, 40);
    CHECK(!quadrille_chipmunk_use(NULL));
    cpSpaceEachShape(space, expect_refusal, NULL);
    CHECK(quadrille_chipmunk_use(space) && quadrille_chipmunk_use(space));
    cpSpaceUseSpatialHash(space, 2, 100);
    CHECK(cpSpatialIndexCount(space->dynamicShapes) == 40);
    CHECK(cpSpatialIndexCount(space->staticShapes) == WALLS);
    turn_on(space);
    run(space, 10);
    close_room(space);
}

int main(void) {
    a_crowd_settles_sleeps_and_is_disturbed(cpvzero);
    a_crowd_settles_sleeps_and_is_disturbed(cpv(4e9, -1e9));
    a_large_crowd_speeds_up_and_slows_down();
    a_space_empties_and_fills_elsewhere();
    shapes_that_rest_on_one_spot_hide_no_pair();
    bad_boxes_hide_no_other_shape();
    odd_queries_agree();
    thick_segments_find_all();
    it_turns_on_when_unlocked_and_off_again();
    return 0;
}
