// Bad input gets a status and a message, changes nothing, and so does an edit from a callback.
#include "check.h"

#define IS_NULL(call, name) FAILS(call, QD_ERROR_NULL, "`" name "` is null")
#define BUSY(call) FAILS(call, QD_ERROR_BUSY, "callback")

static const QdBox unit = {0, 0, 1, 1}, far = {8, 8, 9, 9};
static QdBroad *broad;
static QdTree *tree;
static QdHandle handles[3];
static QdEvents events;

static bool count_proxy(QdHandle handle, uint64_t value, void *count) {
    CHECK(handles[value].index == handle.index);
    return ++*(int *)count;
}

static bool count_box(uint32_t id, void *count) {
    return ++*(int *)count && id < 3;
}

static void nothing_has_changed(void) {
    int proxies = 0, boxes = 0;
    OK(qd_broad_query(broad, qd_region_box(unit), QD_SIDE_BOTH, QD_MASK_ALL, count_proxy, &proxies));
    OK(qd_tree_query(tree, qd_region_box(unit), count_box, &boxes));
    CHECK(proxies == 3 && boxes == 3);
    OK(qd_broad_validate(broad));
}

static void null_pointers_are_errors(void) {
    QdRegion region = qd_region_box(unit);
    QdTreePairs pairs;
    size_t count;
    IS_NULL(qd_broad_create(NULL), "broad");
    IS_NULL(qd_tree_destroy(NULL), "tree");
    IS_NULL(qd_broad_update(NULL, handles[0], far), "broad");
    IS_NULL(qd_broad_validate(NULL), "broad");
    IS_NULL(qd_broad_copy(broad, NULL), "source");
    IS_NULL(qd_broad_insert(broad, qd_proxy_moving(unit), 0, NULL), "handle");
    IS_NULL(qd_broad_get_proxy(broad, handles[0], NULL), "proxy");
    IS_NULL(qd_broad_get_value(broad, handles[0], NULL), "value");
    IS_NULL(qd_broad_counts(broad, NULL), "counts");
    IS_NULL(qd_broad_update_many(broad, NULL, 1), "moves");
    IS_NULL(qd_broad_step(broad, NULL, NULL, NULL), "events");
    IS_NULL(qd_broad_pairs(broad, NULL, 1, &count), "pairs");
    IS_NULL(qd_broad_pairs(broad, NULL, 0, NULL), "count");
    IS_NULL(qd_broad_query(broad, region, QD_SIDE_BOTH, 1, NULL, NULL), "callback");
    IS_NULL(qd_tree_cast(tree, qd_probe_nearest(0, 0, 1), NULL, NULL), "callback");
    IS_NULL(qd_tree_query(tree, qd_region_polygon(NULL, 3), count_box, NULL), "corners");
    IS_NULL(qd_tree_find_pairs(tree, (QdBoxArray){NULL, 2, 40, true}, &pairs), "boxes.first");
    IS_NULL(qd_tree_find_pairs(tree, (QdBoxArray){&far, 1, 0, false}, NULL), "pairs");
    OK(qd_broad_update_many(broad, NULL, 0));
    OK(qd_broad_update_fat(broad, handles[0], unit, far, NULL));
}

static void bad_handles_are_errors(void) {
    QdHandle bad[] = {{0, 0}, {0, 1}, {7, 0}, {1, 99}, {UINT32_MAX, UINT32_MAX}, {0, 0}};
    OK(qd_broad_insert(broad, qd_proxy_moving(far), 0, &bad[5]));
    OK(qd_broad_remove(broad, bad[5]));
    FAILS(qd_broad_remove(broad, bad[0]), QD_ERROR_HANDLE, "null");
    for (int i = 0; i < 6; i++) {
        QdMove moves[] = {{handles[0], far}, {bad[i], far}};
        QdProxy proxy;
        size_t count;
        uint64_t value;
        FAILS(qd_broad_update_many(broad, moves, 2), QD_ERROR_HANDLE, "move 1 ");
        CHECK(qd_broad_remove(broad, bad[i]) == QD_ERROR_HANDLE);
        CHECK(qd_broad_update(broad, bad[i], far) == QD_ERROR_HANDLE);
        CHECK(qd_broad_refilter(broad, bad[i]) == QD_ERROR_HANDLE);
        CHECK(qd_broad_get_proxy(broad, bad[i], &proxy) == QD_ERROR_HANDLE);
        CHECK(qd_broad_pairs_of(broad, bad[i], NULL, 0, &count) == QD_ERROR_HANDLE);
        CHECK(qd_broad_get_value(broad, bad[i], &value) == QD_ERROR_HANDLE);
    }
}

static void a_value_outlasts_its_proxy_only_if_a_step_saw_it(void) {
    QdHandle seen, unseen;
    uint64_t value;
    OK(qd_broad_insert(broad, qd_proxy_moving(far), 7, &seen));
    OK(qd_broad_step(broad, NULL, NULL, &events));
    OK(qd_broad_insert(broad, qd_proxy_moving(far), 8, &unseen));
    OK(qd_broad_remove(broad, seen));
    OK(qd_broad_remove(broad, unseen));
    CHECK(qd_broad_get_value(broad, unseen, &value) == QD_ERROR_HANDLE);
    CHECK(qd_broad_update(broad, seen, far) == QD_ERROR_HANDLE);
    for (int step = 0; step < 2; step++) {
        OK(qd_broad_get_value(broad, seen, &value));
        CHECK(value == 7);
        OK(qd_broad_step(broad, NULL, NULL, &events));
    }
    CHECK(qd_broad_get_value(broad, seen, &value) == QD_ERROR_HANDLE);
}

static void bad_boxes_are_named(void) {
    QdBoxD bad[] = {
        {NAN, 0, 1, 1}, {0, -INFINITY, 1, 0}, {5, 0, 4, 1}, {1 + 1e-12, 0, 1, 1}, {0, 0, 1e39, 1}};
    for (int i = 0; i < 5; i++) {
        QdMoveD moves[] = {{handles[0], in_doubles(far)}, {handles[1], bad[i]}};
        QdBox box = qd_box_around(bad[i]);
        QdHandle handle;
        FAILS(qd_broad_update_many_d(broad, moves, 2), QD_ERROR_BOX, "box 1 has ");
        FAILS(qd_tree_refresh(tree, (QdBoxArray){&moves[0].aabb, 2, sizeof *moves, true}), QD_ERROR_BOX,
              "box 1 has ");
        FAILS(qd_broad_insert(broad, qd_proxy_moving(box), 0, &handle), QD_ERROR_BOX, "the box has ");
        FAILS(qd_broad_set_proxy(broad, handles[0], qd_proxy_fixed(box)), QD_ERROR_BOX, "the box has ");
    }
}

static void bad_arguments_are_errors(void) {
    float dented[] = {0, 0, 4, 0, 1, 1, 0, 4};
    QdMove move = {handles[0], far};
    FAILS(qd_broad_query(broad, qd_region_box(unit), 3, 1, count_proxy, NULL), QD_ERROR_ARGUMENT, "QD_SIDE_");
    FAILS(qd_broad_update_many(broad, &move, SIZE_MAX), QD_ERROR_ARGUMENT, "elements");
    FAILS(qd_broad_set_options(broad, (QdOptions){.threads = UINT32_MAX}), QD_ERROR_ARGUMENT, "threads");
    FAILS(qd_tree_query(tree, (QdRegion){0}, count_box, NULL), QD_ERROR_ARGUMENT, "qd_region_");
    FAILS(qd_tree_query(tree, qd_region_polygon(dented, 4), count_box, NULL), QD_ERROR_ARGUMENT, "convex");
    FAILS(qd_tree_refresh(tree, (QdBoxArray){&far, 1, 16, true}), QD_ERROR_ARGUMENT, "stride of 16");
    FAILS(qd_tree_refresh(tree, (QdBoxArray){&far, 2, SIZE_MAX, false}), QD_ERROR_ARGUMENT, "stride");
    FAILS(qd_tree_refresh(tree, (QdBoxArray){&far, SIZE_MAX, 0, false}), QD_ERROR_LIMIT, "at most");
    for (int status = -1; status <= QD_ERROR_FORMAT + 1; status++) {
        CHECK(!strstr(qd_status_message(status), "unknown") ==
              (status >= QD_OK && status <= QD_ERROR_FORMAT));
    }
}

static bool meddle_with_proxies(QdHandle handle, uint64_t value, void *count) {
    QdBroad *other;
    QdEvents unused;
    nothing_has_changed();
    OK(qd_broad_create(&other));
    OK(qd_broad_copy(other, broad));
    BUSY(qd_broad_copy(broad, other));
    OK(qd_broad_destroy(other));
    BUSY(qd_broad_update(broad, handle, far));
    BUSY(qd_broad_remove(broad, handle));
    BUSY(qd_broad_step(broad, NULL, NULL, &unused));
    BUSY(qd_broad_destroy(broad));
    return count_proxy(handle, value, count);
}

static bool meddle_in_step(QdHandle a, uint64_t value_a, QdHandle b, uint64_t value_b, void *count) {
    return meddle_with_proxies(a, value_a, count) && meddle_with_proxies(b, value_b, count);
}

static bool meddle_with_boxes(uint32_t id, void *count) {
    nothing_has_changed();
    BUSY(qd_tree_refresh(tree, (QdBoxArray){&far, 1, 0, false}));
    BUSY(qd_tree_destroy(tree));
    return count_box(id, count);
}

static void callbacks_query_but_do_not_edit(void) {
    int calls = 0;
    OK(qd_broad_query(broad, qd_region_point(1, 1), QD_SIDE_BOTH, QD_MASK_ALL, meddle_with_proxies, &calls));
    OK(qd_tree_query(tree, qd_region_point(1, 1), meddle_with_boxes, &calls));
    OK(qd_broad_refilter(broad, handles[0]));
    OK(qd_broad_step(broad, meddle_in_step, &calls, &events));
    CHECK(calls == 3 + 3 + 2 * 2);
}

static void a_limit_can_be_raised(QdBoxArray boxes) {
    QdTreePairs pairs;
    for (size_t limit = 2; limit <= 3; limit++) {
        OK(qd_broad_set_options(broad, (QdOptions){.pair_limit = limit}));
        OK(qd_tree_set_options(tree, (QdOptions){.pair_limit = limit}));
        QdStatus status = limit == 3 ? QD_OK : QD_ERROR_LIMIT;
        FAILS(qd_broad_step(broad, NULL, NULL, &events), status, "limit of 2; raise `pair_limit`");
        CHECK(qd_tree_find_pairs(tree, boxes, &pairs) == status);
        CHECK(pairs.count == (limit == 3 ? 3 : 0) && events.began_count == pairs.count);
    }
}

int main(void) {
    QdBox boxes[] = {unit, unit, unit};
    CHECK(!*qd_last_error());
    OK(qd_broad_create(&broad));
    OK(qd_tree_create(&tree));
    for (int i = 0; i < 3; i++) OK(qd_broad_insert(broad, qd_proxy_moving(unit), i, &handles[i]));

    a_limit_can_be_raised((QdBoxArray){boxes, 3, 0, false});
    null_pointers_are_errors();
    bad_handles_are_errors();
    a_value_outlasts_its_proxy_only_if_a_step_saw_it();
    bad_boxes_are_named();
    bad_arguments_are_errors();
    callbacks_query_but_do_not_edit();
    nothing_has_changed();
    OK(qd_broad_destroy(broad));
    OK(qd_tree_destroy(tree));
}
