// Chipmunk's box and segment queries, of which it makes its others. They write nothing.

#pragma once

#include <float.h>

#include "world.h"

// So few, such as the walls of a room, are tested in less time than a call of the library takes.
enum { FEW_SHAPES = 16 };

static inline bool has_swarm(const Index *index) {
    return index == index->world->awake && index->world->swarm.awake_ids > 0;
}

// Null if a query must pass over the id.
static inline cpShape *swarm_shape(const Swarm *swarm, uint32_t id) {
    return id < swarm->awake_ids ? swarm->shapes[id] : NULL;
}

typedef struct BoxQuery {
    const World *world;
    cpBB bb;
    void *object;
    cpSpatialIndexQueryFunc visit;
    void *data;
} BoxQuery;

static bool visit_in_box(QdHandle proxy, uint64_t value, void *context) {
    (void)value;
    const BoxQuery *query = context;
    cpShape *shape = query->world->shapes[proxy.index];
    if (shape && boxes_overlap(query->bb, query->world->boxes[proxy.index])) {
        query->visit(query->object, shape, 0, query->data);
    }
    return true;
}

static bool visit_id_in_box(uint32_t id, void *context) {
    const BoxQuery *query = context;
    cpShape *shape = swarm_shape(&query->world->swarm, id);
    if (shape) query->visit(query->object, shape, 0, query->data);
    return true;
}

static void query_box(cpSpatialIndex *base, void *object, cpBB bb, cpSpatialIndexQueryFunc visit,
                      void *data) {
    const Index *index = (Index *)base;
    if (has_nan(bb)) return;
    BoxQuery query = {index->world, bb, object, visit, data};
    if (index->members.count <= FEW_SHAPES && !has_swarm(index)) {
        for (size_t at = 0; at < index->members.count; at++) {
            if (has_proxy(&index->members.list[at])) visit_in_box(index->members.list[at].proxy, 0, &query);
        }
        return;
    }
    Qd2f64Region region = qd_2f64_region_box(sound_box(bb));
    if (has_swarm(index)) require(qd_2f64_tree_query(index->world->swarm.tree, region, visit_id_in_box, &query));
    if (has_swarm(index) && !index->world->is_edited) return;
    require(qd_2f64_broad_query(index->world->broad, region, index->side, QD_MASK_ALL, visit_in_box, &query));
}

typedef struct SegmentQuery {
    const World *world;
    void *object;
    cpSpatialIndexSegmentQueryFunc visit;
    void *data;
} SegmentQuery;

static double visit_on_segment(QdHandle proxy, uint64_t value, double distance, void *context) {
    (void)value, (void)distance;
    const SegmentQuery *query = context;
    cpShape *shape = query->world->shapes[proxy.index];
    return shape ? query->visit(query->object, shape, query->data) : INFINITY;
}

static double visit_id_on_segment(uint32_t id, double distance, void *context) {
    (void)distance;
    const SegmentQuery *query = context;
    cpShape *shape = swarm_shape(&query->world->swarm, id);
    return shape ? query->visit(query->object, shape, query->data) : INFINITY;
}

static void query_segment(cpSpatialIndex *base, void *object, cpVect a, cpVect b, cpFloat reach,
                          cpSpatialIndexSegmentQueryFunc visit, void *data) {
    const Index *index = (Index *)base;
    const World *world = index->world;
    if (has_nan(cpBBNew(a.x, a.y, b.x, b.y))) return;
    double size = fabs(a.x) + fabs(a.y) + fabs(b.x) + fabs(b.y);
    double radius = segment_radius(&world->segment_callbacks, visit, object);
    // Clamping would bend a segment that is too far, so then every shape is tried.
    bool is_too_far = !isless(size + radius, FARTHEST);
    // This covers the rounding of the start and of the direction.
    radius += 4 * DBL_EPSILON * (size + radius);
    if (is_too_far || index->members.count <= FEW_SHAPES) {
        cpBB around = {cpfmin(a.x, b.x) - radius, cpfmin(a.y, b.y) - radius, cpfmax(a.x, b.x) + radius,
                       cpfmax(a.y, b.y) + radius};
        for (size_t at = 0; at < index->members.count; at++) {
            cpShape *shape = index->members.list[at].shape;
            if (!has_nan(shape->bb) && (is_too_far || boxes_overlap(around, shape->bb))) visit(object, shape, data);
        }
        return;
    }
    Qd2f64Box start = {a.x - radius, a.y - radius, a.x + radius, a.y + radius};
    Qd2f64Probe probe = qd_2f64_probe_sweep(start, (double)b.x - a.x, (double)b.y - a.y, reach);
    probe.any_order = true;
    SegmentQuery query = {world, object, visit, data};
    if (has_swarm(index)) require(qd_2f64_tree_cast(world->swarm.tree, probe, visit_id_on_segment, &query));
    if (has_swarm(index) && !world->is_edited) return;
    require(qd_2f64_broad_cast(world->broad, probe, index->side, QD_MASK_ALL, visit_on_segment, &query));
}
