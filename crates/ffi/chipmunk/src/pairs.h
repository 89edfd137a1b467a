// The pairs of the broad phase, in a list without gaps.

#pragma once

#include "support.h"

typedef struct Pair {
    // The indices of the two handles.
    uint32_t a, b;
    // What the narrow phase said in the last step, or 0.
    cpCollisionID hint;
    uint32_t id;
} Pair;

typedef struct Pairs {
    Pair *list;
    // Where each pair is in the list, by its id.
    uint32_t *positions;
    // The positions of those whose shapes' own boxes overlap.
    uint32_t *close;
    size_t count, capacity, position_capacity, close_capacity;
} Pairs;

static inline void pairs_free(Pairs *pairs) {
    cpfree(pairs->list);
    cpfree(pairs->positions);
    cpfree(pairs->close);
}

static inline void pairs_apply(Pairs *pairs, QdEvents events, cpShape *const *shapes) {
    for (size_t at = 0; at < events.ended_count; at++) {
        uint32_t gap = pairs->positions[events.ended[at].id];
        pairs->list[gap] = pairs->list[--pairs->count];
        pairs->positions[pairs->list[gap].id] = gap;
    }
    size_t count = pairs->count + events.began_count;
    pairs->list = with_room(pairs->list, &pairs->capacity, count, sizeof(Pair));
    pairs->close = with_room(pairs->close, &pairs->close_capacity, count, sizeof(uint32_t));
    for (size_t at = 0; at < events.began_count; at++) {
        QdPair pair = events.began[at];
        size_t ids = (size_t)pair.id + 1;
        pairs->positions = with_room(pairs->positions, &pairs->position_capacity, ids, sizeof(uint32_t));
        pairs->positions[pair.id] = (uint32_t)pairs->count;
        uint32_t a = pair.a.index, b = pair.b.index;
        pairs->list[pairs->count++] =
            is_in_order(shapes[a], shapes[b]) ? (Pair){a, b, 0, pair.id} : (Pair){b, a, 0, pair.id};
    }
}

// Fills `close` and returns its length, with no branch on a pair, since that would be hard to predict.
static inline size_t pairs_find_close(Pairs *pairs, const cpBB *boxes) {
    size_t count = 0;
    for (size_t at = 0; at < pairs->count; at++) {
        Pair *pair = &pairs->list[at];
        uint32_t is_close = boxes_overlap(boxes[pair->a], boxes[pair->b]);
        pair->hint *= is_close;
        pairs->close[count] = (uint32_t)at;
        count += is_close;
    }
    return count;
}
