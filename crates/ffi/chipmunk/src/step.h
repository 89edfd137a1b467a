// Hands the narrow phase each pair of shapes whose boxes overlap and of which one is awake.
//
// Every edit comes before the first callback, so a collision handler is free to query the space.

#pragma once

#include "queries.h"

// The most pairs that a step lists at once. A test lowers it.
#ifndef QUADRILLE_CHIPMUNK_PAIR_LIMIT
#define QUADRILLE_CHIPMUNK_PAIR_LIMIT 100000000
#endif

// A box in the tree costs about a tenth of a query, so resting shapes join the awake ones there while they
// are few. Their pairs with each other are waste: if there are too many pairs, they stay out for a while.
enum { RESTING_FOR_AN_AWAKE_SHAPE = 8, PAIRS_FOR_AN_AWAKE_SHAPE = 32, STEPS_APART = 64 };

typedef struct Step {
    World *world;
    cpSpatialIndexQueryFunc collide;
    void *data;
} Step;

static cpCollisionID meet(void *one, void *other, cpCollisionID unused, void *context) {
    const Step *step = context;
    // A collision id names corners of the first shape and of the second, so the two never change places.
    bool in_order = ((cpShape *)one)->hashid < ((cpShape *)other)->hashid;
    cpShape *a = in_order ? one : other, *b = in_order ? other : one;
    Hints *hints = &step->world->hints;
    hints_keep(hints, a, b, step->collide(a, b, hints_recall(hints, a, b), step->data));
    return unused;
}

static cpCollisionID meet_once(void *one, void *other, cpCollisionID unused, void *step) {
    return ((cpShape *)one)->hashid < ((cpShape *)other)->hashid ? meet(one, other, unused, step) : unused;
}

// Meets each pair of the boxes that has an awake shape, or returns false if there are over `limit` pairs.
// They come in Morton order, so a shape's pairs lie together, here and in the solver.
static bool meet_in_tree(Step *step, QdBoxArray boxes, uint64_t limit) {
    World *world = step->world;
    QdTreePairs found;
    limit = limit < QUADRILLE_CHIPMUNK_PAIR_LIMIT ? limit : QUADRILLE_CHIPMUNK_PAIR_LIMIT;
    require(qd_tree_set_options(world->tree, (QdOptions){.pair_limit = (size_t)limit}));
    QdStatus status = qd_tree_find_pairs(world->tree, boxes, &found);
    if (status == QD_ERROR_LIMIT) return false;
    require(status);

    cpShape **shapes = world->shapes;
    for (size_t at = 0; at < found.count; at++) {
        const QdTreePair *pair = &found.pairs[at];
        if (at + AHEAD < found.count && pair[AHEAD].a < world->awake_ids) {
            prefetch_shape(shapes[pair[AHEAD].a]);
            prefetch_shape(shapes[pair[AHEAD].b]);
        }
        if (at + AHEAD / 2 < found.count && pair[AHEAD / 2].a < world->awake_ids) {
            PREFETCH(&shapes[pair[AHEAD / 2].a]->body->constraintList);
            PREFETCH(&shapes[pair[AHEAD / 2].b]->body->constraintList);
        }
        if (pair->a < world->awake_ids) meet(shapes[pair->a], shapes[pair->b], 0, step);
    }
    return true;
}

static void meet_by_queries(Step *step, Index *asked) {
    const Members *awake = &step->world->awake->members;
    cpSpatialIndexQueryFunc visit = asked == step->world->awake ? meet_once : meet;
    for (size_t at = 0; at < awake->count; at++) {
        cpShape *shape = awake->list[at].shape;
        query_box(&asked->base, shape, shape->bb, visit, step);
    }
}

// Each way costs in proportion to the awake shapes and their pairs, however many shapes rest.
static void meet_all(Step *step) {
    World *world = step->world;
    gather_awake(world);
    uint64_t awake = world->awake_ids;
    if (world->steps_apart > 0) {
        world->steps_apart--;
    } else if (world->resting->members.count <= RESTING_FOR_AN_AWAKE_SHAPE * awake) {
        QdBoxArray all = listed(world, gather(world, world->resting, world->awake_ids));
        if (meet_in_tree(step, all, PAIRS_FOR_AN_AWAKE_SHAPE * awake)) return;
        world->steps_apart = STEPS_APART;
    }
    QdBoxArray boxes = listed(world, world->awake_ids);
    if (!meet_in_tree(step, boxes, UINT64_MAX)) {
        // Too many pairs to list can still be visited. This call fails if it is the shapes that are too many.
        require(qd_tree_refresh(world->tree, boxes));
        meet_by_queries(step, world->awake);
    }
    meet_by_queries(step, world->resting);
}

static void find_pairs(cpSpatialIndex *base, cpSpatialIndexQueryFunc collide, void *data) {
    World *world = ((Index *)base)->world;
    follow_shapes(world);
    meet_all(&(Step){world, collide, data});
    hints_end_step(&world->hints);
}
