// The way for many shapes that keep leaving their fat boxes: each step finds all pairs anew, in the linear tree.
//
// The awake shapes then have no proxies, unless they are added or reindexed between steps. The resting ones keep
// theirs, and join the tree only for its pairs.

#pragma once

#include "world.h"

// A swarm is at least so many, of which half are fast. Where they outgrow the cache, the order of the tree's pairs
// pays in the solver at any speed.
enum { LEAST_SWARM = 200, SAMPLES = 16, STEPS_PER_CHOICE = 32 };
// Pairs of resting shapes are waste, so the tree gives up at so many.
enum { PAIRS_PER_SHAPE = 16 };

static inline bool suits_swarm(const World *world) {
    const Members *awake = &world->awake->members;
    if (awake->count < LEAST_SWARM || world->resting->members.count > 2 * awake->count) return false;
    if (awake->count > CACHED_SHAPES) return true;
    int fast = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        Member member = awake->list[sample * awake->count / SAMPLES];
        if (has_nan(member.shape->bb)) continue;
        fatten(&member);
        fast += member.steps_left > 0;
    }
    // A swarm that is near the line stays one.
    return fast >= (world->swarm.is_on ? SAMPLES / 4 : SAMPLES / 2);
}

// Lists an index's shapes and boxes from the id `first` on, and returns the next id.
static inline size_t gather(World *world, const Index *index, size_t first) {
    Swarm *swarm = &world->swarm;
    Members members = index->members;
    size_t count = first, most = first + members.count;
    swarm->shapes = with_room(swarm->shapes, &swarm->shape_capacity, most, sizeof *swarm->shapes);
    swarm->boxes = with_room(swarm->boxes, &swarm->box_capacity, most, sizeof *swarm->boxes);
    for (size_t at = 0; at < members.count; at++) {
        Member *member = &members.list[at];
        if (at + 2 * AHEAD < members.count) PREFETCH(&member[2 * AHEAD].shape->bb);
        cpBB bb = member->shape->bb;
        bool is_sound = !has_nan(bb);
        if (index == world->awake) {
            withdraw(world, member);
            member->swarm_place = is_sound ? (uint32_t)count + 1 : 0;
        }
        if (!is_sound) continue;
        swarm->shapes[count] = member->shape;
        swarm->boxes[count++] = sound_box(bb);
    }
    return count;
}

// Returns false if there are too many pairs.
static inline bool find_swarm_pairs(World *world, QdTreePairs *found) {
    Swarm *swarm = &world->swarm;
    swarm->awake_ids = gather(world, world->awake, 0);
    size_t count = gather(world, world->resting, swarm->awake_ids);
    require(qd_2f64_tree_set_options(swarm->tree, (QdOptions){.pair_limit = PAIRS_PER_SHAPE * swarm->awake_ids + 1}));
    QdStatus status = qd_2f64_tree_find_pairs(swarm->tree, (QdBoxArray){.first = swarm->boxes, .count = count}, found);
    if (status != QD_ERROR_LIMIT) require(status);
    return status == QD_OK;
}

static inline void meet_swarm(Swarm *swarm, QdTreePairs found, cpSpatialIndexQueryFunc collide, void *data) {
    cpShape **shapes = swarm->shapes;
    for (size_t at = 0; at < found.count; at++) {
        const QdTreePair *pair = &found.pairs[at];
        if (at + AHEAD < found.count) {
            prefetch_pair(shapes[pair[AHEAD].a], shapes[pair[AHEAD].b], shapes[pair[AHEAD / 2].a],
                          shapes[pair[AHEAD / 2].b]);
        }
        cpShape *a = shapes[pair->a], *b = shapes[pair->b];
        // The tree's boxes were clamped, and turned the right way out.
        if (pair->a >= swarm->awake_ids || !boxes_overlap(a->bb, b->bb)) continue;
        if (!is_in_order(a, b)) a = b, b = shapes[pair->a];
        hints_keep(&swarm->hints, a, b, collide(a, b, hints_recall(&swarm->hints, a, b), data));
    }
    hints_end_step(&swarm->hints);
}
