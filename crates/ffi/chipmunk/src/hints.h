// The collision ids of the last step. The narrow phase gives one for a pair, and next starts from it.

#pragma once

#include <string.h>

#include "support.h"

// Chipmunk numbers shapes as they are added, so a hint cannot pass to a new shape at an old address.
typedef struct Hint {
    cpHashValue a, b;
    // 0 is no hint.
    cpCollisionID id;
} Hint;

typedef struct Hints {
    // Of this step.
    Hint *fresh;
    size_t fresh_count, fresh_capacity;
    // Of the last step: a hash table with linear probing, at most half full. Its size is 0 or a power of two.
    Hint *table;
    size_t size, capacity;
} Hints;

static inline void hints_free(Hints *hints) {
    cpfree(hints->fresh);
    cpfree(hints->table);
}

// The pair's hint, or the empty slot where it belongs.
static inline Hint *hints_slot(const Hints *hints, cpHashValue a, cpHashValue b) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15u;
    for (size_t at = (size_t)((a * golden_ratio + b) * golden_ratio >> 32);; at++) {
        Hint *slot = &hints->table[at & (hints->size - 1)];
        if (!slot->id || (slot->a == a && slot->b == b)) return slot;
    }
}

static inline cpCollisionID hints_recall(const Hints *hints, const cpShape *a, const cpShape *b) {
    return hints->size ? hints_slot(hints, a->hashid, b->hashid)->id : 0;
}

static inline void hints_keep(Hints *hints, const cpShape *a, const cpShape *b, cpCollisionID id) {
    if (!id) return;
    hints->fresh = with_room(hints->fresh, &hints->fresh_capacity, hints->fresh_count + 1, sizeof(Hint));
    hints->fresh[hints->fresh_count++] = (Hint){a->hashid, b->hashid, id};
}

// Forgets the pairs that this step did not see.
static inline void hints_end_step(Hints *hints) {
    hints->size = hints->fresh_count > 0;
    if (!hints->size) return;
    while (hints->size < 2 * hints->fresh_count) hints->size *= 2;
    hints->table = with_room(hints->table, &hints->capacity, hints->size, sizeof(Hint));
    memset(hints->table, 0, hints->size * sizeof(Hint));
    for (size_t at = 0; at < hints->fresh_count; at++) {
        Hint hint = hints->fresh[at];
        *hints_slot(hints, hint.a, hint.b) = hint;
    }
    hints->fresh_count = 0;
}
