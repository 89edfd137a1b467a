// What every face has, against brute force. It is compiled once for each.
#include "face.h"

enum { COUNT = 400, QUERIES = 40 };

static Box boxes[COUNT];
static QdFilter filters[COUNT];
static QdHandle handles[COUNT];
static TYPE(Tree) * tree;
static TYPE(Broad) * broad;
static const QdBoxArray ALL = {boxes, COUNT, 0, false};

static void fill(void) {
    OK(QD(broad_clear)(broad));
    for (int i = 0; i < COUNT; i++) {
        boxes[i] = any_box();
        filters[i] = (QdFilter){1u << below(3), 1 + below(7), below(4)};
        TYPE(Proxy) proxy = QD(proxy_moving)(boxes[i].box);
        proxy.category = filters[i].category, proxy.mask = filters[i].mask, proxy.group = filters[i].group;
        OK(QD(broad_insert)(broad, proxy, i, &handles[i]));
    }
    OK(QD(tree_refresh_filtered)(tree, ALL, filters));
}

// Checks the pairs among the boxes before `split` and those from it on or, at 0, among all.
static size_t check_pairs(QdTreePairs found, double distance, int split) {
    static bool listed[COUNT][COUNT];
    memset(listed, 0, sizeof listed);
    for (size_t i = 0; i < found.count; i++) listed[found.pairs[i].a][found.pairs[i].b + split] = true;
    size_t count = 0;
    for (int a = 0; a < (split ? split : COUNT); a++) {
        for (int b = split ? split : a + 1; b < COUNT; b++) {
            bool pairs = squared_gap(boxes[a], boxes[b]) <= distance * distance && may_pair(filters[a], filters[b]);
            CHECK(listed[a][b] == pairs);
            count += pairs;
        }
    }
    CHECK(count == found.count && count > 10);
    return count;
}

static void pairs_of_every_kind(void) {
    QdTreePairs found;
    QdEvents events;
    OK(QD(tree_find_pairs_filtered)(tree, ALL, filters, &found));
    OK(QD(broad_step)(broad, NULL, NULL, &events));
    CHECK(check_pairs(found, 0, 0) == events.began_count);
    OK(QD(tree_pairs_within)(tree, 2.5, &found));
    check_pairs(found, 2.5, 0);
    CHECK(QD(tree_pairs_within)(tree, -1, &found) != QD_OK);

    TYPE(Tree) * other;
    OK(QD(tree_create)(&other));
    OK(QD(tree_refresh_filtered)(tree, (QdBoxArray){boxes, 150, 0, false}, filters));
    OK(QD(tree_refresh_filtered)(other, (QdBoxArray){boxes + 150, COUNT - 150, 0, false}, filters + 150));
    OK(QD(tree_pairs_with)(tree, other, &found));
    check_pairs(found, 0, 150);
    OK(QD(tree_destroy)(other));
}

static bool tick(uint32_t id, void *counts) {
    ((int *)counts)[id]++;
    return true;
}

static void windows_alone_and_in_batches(TYPE(Batch) * batch) {
    TYPE(Box) windows[QUERIES];
    for (int i = 0; i < QUERIES; i++) windows[i] = any_box().box;
    for (int way = 0; way < 2; way++) {
        QdAnswers answers;
        OK(way ? QD(tree_query_many)(tree, windows, QUERIES, 5, batch, &answers)
               : QD(broad_query_many)(broad, windows, QUERIES, QD_SIDE_BOTH, 5, batch, &answers));
        CHECK(answers.starts[QUERIES] > 10);
        for (int i = 0; i < QUERIES; i++) {
            int counts[COUNT] = {0};
            OK(QD(tree_query_among)(tree, QD(region_box)(windows[i]), 5, tick, counts));
            for (size_t at = answers.starts[i]; at < answers.starts[i + 1]; at++) counts[answers.values[at]]++;
            for (int id = 0; id < COUNT; id++) {
                bool is_in = squared_gap((Box){windows[i]}, boxes[id]) == 0 && filters[id].category & 5;
                CHECK(counts[id] == 2 * is_in);
            }
        }
    }
}

typedef struct Cast {
    int hits, most;
    bool shortens;
    double nearest;
} Cast;

static double note_hit(uint32_t id, double distance, void *context) {
    (void)id;
    Cast *cast = context;
    cast->nearest = fmin(cast->nearest, distance);
    return ++cast->hits == cast->most ? -1 : cast->shortens ? distance : INFINITY;
}

static double note_first(uint32_t id, double distance, void *first) {
    (void)distance;
    *(uint32_t *)first = id;
    return -1;
}

// The directions are powers of two or 0, so the distances are exact.
static void rays_alone_and_in_batches(TYPE(Batch) * batch) {
    TYPE(Probe) probes[QUERIES];
    double nearest[QUERIES];
    int total = 0;
    for (int i = 0; i < QUERIES; i++) {
        double from[AXES], way[AXES];
        for (int axis = 0; axis < AXES; axis++)
            from[axis] = ORIGIN + below(SIDE) + 0.25, way[axis] = (double)below(5) - 2;
        int hits = 0;
        nearest[i] = INFINITY;
        for (int id = 0; id < COUNT; id++) {
            double distance = entry(from, way, boxes[id]);
            hits += distance <= 20;
            if (distance <= 20) nearest[i] = fmin(nearest[i], distance);
        }
        total += hits;
        probes[i] = QD(probe_ray)(EACH(from), EACH(way), 20);
        for (int kind = 0; kind < 6; kind++) {
            TYPE(Probe) probe = probes[i];
            probe.any_order = kind % 2;
            Cast cast = {0, kind / 2 == 1 ? 2 : -1, kind / 2 == 2, INFINITY};
            OK(QD(tree_cast)(tree, probe, note_hit, &cast));
            if (!cast.shortens) CHECK(cast.hits == (cast.most == 2 && hits > 2 ? 2 : hits));
            if (cast.most < 0) CHECK(cast.nearest == nearest[i] || fabs(cast.nearest - nearest[i]) < 1e-4);
        }
    }
    for (int way = 0; way < 2; way++) {
        QdAnswers answers;
        OK(way ? QD(tree_cast_many)(tree, probes, QUERIES, SIZE_MAX, QD_MASK_ALL, batch, &answers)
               : QD(broad_cast_many)(broad, probes, QUERIES, SIZE_MAX, QD_SIDE_BOTH, QD_MASK_ALL, batch, &answers));
        CHECK(answers.starts[QUERIES] == (size_t)total && total > QUERIES);
        for (int i = 0; i < QUERIES; i++) {
            if (nearest[i] < INFINITY) CHECK(fabs(answers.distances[answers.starts[i]] - nearest[i]) < 1e-4);
        }
    }
}

#if defined(FACE_2f32) || defined(FACE_3f32)
typedef TYPE(BoxD) Body;
#else
typedef TYPE(Box) Body;
#endif

// A tile of a floor whose top is at y = 4.
static Box tile(int left) {
    Box made;
    for (int axis = 0; axis < AXES; axis++) made.at.min[axis] = -9, made.at.max[axis] = 9;
    made.at.min[0] = (Float)left, made.at.max[0] = (Float)left + 1, made.at.max[1] = 4;
    return made;
}

// A body stands on the second tile at its seam with the first, and then is sunk into both by one rounding.
static void a_box_slides_over_a_seam_and_lands_on_the_floor(void) {
    Float sunk = sizeof(Float) == sizeof(float) ? nextafterf(4, 0) : nextafter(4, 0);
    for (int is_sunk = 0; is_sunk < 2; is_sunk++) {
        double min[AXES] = {1, is_sunk ? sunk : 4}, max[AXES] = {1.5, 6}, along[AXES] = {-1}, slant[AXES] = {-1, -0.1};
        for (int axis = 2; axis < AXES; axis++) max[axis] = 1;
        Body body = {EACH(min), EACH(max)};
        TYPE(Probe) slide = QD(probe_sweep)(body, EACH(along), 5), fall = QD(probe_sweep)(body, EACH(slant), 5);
        CHECK(QD(probe_normal)(slide, tile(0).box, NULL));
        slide.entering = fall.entering = true;
        Box floor[] = {tile(0), tile(1)};
        OK(QD(tree_refresh)(tree, (QdBoxArray){floor, 2, 0, false}));
        Cast slid = {0, -1, false, INFINITY};
        OK(QD(tree_cast)(tree, slide, note_hit, &slid));
        CHECK(slid.hits == 0);
        uint32_t first = UINT32_MAX;
        Float normal[AXES];
        OK(QD(tree_cast)(tree, fall, note_first, &first));
        CHECK(first < 2 && QD(probe_normal)(fall, floor[first].box, normal) && normal[0] == 0 && normal[1] == 1);
    }
}

#if AXES == 3
// The identity matrix sees the cube from -1 to 1 with OpenGL's depth, and otherwise its half where z >= 0.
static void solid_regions(void) {
    static const Float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, ZEROS[16] = {0};
    static const Float BELOW_AND_RIGHT[8] = {0, 0, -1, 0, 1, 0, 0, 1};
    static const Float POINTS[][6] = {{0, 0, 0.5, 0, 0, 0.5}, {0, 0, -0.5, 0, 0, -0.5}, {-2, 0, -0.5, -2, 0, -0.5}};
    TYPE(Region)
    regions[] = {QD(region_frustum)(IDENTITY), QD(region_frustum_gl)(IDENTITY), QD(region_planes)(BELOW_AND_RIGHT, 2),
                 QD(region_sphere)(-1, 0, -0.5, 1)};
    static const int EXPECTED[][3] = {{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1}};
    OK(QD(tree_refresh)(tree, (QdBoxArray){POINTS, 3, 0, false}));
    for (int at = 0; at < 4; at++) {
        int counts[3] = {0};
        OK(QD(tree_query)(tree, regions[at], tick, counts));
        CHECK(!memcmp(counts, EXPECTED[at], sizeof counts));
    }
    CHECK(QD(tree_query)(tree, QD(region_frustum)(ZEROS), tick, NULL) == QD_ERROR_ARGUMENT);
}

// In floats, the matrix of a camera that sees from 0.01 to 100,000 cannot say just where its far plane is.
static void a_far_plane_loses_nothing_to_rounding(void) {
    const Float near = (Float)0.01, far = 1e5, scale = far / (near - far);
    const Float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, scale, -1, 0, 0, scale * near, 0};
    static const Float POINTS[][6] = {{0, 0, -9e4, 0, 0, -9e4}, {0, 0, 9e4, 0, 0, 9e4}};
    int counts[2] = {0};
    OK(QD(tree_refresh)(tree, (QdBoxArray){POINTS, 2, 0, false}));
    OK(QD(tree_query)(tree, QD(region_frustum)(matrix), tick, counts));
    CHECK(counts[0] == 1 && counts[1] == 0);
}
#endif

static void a_rollback_gives_the_same_events(void) {
    TYPE(Snapshot) * snapshot;
    QdEvents events;
    static QdPair first[COUNT * 10];
    size_t first_count = 0;
    OK(QD(broad_step)(broad, NULL, NULL, &events));
    OK(QD(snapshot_create)(&snapshot));
    OK(QD(broad_save)(broad, snapshot));
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COUNT; i += 2) OK(QD(broad_update)(broad, handles[i], boxes[COUNT - 1 - i].box));
        OK(QD(broad_remove)(broad, handles[1]));
        OK(QD(broad_step)(broad, NULL, NULL, &events));
        if (round == 0) memcpy(first, events.began, (first_count = events.began_count) * sizeof *first);
        CHECK(first_count > 10 && events.began_count == first_count);
        CHECK(!memcmp(first, events.began, first_count * sizeof *first));
        OK(QD(broad_restore)(broad, snapshot));
    }
    OK(QD(snapshot_destroy)(snapshot));
}

static void a_saved_tree_comes_back_unless_damaged(void) {
    size_t size;
    QdTreePairs found;
    OK(QD(tree_to_bytes)(tree, NULL, 0, &size));
    char *memory = malloc(size + 1), *bytes = memory + 1;
    OK(QD(tree_to_bytes)(tree, bytes, size, &size));
    OK(QD(tree_clear)(tree));
    OK(QD(tree_from_bytes)(tree, bytes, size));
    CHECK(QD(tree_from_bytes)(tree, bytes, size - 1) == QD_ERROR_FORMAT);
    bytes[size / 2] ^= 1;
    CHECK(QD(tree_from_bytes)(tree, bytes, size) == QD_ERROR_FORMAT);
    free(memory);
    OK(QD(tree_pairs_within)(tree, 0, &found));
    check_pairs(found, 0, 0);
}

static void bounds_hold_all_until_cleared(void) {
    for (int round = 0; round < 2; round++) {
        Box bounds[2];
        OK(QD(tree_shrink)(tree));
        OK(QD(broad_shrink)(broad));
        OK(QD(broad_validate)(broad));
        OK(QD(tree_bounds)(tree, &bounds[0].box));
        OK(QD(broad_bounds)(broad, &bounds[1].box));
        for (int axis = 0; axis < AXES; axis++) {
            Float min = INFINITY, max = -INFINITY;
            for (int i = 0; i < COUNT && round == 0; i++)
                min = fmin(min, boxes[i].at.min[axis]), max = fmax(max, boxes[i].at.max[axis]);
            for (int way = 0; way < 2; way++) CHECK(bounds[way].at.min[axis] == min && bounds[way].at.max[axis] == max);
        }
        OK(QD(tree_clear)(tree));
        OK(QD(broad_clear)(broad));
    }
    CHECK(QD(broad_remove)(broad, handles[0]) == QD_ERROR_HANDLE);
}

int main(void) {
    TYPE(Batch) * batch;
    CHECK(qd_version() == QD_VERSION);
    OK(QD(tree_create)(&tree));
    OK(QD(broad_create)(&broad));
    OK(QD(batch_create)(&batch));
    fill(), pairs_of_every_kind();
    fill(), windows_alone_and_in_batches(batch);
    fill(), rays_alone_and_in_batches(batch);
    fill(), a_rollback_gives_the_same_events();
    fill(), a_saved_tree_comes_back_unless_damaged();
    fill(), bounds_hold_all_until_cleared();
    a_box_slides_over_a_seam_and_lands_on_the_floor();
#if AXES == 3
    solid_regions();
    a_far_plane_loses_nothing_to_rounding();
#endif
    OK(QD(batch_destroy)(batch));
    OK(QD(tree_destroy)(tree));
    OK(QD(broad_destroy)(broad));
}
