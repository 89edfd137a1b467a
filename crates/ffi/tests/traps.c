// With every floating-point trap on, and rounding downward, calls give the same results and no signal, and the host's
// code keeps its mode.
//
// Nearly any arithmetic would raise the inexact trap, so this file does none once the traps are on.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "check.h"
#include "mode.h"

// COUNT is enough for work to be shared.
enum { COUNT = 20000, WORLD = 600, SKIPPED = 77 };

static const double NUMBERS[] = {0, 0.1, -7.3, 1e-42, 1e-310, 3e38, -1e308, 1e308, INFINITY, NAN};
static const float FLOATS[] = {0, 0.1f, -7.3f, 1e-42f, 3e38f, INFINITY, NAN, __builtin_nansf("")};
static const float CORNERS[] = {0.1f, 0.1f, 30.3f, 0.1f, 9.7f, 20.9f};
#define LENGTH(array) (int)(sizeof(array) / sizeof *(array))

static QdMove moves[COUNT];
static QdMoveD double_moves[COUNT];
static QdFatMove fat_moves[COUNT];
static QdFatMoveD double_fat_moves[COUNT];

static QdBroad *broad;
static QdTree *tree;
static uint64_t host_mode;
// A hash of all statuses and answers.
static uint64_t results;
static int parallel_calls;

static void note(uint64_t result) {
    CHECK(get_mode() == host_mode);
    results = results * 31 + result;
}

static bool box_found(uint32_t id, void *unused) {
    (void)unused;
    note(id);
    return below(8);
}

static double box_hit(uint32_t id, double distance, void *unused) {
    uint64_t bits;
    memcpy(&bits, &distance, sizeof bits);
    note(bits);
    return box_found(id, unused) ? NUMBERS[below(LENGTH(NUMBERS))] : -1;
}

static double proxy_hit(QdHandle handle, uint64_t value, double distance, void *unused) {
    (void)value;
    return box_hit(handle.index, distance, unused);
}

// It calls the library from within a callback, at times with the traps switched for that call.
static bool proxy_found(QdHandle handle, uint64_t value, void *unused) {
    uint64_t outer_mode = host_mode;
    note(value);
    if (below(2)) set_mode(host_mode ^= TRAPS);
    note(qd_tree_cast(tree, qd_probe_ray(0.1, 5.3, 1, 0, 9), box_hit, NULL));
    set_mode(host_mode = outer_mode);
    return box_found(handle.index, unused);
}

static bool allow(QdHandle a, uint64_t value_a, QdHandle b, uint64_t value_b, void *unused) {
    (void)value_a, (void)value_b;
    return box_found(a.index + b.index, unused);
}

typedef struct Tasks {
    size_t first, end;
    QdTaskFn task;
    void *task_context;
} Tasks;

static void *run_tasks(void *context) {
    const Tasks *tasks = context;
    set_mode(host_mode);
    for (size_t i = tasks->first; i < tasks->end; i++) {
        tasks->task(i, tasks->task_context);
        CHECK(get_mode() == host_mode);
    }
    return NULL;
}

static void parallel_for(size_t count, QdTaskFn task, void *task_context, void *unused) {
    (void)unused;
    Tasks theirs = {0, count / 2, task, task_context};
    pthread_t thread;
    CHECK(get_mode() == host_mode);
    CHECK(!pthread_create(&thread, NULL, run_tasks, &theirs));
    run_tasks(&(Tasks){count / 2, count, task, task_context});
    CHECK(!pthread_join(thread, NULL));
    parallel_calls++;
}

static void step(QdAllowFn predicate) {
    QdEvents events;
    OK(qd_broad_step(broad, predicate, NULL, &events));
    note(events.began_count);
}

static void edit_in_batches(void) {
    QdTreePairs pairs;
    for (int i = 0; i < COUNT; i++) {
        QdHandle handle;
        OK(qd_broad_insert(broad, (i % 4 ? qd_proxy_moving : qd_proxy_fixed)(moves[i].aabb), i, &handle));
        moves[i].handle = double_moves[i].handle = fat_moves[i].handle = double_fat_moves[i].handle = handle;
    }
    step(NULL);
    OK(qd_broad_update_many_d(broad, double_moves, COUNT));
    step(allow);
    OK(qd_broad_update_many_fat(broad, fat_moves, COUNT));
    OK(qd_broad_update_many_fat_d(broad, double_fat_moves, COUNT));
    OK(qd_broad_update_many(broad, moves, COUNT));
    step(NULL);
    OK(qd_broad_linearize(broad));
    OK(qd_tree_refresh(tree, (QdBoxArray){&moves[0].aabb, COUNT, sizeof *moves, false}));
    OK(qd_tree_find_pairs(tree, (QdBoxArray){&double_moves[0].aabb, COUNT, sizeof *double_moves, true}, &pairs));
    note(pairs.count);
}

static void query(QdRegion region) {
    region.inside = below(2);
    note(qd_tree_query(tree, region, box_found, NULL));
    note(qd_broad_query(broad, region, QD_SIDE_BOTH, QD_MASK_ALL, proxy_found, NULL));
}

static void cast(QdProbe probe) {
    note(qd_tree_cast(tree, probe, box_hit, NULL));
    note(qd_broad_cast(broad, probe, QD_SIDE_BOTH, QD_MASK_ALL, proxy_hit, NULL));
}

// Many of these calls are refused, which must raise no trap either.
static void use_box(QdBox box) {
    QdHandle handle = moves[below(COUNT)].handle;
    QdProxy proxy;
    query(qd_region_box(box));
    note(qd_broad_update_fat(broad, handle, box, moves[0].aabb, NULL));
    note(qd_broad_update(broad, handle, box));
    note(qd_broad_set_proxy(broad, handle, qd_proxy_fixed(box)));
    OK(qd_broad_get_proxy(broad, handle, &proxy));
    OK(qd_broad_refilter(broad, handle));
    if (qd_broad_insert(broad, qd_proxy_moving(box), 0, &handle) == QD_OK) OK(qd_broad_remove(broad, handle));
}

static void use_numbers(double a, double b) {
    QdBoxD box = {a, a, b, b};
    use_box(qd_box_around(box));
    query(qd_region_box_d(box));
    query(qd_region_point(a, b));
    query(qd_region_circle(a, 0.1, b));
    cast(qd_probe_ray(0.1, 5.3, a, b, INFINITY));
    cast(qd_probe_segment(a, 5.3, b, 5.3));
    cast(qd_probe_sweep(box, 0, 0.3, b));
    cast(qd_probe_nearest(a, 0.1, b));
}

static uint64_t results_of_every_call(QdOptions options) {
    QdBroad *copy;
    seed = results = 1;
    OK(qd_broad_create(&broad));
    OK(qd_broad_create(&copy));
    OK(qd_tree_create(&tree));
    OK(qd_broad_set_options(broad, options));
    OK(qd_tree_set_options(tree, options));
    edit_in_batches();
    query(qd_region_polygon(CORNERS, 3));
    for (int i = 0; i < LENGTH(NUMBERS); i++) {
        for (int j = 0; j < LENGTH(NUMBERS); j++) use_numbers(NUMBERS[i], NUMBERS[j]);
    }
    for (int i = 0; i < LENGTH(FLOATS); i++) use_box((QdBox){0, 0, FLOATS[i], FLOATS[i]});
    step(allow);
    OK(qd_broad_copy(copy, broad));
    OK(qd_broad_validate(copy));
    OK(qd_broad_destroy(copy));
    OK(qd_broad_destroy(broad));
    OK(qd_tree_destroy(tree));
    note(0);
    return results;
}

static QdBoxD uneven_box(void) {
    QdBox box = random_box(WORLD);
    return (QdBoxD){box.min_x / 1.1, box.min_y / 1.1, box.max_x / 1.1, box.max_y / 1.1};
}

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        moves[i].aabb = qd_box_around(uneven_box());
        double_moves[i].aabb = uneven_box();
        fat_moves[i].tight = fat_moves[i].fat = qd_box_around(uneven_box());
        double_fat_moves[i].tight = double_fat_moves[i].fat = uneven_box();
    }
    host_mode = get_mode();
    set_mode(host_mode ^ TRAPS);
    // Many Arm processors have no traps.
    if (get_mode() != (host_mode ^ TRAPS)) return SKIPPED;
    set_mode(host_mode);
    uint64_t expected = results_of_every_call((QdOptions){0});

    set_mode(host_mode ^= TRAPS | ROUND_DOWN);
    CHECK(results_of_every_call((QdOptions){0}) == expected);
    CHECK(results_of_every_call((QdOptions){.threads = 3}) == expected);
    CHECK(results_of_every_call((QdOptions){.parallel_for = parallel_for}) == expected);
    CHECK(parallel_calls > 0);
}
