// Where the shapes of a space are kept: in one broad phase, in doubles, unless they are a swarm.
//
// Static and sleeping shapes are fixed proxies. An awake shape has a fat box, so the broad phase hears of it only
// when it leaves that.

#pragma once

#include "hints.h"
#include "members.h"
#include "pairs.h"
#include "radius.h"

// A fat box has a margin of this share of the shape's size, and holds its way for some steps, up to some sizes.
#define MARGIN 0.1
enum { STEPS_AHEAD = 12, SIZES_AHEAD = 2 };

// The library takes finite boxes, and probes that start within this. Anything beyond lies on its edge.
#define FARTHEST 1e100

typedef struct World World;

typedef struct Index {
    cpSpatialIndex base;
    World *world;
    uint32_t side;
    Members members;
} Index;

// See swarm.h.
typedef struct Swarm {
    bool is_on;
    uint32_t steps_to_choice;
    Qd2f64Tree *tree;
    // By id in the tree. A shape is null once it has been removed or reindexed.
    cpShape **shapes;
    Qd2f64Box *boxes;
    size_t shape_capacity, box_capacity;
    // Ids from here on are resting shapes.
    size_t awake_ids;
    Hints hints;
} Swarm;

// What a space's two indexes share.
struct World {
    Index *awake, *resting;
    Qd2f64Broad *broad;
    // Whether the broad phase has changed since its last step.
    bool is_edited;
    // By the index of a proxy's handle: its shape, which is null once removed, and that shape's own box.
    cpShape **shapes;
    cpBB *boxes;
    size_t shape_capacity, box_capacity;
    // The shape that was removed last keeps its proxy for now. One that sleeps or wakes is added again at once,
    // to the other index, and so keeps its pairs.
    Member leaving;
    cpHashValue leaving_id;
    Pairs pairs;
    Swarm swarm;
    Qd2f64Move *moves;
    size_t move_capacity;
    SegmentCallbacks segment_callbacks;
};

static inline bool has_nan(cpBB bb) {
    return isunordered(bb.l, bb.r) || isunordered(bb.b, bb.t);
}

static inline double in_range(double value) {
    return value < -FARTHEST ? -FARTHEST : value > FARTHEST ? FARTHEST : value;
}

// A negative radius turns a box inside out.
static inline Qd2f64Box sound_box(cpBB bb) {
    return (Qd2f64Box){in_range(cpfmin(bb.l, bb.r)), in_range(cpfmin(bb.b, bb.t)), in_range(cpfmax(bb.l, bb.r)),
                       in_range(cpfmax(bb.b, bb.t))};
}

// Returns whether it went beyond the margin.
static inline bool stretch(double *min, double *max, double way) {
    double size = *max - *min, margin = MARGIN * size, most = SIZES_AHEAD * size;
    // A NaN way gives the margin.
    *min -= -way > margin ? -way < most ? -way : most : margin;
    *max += way > margin ? way < most ? way : most : margin;
    return fabs(way) > margin;
}

static inline void fatten(Member *member) {
    const cpShape *shape = member->shape;
    Qd2f64Box box = sound_box(shape->bb);
    cpVect way = cpvmult(shape->body->v, shape->space ? STEPS_AHEAD * shape->space->curr_dt : 0);
    bool along_x = stretch(&box.min_x, &box.max_x, way.x), along_y = stretch(&box.min_y, &box.max_y, way.y);
    member->stored = box;
    member->steps_left = along_x || along_y ? 4 * STEPS_AHEAD : 0;
}

static inline bool has_proxy(const Member *member) {
    return member->proxy.generation != 0;
}

static inline void leave_swarm(World *world, Member *member) {
    if (member->swarm_place) world->swarm.shapes[member->swarm_place - 1] = NULL;
    member->swarm_place = 0;
}

static inline void withdraw(World *world, Member *member) {
    if (!has_proxy(member)) return;
    require(qd_2f64_broad_remove(world->broad, member->proxy));
    world->shapes[member->proxy.index] = NULL;
    member->proxy = (QdHandle){0};
    world->is_edited = true;
}

static inline Qd2f64Proxy proxy_in(const Index *index, Qd2f64Box box) {
    return index == index->world->awake ? qd_2f64_proxy_moving(box) : qd_2f64_proxy_fixed(box);
}

// Gives a member a proxy around its shape's present box.
static inline void place(Index *index, Member *member) {
    World *world = index->world;
    cpShape *shape = member->shape;
    leave_swarm(world, member);
    if (has_nan(shape->bb)) {
        withdraw(world, member);
        return;
    }
    member->stored = sound_box(shape->bb);
    if (index == world->awake) fatten(member);
    require(has_proxy(member) ? qd_2f64_broad_update(world->broad, member->proxy, member->stored)
                              : qd_2f64_broad_insert(world->broad, proxy_in(index, member->stored), 0, &member->proxy));
    size_t slot = member->proxy.index;
    world->shapes = with_room(world->shapes, &world->shape_capacity, slot + 1, sizeof *world->shapes);
    world->boxes = with_room(world->boxes, &world->box_capacity, slot + 1, sizeof *world->boxes);
    world->shapes[slot] = shape;
    world->boxes[slot] = shape->bb;
    world->is_edited = true;
}

// Notes the box of each awake shape, and moves the proxies of those that have left their fat boxes.
static inline void follow_awake(World *world) {
    Members members = world->awake->members;
    world->moves = with_room(world->moves, &world->move_capacity, members.count, sizeof *world->moves);
    size_t count = 0;
    for (size_t at = 0; at < members.count; at++) {
        Member *member = &members.list[at];
        if (at + 2 * AHEAD < members.count) PREFETCH(&member[2 * AHEAD].shape->bb);
        cpBB bb = member->shape->bb;
        if (!has_proxy(member) || has_nan(bb)) {
            place(world->awake, member);
            continue;
        }
        world->boxes[member->proxy.index] = bb;
        Qd2f64Box fat = member->stored;
        bool is_inside = (fat.min_x <= bb.l) & (fat.min_y <= bb.b) & (bb.r <= fat.max_x) & (bb.t <= fat.max_y);
        bool is_due = member->steps_left == 1;
        member->steps_left -= member->steps_left > 0;
        if (is_inside & !is_due) continue;
        fatten(member);
        world->moves[count++] = (Qd2f64Move){member->proxy, member->stored};
    }
    if (count == 0) return;
    require(qd_2f64_broad_update_many(world->broad, world->moves, count));
    world->is_edited = true;
}
