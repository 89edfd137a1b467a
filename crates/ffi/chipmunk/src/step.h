// Hands the narrow phase each pair of shapes whose boxes overlap and of which one is awake.
//
// Every edit comes before the first callback, so a collision handler is free to query the space.

#pragma once

#include "world.h"

static void find_pairs(cpSpatialIndex *base, cpSpatialIndexQueryFunc collide, void *data) {
    World *world = ((Index *)base)->world;
    Pairs *pairs = &world->pairs;
    withdraw(world, &world->leaving);
    follow_awake(world);
    if (world->is_edited) {
        QdEvents events;
        require(qd_2f64_broad_step(world->broad, NULL, NULL, &events));
        pairs_apply(pairs, events);
        world->is_edited = false;
    }

    cpShape **shapes = world->shapes;
    size_t count = pairs_find_close(pairs, world->boxes);
    bool is_large = world->awake->members.count > CACHED_SHAPES;
    for (size_t at = 0; at < count; at++) {
        if (is_large && at + AHEAD < count) {
            const Pair *later = &pairs->list[pairs->close[at + AHEAD]], *sooner = &pairs->list[pairs->close[at + AHEAD / 2]];
            prefetch_shape(shapes[later->a]);
            prefetch_shape(shapes[later->b]);
            PREFETCH(&shapes[sooner->a]->body->constraintList);
            PREFETCH(&shapes[sooner->b]->body->constraintList);
        }
        Pair *pair = &pairs->list[pairs->close[at]];
        pair->hint = collide(shapes[pair->a], shapes[pair->b], pair->hint, data);
    }
}
