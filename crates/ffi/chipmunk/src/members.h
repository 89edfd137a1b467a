// The shapes of one index, in a list without gaps, and the way from a shape to its place in that list.

#pragma once

#include "support.h"

typedef struct Member {
    cpShape *shape;
    // Null while it is in the swarm, or its box has a NaN and so overlaps nothing.
    QdHandle proxy;
    // The proxy's box.
    Qd2f64Box stored;
    // After this many steps a fat box that was stretched along the way is made anew, in case the shape has stopped.
    uint32_t steps_left;
    // Its id in the swarm's tree plus one, or 0.
    uint32_t swarm_place;
} Member;

typedef struct Members {
    Member *list;
    size_t count, capacity;
    // Its elements are positions plus one, since null means none.
    cpHashSet *positions;
} Members;

typedef struct MemberKey {
    const Members *members;
    const cpShape *shape;
} MemberKey;

static inline cpBool key_matches(const void *key, const void *element) {
    const MemberKey *wanted = key;
    return wanted->members->list[(uintptr_t)element - 1].shape == wanted->shape;
}

static inline Members members_new(void) {
    return (Members){.positions = cpHashSetNew(0, key_matches)};
}

static inline void members_free(Members *members) {
    cpHashSetFree(members->positions);
    cpfree(members->list);
}

// Null if the shape is not a member.
static inline Member *members_find(const Members *members, const cpShape *shape) {
    MemberKey key = {members, shape};
    uintptr_t element = (uintptr_t)cpHashSetFind(members->positions, shape->hashid, &key);
    return element ? &members->list[element - 1] : NULL;
}

static inline void members_link(Members *members, const Member *member) {
    void *element = (void *)(uintptr_t)(member - members->list + 1);
    MemberKey key = {members, member->shape};
    cpHashSetInsert(members->positions, member->shape->hashid, &key, NULL, element);
}

static inline void members_unlink(Members *members, const Member *member) {
    cpHashSetRemove(members->positions, member->shape->hashid, &(MemberKey){members, member->shape});
}

static inline Member *members_add(Members *members, cpShape *shape) {
    members->list = with_room(members->list, &members->capacity, members->count + 1, sizeof(Member));
    Member *member = &members->list[members->count++];
    *member = (Member){.shape = shape};
    members_link(members, member);
    return member;
}

static inline void members_remove(Members *members, Member *member) {
    Member *last = &members->list[--members->count];
    members_unlink(members, member);
    if (member == last) return;
    members_unlink(members, last);
    *member = *last;
    members_link(members, member);
}
