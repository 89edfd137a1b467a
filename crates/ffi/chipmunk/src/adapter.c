// Chipmunk's class of spatial index, and the call that gives a space two of them.
//
// Chipmunk keeps awake shapes in one index, and static and sleeping ones in the other. It locks the space
// around every callback of the user's, so nothing here is edited while a loop is calling back.

#include <quadrille_chipmunk.h>

#include "queries.h"
#include "step.h"

static void index_destroy(cpSpatialIndex *base) {
    Index *index = (Index *)base;
    World *world = index->world;
    members_free(&index->members);
    *(index == world->awake ? &world->awake : &world->resting) = NULL;
    if (world->awake || world->resting) return;
    require(qd_2f64_broad_destroy(world->broad));
    require(qd_2f64_tree_destroy(world->swarm.tree));
    hints_free(&world->swarm.hints);
    cpfree(world->swarm.shapes);
    cpfree(world->swarm.boxes);
    pairs_free(&world->pairs);
    cpfree(world->moves);
    cpfree(world->shapes);
    cpfree(world->boxes);
    cpfree(world);
}

static int index_count(cpSpatialIndex *base) {
    return (int)((Index *)base)->members.count;
}

static void index_each(cpSpatialIndex *base, cpSpatialIndexIteratorFunc visit, void *data) {
    const Members *members = &((Index *)base)->members;
    for (size_t at = 0; at < members->count; at++) {
        const Member *member = &members->list[at];
        // A step comes here to make each shape's box from its body's transform.
        if (members->count > CACHED_SHAPES && at + 2 * AHEAD < members->count) {
            prefetch_shape(member[2 * AHEAD].shape);
            PREFETCH(&member[AHEAD].shape->body->transform.a);
            PREFETCH(&member[AHEAD].shape->body->transform.ty);
        }
        visit(member->shape, data);
    }
}

static cpBool index_contains(cpSpatialIndex *base, void *shape, cpHashValue hash) {
    (void)hash;
    return members_find(&((Index *)base)->members, shape) != NULL;
}

static void index_insert(cpSpatialIndex *base, void *shape, cpHashValue hash) {
    Index *index = (Index *)base;
    if (index_contains(base, shape, hash)) return;
    World *world = index->world;
    Member *member = members_add(&index->members, shape);
    if (world->leaving.shape == shape && world->leaving_id == hash && has_proxy(&world->leaving)) {
        member->proxy = world->leaving.proxy;
        require(qd_2f64_broad_set_proxy(world->broad, member->proxy, proxy_in(index, world->leaving.stored)));
        world->leaving = (Member){0};
    }
    place(index, member);
}

static void index_remove(cpSpatialIndex *base, void *shape, cpHashValue hash) {
    Index *index = (Index *)base;
    World *world = index->world;
    Member *member = members_find(&index->members, shape);
    if (!member) return;
    withdraw(world, &world->leaving);
    leave_swarm(world, member);
    world->leaving = *member;
    world->leaving_id = hash;
    if (has_proxy(member)) world->shapes[member->proxy.index] = NULL;
    members_remove(&index->members, member);
}

static void index_reindex(cpSpatialIndex *base) {
    Index *index = (Index *)base;
    for (size_t at = 0; at < index->members.count; at++) place(index, &index->members.list[at]);
}

// Chipmunk asks this of both indexes, without knowing which has the shape.
static void index_reindex_object(cpSpatialIndex *base, void *shape, cpHashValue hash) {
    (void)hash;
    Member *member = members_find(&((Index *)base)->members, shape);
    if (member) place((Index *)base, member);
}

static cpSpatialIndexClass index_class = {
    .destroy = index_destroy,
    .count = index_count,
    .each = index_each,
    .contains = index_contains,
    .insert = index_insert,
    .remove = index_remove,
    .reindex = index_reindex,
    .reindexObject = index_reindex_object,
    .reindexQuery = find_pairs,
    .query = query_box,
    .segmentQuery = query_segment,
};

static cpBB box_of(void *shape) {
    return cpShapeGetBB(shape);
}

static Index *index_new(World *world, uint32_t side, cpSpatialIndex *resting) {
    Index *index = allocated(cpcalloc(1, sizeof *index));
    *index = (Index){.world = world, .side = side, .members = members_new()};
    cpSpatialIndexInit(&index->base, &index_class, box_of, resting);
    return index;
}

static void adopt_shape(void *shape, void *index) {
    members_add(&((Index *)index)->members, shape);
}

cpBool quadrille_chipmunk_use(cpSpace *space) {
    if (!space || space->locked) return cpFalse;
    if (space->staticShapes->klass == &index_class) return cpTrue;
    World *world = allocated(cpcalloc(1, sizeof *world));
    require(qd_2f64_broad_create(&world->broad));
    require(qd_2f64_broad_set_options(world->broad, (QdOptions){.pair_limit = SIZE_MAX}));
    require(qd_2f64_tree_create(&world->swarm.tree));
    world->segment_callbacks = learn_segment_callbacks();
    world->resting = index_new(world, QD_SIDE_FIXED, NULL);
    world->awake = index_new(world, QD_SIDE_MOVING, &world->resting->base);

    cpSpatialIndexEach(space->staticShapes, adopt_shape, world->resting);
    cpSpatialIndexEach(space->dynamicShapes, adopt_shape, world->awake);
    cpSpatialIndexFree(space->staticShapes);
    cpSpatialIndexFree(space->dynamicShapes);
    space->staticShapes = &world->resting->base;
    space->dynamicShapes = &world->awake->base;
    index_reindex(space->staticShapes);
    index_reindex(space->dynamicShapes);
    return cpTrue;
}
