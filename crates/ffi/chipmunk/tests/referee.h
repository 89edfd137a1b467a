// Compares a space's indexes with Chipmunk's own trees, which it builds afresh in every step.

#pragma once

#include <stdbool.h>
#include <string.h>

#include "common.h"

enum { MOST_SHAPES = 400 };

typedef struct Sighting {
    cpTimestamp step;
    cpCollisionID id;
    cpShape *first;
} Sighting;

static struct Referee {
    // What the test has added. A shape's user data is its position here.
    cpShape *shapes[MOST_SHAPES];
    // The first step of each shape.
    cpTimestamp since[MOST_SHAPES];
    bool was_awake[MOST_SHAPES];
    Sighting sightings[MOST_SHAPES][MOST_SHAPES];
    cpSpatialIndex *awake_tree, *resting_tree;
    cpSpatialIndexClass spy;
    cpSpatialIndexReindexQueryImpl find_pairs;
    cpSpatialIndexQueryFunc collide;
    long reported_pairs, true_pairs, kept_ids, hits, sleepers;
} referee;

static int number_of(const cpShape *shape) {
    return (int)(intptr_t)cpShapeGetUserData(shape);
}

static bool is_awake(const cpShape *shape) {
    return cpBodyGetType(shape->body) != CP_BODY_TYPE_STATIC && !cpBodyIsSleeping(shape->body);
}

static bool has_nan(cpBB bb) {
    return isnan(bb.l) || isnan(bb.b) || isnan(bb.r) || isnan(bb.t);
}

static void free_trees(void) {
    cpSpatialIndexFree(referee.awake_tree);
    cpSpatialIndexFree(referee.resting_tree);
    referee.awake_tree = referee.resting_tree = NULL;
}

// A NaN would spread through the boxes of a tree, so such shapes are left out.
static void build_trees(cpSpace *space) {
    free_trees();
    referee.awake_tree = cpBBTreeNew(space->dynamicShapes->bbfunc, NULL);
    referee.resting_tree = cpBBTreeNew(space->dynamicShapes->bbfunc, NULL);
    int count = 0;
    for (int at = 0; at < MOST_SHAPES; at++) {
        cpShape *shape = referee.shapes[at];
        if (!shape) continue;
        bool awake = is_awake(shape);
        CHECK(cpSpatialIndexContains(space->dynamicShapes, shape, shape->hashid) == awake);
        CHECK(cpSpatialIndexContains(space->staticShapes, shape, shape->hashid) == !awake);
        count++;
        if (has_nan(shape->bb)) continue;
        cpSpatialIndexInsert(awake ? referee.awake_tree : referee.resting_tree, shape, shape->hashid);
    }
    CHECK(cpSpatialIndexCount(space->dynamicShapes) + cpSpatialIndexCount(space->staticShapes) == count);
}

static Sighting *sighting_of(const cpShape *a, const cpShape *b) {
    int i = number_of(a), j = number_of(b);
    return i < j ? &referee.sightings[i][j] : &referee.sightings[j][i];
}

static cpCollisionID note_pair(void *a, void *b, cpCollisionID id, void *space) {
    cpTimestamp step = ((cpSpace *)space)->stamp;
    Sighting *last = sighting_of(a, b);
    CHECK(a != b && last->step != step);
    CHECK(referee.was_awake[number_of(a)] || referee.was_awake[number_of(b)]);
    bool is_new = referee.since[number_of(a)] == step || referee.since[number_of(b)] == step;
    if (last->step && last->step + 1 == step && !is_new) {
        // An id names corners of the first and the second shape, so the two must not change places.
        CHECK(id == last->id && a == last->first);
        referee.kept_ids += id != 0;
    } else {
        CHECK(id == 0);
    }
    id = referee.collide(a, b, id, space);
    *last = (Sighting){step, id, a};
    referee.reported_pairs++;
    return id;
}

static cpCollisionID expect_pair(void *a, void *b, cpCollisionID id, void *space) {
    if (a == b) return id;
    CHECK(sighting_of(a, b)->step == ((cpSpace *)space)->stamp);
    referee.true_pairs += !referee.was_awake[number_of(b)] || number_of(a) < number_of(b);
    return id;
}

// Stands between cpSpaceStep and the index.
static void check_pairs(cpSpatialIndex *index, cpSpatialIndexQueryFunc collide, void *data) {
    cpSpace *space = data;
    build_trees(space);
    for (int at = 0; at < MOST_SHAPES; at++) {
        referee.was_awake[at] = referee.shapes[at] && is_awake(referee.shapes[at]);
        referee.sleepers += referee.shapes[at] && cpBodyIsSleeping(referee.shapes[at]->body);
    }
    referee.collide = collide;
    referee.find_pairs(index, note_pair, space);
    for (int at = 0; at < MOST_SHAPES; at++) {
        cpShape *shape = referee.shapes[at];
        if (!referee.was_awake[at]) continue;
        cpSpatialIndexQuery(referee.awake_tree, shape, shape->bb, expect_pair, space);
        cpSpatialIndexQuery(referee.resting_tree, shape, shape->bb, expect_pair, space);
    }
}

// From now on, each step of the space checks its pairs.
static void watch(cpSpace *space) {
    referee.spy = *space->dynamicShapes->klass;
    referee.find_pairs = referee.spy.reindexQuery;
    referee.spy.reindexQuery = check_pairs;
    space->dynamicShapes->klass = &referee.spy;
}

typedef struct Answers {
    // How often each query found each shape.
    unsigned char point[MOST_SHAPES], box[MOST_SHAPES], segment[MOST_SHAPES], shape[MOST_SHAPES];
    cpFloat nearest, first;
} Answers;

static void count_box(cpShape *shape, void *counts) {
    ((unsigned char *)counts)[number_of(shape)] += !has_nan(shape->bb);
    referee.hits++;
}

static void count_point(cpShape *shape, cpVect point, cpFloat distance, cpVect gradient, void *counts) {
    (void)point, (void)distance, (void)gradient;
    count_box(shape, counts);
}

static void count_segment(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *counts) {
    (void)point, (void)normal, (void)alpha;
    count_box(shape, counts);
}

static void count_shape(cpShape *shape, cpContactPointSet *points, void *counts) {
    (void)points;
    count_box(shape, counts);
}

static void ask(cpSpace *space, cpVect a, cpVect b, cpFloat reach, Answers *answers) {
    memset(answers, 0, sizeof *answers);
    cpPointQueryInfo nearest;
    cpSegmentQueryInfo first;
    cpSpacePointQuery(space, a, reach, CP_SHAPE_FILTER_ALL, count_point, answers->point);
    cpSpaceBBQuery(space, cpBBNewForCircle(b, reach), CP_SHAPE_FILTER_ALL, count_box, answers->box);
    cpSpaceSegmentQuery(space, a, b, 0, CP_SHAPE_FILTER_ALL, count_segment, answers->segment);
    cpSpacePointQueryNearest(space, a, reach, CP_SHAPE_FILTER_ALL, &nearest);
    cpSpaceSegmentQueryFirst(space, a, b, 0, CP_SHAPE_FILTER_ALL, &first);
    answers->nearest = nearest.distance;
    answers->first = first.alpha;

    cpCircleShape probe;
    memset(&probe, 0, sizeof probe);
    cpCircleShapeInit(&probe, cpSpaceGetStaticBody(space), 1, a);
    cpSpaceShapeQuery(space, &probe.shape, count_shape, answers->shape);
}

// Puts every kind of query to the space's indexes and to the trees, which must be current.
static void check_queries(cpSpace *space, cpVect a, cpVect b, cpFloat reach) {
    Answers found, expected;
    ask(space, a, b, reach, &found);
    cpSpatialIndex *awake = space->dynamicShapes, *resting = space->staticShapes;
    space->dynamicShapes = referee.awake_tree;
    space->staticShapes = referee.resting_tree;
    ask(space, a, b, reach, &expected);
    space->dynamicShapes = awake;
    space->staticShapes = resting;
    CHECK(memcmp(&found, &expected, sizeof found) == 0);
}

// Chipmunk's tree misses hits of a thick segment, so this one is checked against every shape.
static void check_thick_segment(cpSpace *space, cpVect a, cpVect b, cpFloat radius) {
    unsigned char found[MOST_SHAPES] = {0};
    cpSegmentQueryInfo hit, first;
    cpSpaceSegmentQuery(space, a, b, radius, CP_SHAPE_FILTER_ALL, count_segment, found);
    cpSpaceSegmentQueryFirst(space, a, b, radius, CP_SHAPE_FILTER_ALL, &first);
    for (int at = 0; at < MOST_SHAPES; at++) {
        cpShape *shape = referee.shapes[at];
        if (!shape || has_nan(shape->bb)) continue;
        CHECK(found[at] == cpShapeSegmentQuery(shape, a, b, radius, &hit));
        CHECK(shape->sensor || first.alpha <= hit.alpha);
    }
}
