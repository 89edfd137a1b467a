// Growing arrays, the overlap test, prefetching, and the errors that Chipmunk gives an index no way to report.

#pragma once

#include <chipmunk/chipmunk_private.h>
#include <quadrille_2f64.h>

// The adapter checks what it passes, so this fails only at the library's most objects, or on a bug. Like
// Chipmunk's own checks, it prints a message and aborts, since going on would lose collisions.
static inline void require(QdStatus status) {
    cpAssertHard(status == QD_OK, "Quadrille: %s", qd_last_error());
}

static inline void *allocated(void *memory) {
    cpAssertHard(memory, "Quadrille: out of memory");
    return memory;
}

// Returns `items`, moved if need be to have room for `count` of them.
static inline void *with_room(void *items, size_t *capacity, size_t count, size_t item_size) {
    if (count <= *capacity) return items;
    *capacity = count + count / 2;
    return allocated(*capacity <= SIZE_MAX / item_size ? cprealloc(items, *capacity * item_size) : NULL);
}

// As cpBBIntersects, without its branches.
static inline bool boxes_overlap(cpBB a, cpBB b) {
    return (a.l <= b.r) & (b.l <= a.r) & (a.b <= b.t) & (b.b <= a.t);
}

// How many turns of a loop ahead its memory is fetched, and how many shapes stay in the cache without that.
enum { AHEAD = 12, CACHED_SHAPES = 2000 };

#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PREFETCH(address) (void)(address)
#endif

// What a step reads first of a shape: its body, box, filter and number, and the geometry that follows it.
static inline void prefetch_shape(const cpShape *shape) {
    PREFETCH(&shape->body);
    PREFETCH(&shape->bb.t);
    PREFETCH(&shape->filter);
    PREFETCH(&shape->hashid);
    PREFETCH(&((const cpCircleShape *)shape)->r);
}

// Fetches the shapes of a later pair, and the bodies of a sooner one, whose shapes have arrived.
static inline void prefetch_pair(const cpShape *later_a, const cpShape *later_b, const cpShape *a, const cpShape *b) {
    prefetch_shape(later_a);
    prefetch_shape(later_b);
    PREFETCH(&a->body->constraintList);
    PREFETCH(&b->body->constraintList);
}

// A collision id names corners of the first shape and of the second, so a pair always comes in this order.
static inline bool is_in_order(const cpShape *a, const cpShape *b) {
    return a->hashid < b->hashid;
}
