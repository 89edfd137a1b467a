// Hands the narrow phase each pair of shapes whose boxes overlap and of which one is awake.
//
// Every edit comes before the first callback, so a collision handler is free to query the space.

#pragma once

#include "swarm.h"

static void step_broad_phase(World *world) {
    if (!world->is_edited) return;
    QdEvents events;
    require(qd_2f64_broad_step(world->broad, NULL, NULL, &events));
    pairs_apply(&world->pairs, events, world->shapes);
    world->is_edited = false;
}

static void meet_pairs(World *world, cpSpatialIndexQueryFunc collide, void *data) {
    Pairs *pairs = &world->pairs;
    cpShape **shapes = world->shapes;
    size_t count = pairs_find_close(pairs, world->boxes);
    bool is_large = world->awake->members.count > CACHED_SHAPES;
    for (size_t at = 0; at < count; at++) {
        if (is_large && at + AHEAD < count) {
            const Pair *later = &pairs->list[pairs->close[at + AHEAD]];
            const Pair *sooner = &pairs->list[pairs->close[at + AHEAD / 2]];
            prefetch_pair(shapes[later->a], shapes[later->b], shapes[sooner->a], shapes[sooner->b]);
        }
        Pair *pair = &pairs->list[pairs->close[at]];
        pair->hint = collide(shapes[pair->a], shapes[pair->b], pair->hint, data);
    }
}

// The pairs take their collision ids along.
static void start_swarm(World *world) {
    for (size_t at = 0; at < world->pairs.count; at++) {
        const Pair *pair = &world->pairs.list[at];
        cpShape *a = world->shapes[pair->a], *b = world->shapes[pair->b];
        if (a && b) hints_keep(&world->swarm.hints, a, b, pair->hint);
    }
    hints_end_step(&world->swarm.hints);
    world->swarm.is_on = true;
}

// It comes after the step that has found all pairs anew.
static void end_swarm(World *world) {
    for (size_t at = 0; at < world->pairs.count; at++) {
        Pair *pair = &world->pairs.list[at];
        pair->hint = hints_recall(&world->swarm.hints, world->shapes[pair->a], world->shapes[pair->b]);
    }
    world->swarm.is_on = false;
    world->swarm.awake_ids = 0;
}

static void find_pairs(cpSpatialIndex *base, cpSpatialIndexQueryFunc collide, void *data) {
    World *world = ((Index *)base)->world;
    Swarm *swarm = &world->swarm;
    withdraw(world, &world->leaving);
    bool is_swarm = swarm->is_on;
    if (swarm->steps_to_choice-- == 0) {
        swarm->steps_to_choice = STEPS_PER_CHOICE;
        is_swarm = suits_swarm(world);
    }
    if (is_swarm) {
        if (!swarm->is_on) start_swarm(world);
        QdTreePairs found;
        if (find_swarm_pairs(world, &found)) {
            step_broad_phase(world);
            meet_swarm(swarm, found, collide, data);
            return;
        }
        swarm->steps_to_choice = 16 * STEPS_PER_CHOICE;
    }
    follow_awake(world);
    step_broad_phase(world);
    if (swarm->is_on) end_swarm(world);
    meet_pairs(world, collide, data);
}
