// Results are the same whoever does the work, no thread starts unasked, and many threads can query at once.
#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <pthread.h>
#include <time.h>

#include "check.h"

// Enough for work to be shared.
enum { COUNT = 20000, WORLD = 600, WAYS = 3 };

static QdBroad *broads[WAYS];
static QdTree *trees[WAYS];
static QdMove moves[COUNT];

// Only Linux lists them. Elsewhere this is always 0.
static size_t thread_count(void) {
#ifdef _WIN32
    // Wine would show those of Linux, which start later.
    return 0;
#endif
    DIR *threads = opendir("/proc/self/task");
    if (!threads) return 0;
    size_t count = 0;
    for (struct dirent *entry; (entry = readdir(threads));) count += entry->d_name[0] != '.';
    closedir(threads);
    return count;
}

typedef struct Half {
    size_t count;
    QdTaskFn task;
    void *task_context;
} Half;

static void *run_backwards(void *context) {
    Half *half = context;
    for (size_t i = half->count; i > 0; i--) half->task(i - 1, half->task_context);
    return NULL;
}

static void parallel_for(size_t count, QdTaskFn task, void *task_context, void *calls) {
    Half half = {count / 2, task, task_context};
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, run_backwards, &half));
    for (size_t i = half.count; i < count; i++) task(i, task_context);
    CHECK(!pthread_join(thread, NULL));
    // One of the two is being edited.
    CHECK(qd_broad_counts(broads[1], &(QdCounts){0}) == QD_ERROR_BUSY ||
          qd_tree_query(trees[1], qd_region_point(0, 0), NULL, NULL) == QD_ERROR_BUSY);
    ++*(int *)calls;
}

static bool allow(QdHandle a, uint64_t value_a, QdHandle b, uint64_t value_b, void *caller) {
    CHECK(pthread_equal(pthread_self(), *(pthread_t *)caller) && a.index < b.index);
    return (value_a + value_b) % 2;
}

static void compare_a_frame(QdAllowFn predicate) {
    QdEvents events[WAYS];
    QdTreePairs pairs[WAYS];
    pthread_t caller = pthread_self();
    for (int i = 0; i < COUNT; i++) moves[i].aabb = random_box(WORLD);
    for (int way = 0; way < WAYS; way++) {
        OK(qd_broad_update_many(broads[way], moves, COUNT));
        OK(qd_broad_step(broads[way], predicate, &caller, &events[way]));
        OK(qd_tree_find_pairs(trees[way], (QdBoxArray){&moves[0].aabb, COUNT, sizeof *moves, false},
                              &pairs[way]));
        CHECK(events[way].began_count > 1000 && same_events(events[0], events[way]));
        CHECK(pairs[way].count == pairs[0].count);
        CHECK(!memcmp(pairs[way].pairs, pairs[0].pairs, pairs[0].count * sizeof(QdTreePair)));
    }
}

static bool is_another(QdHandle handle, uint64_t value, void *sought) {
    CHECK(handle.index == value);
    if (value == *(uint64_t *)sought) *(uint64_t *)sought = COUNT;
    return *(uint64_t *)sought != COUNT;
}

static void *find_proxies(void *broad) {
    CHECK(!*qd_last_error());
    for (uint64_t i = 0; i < 2000; i++) {
        uint64_t sought = i;
        OK(qd_broad_query(broad, qd_region_box(moves[i].aabb), QD_SIDE_BOTH, QD_MASK_ALL, is_another,
                          &sought));
        CHECK(sought == COUNT);
    }
    return NULL;
}

int main(void) {
    int calls = 0;
    size_t at_first = thread_count();
    QdOptions hosted = {.parallel_for = parallel_for, .context = &calls}, own = {.threads = 3};
    pthread_t readers[3];
    for (int way = 0; way < WAYS; way++) {
        OK(qd_broad_create(&broads[way]));
        OK(qd_tree_create(&trees[way]));
        seed = 1;
        for (int i = 0; i < COUNT; i++) {
            OK(qd_broad_insert(broads[way], qd_proxy_moving(random_box(WORLD)), i, &moves[i].handle));
        }
    }
    OK(qd_broad_set_options(broads[1], hosted));
    OK(qd_tree_set_options(trees[1], hosted));
    compare_a_frame(NULL);
    // A thread that has just been joined may still be listed for a moment.
    for (int tries = 0; tries < 1000 && thread_count() != at_first; tries++) {
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    }
    CHECK(calls > 0 && thread_count() == at_first);

    OK(qd_broad_set_options(broads[2], own));
    OK(qd_tree_set_options(trees[2], own));
    CHECK(!at_first || thread_count() == at_first + 2 * 2);
    compare_a_frame(NULL);
    compare_a_frame(allow);
    hosted.threads = 2;
    FAILS(qd_broad_set_options(broads[1], hosted), QD_ERROR_ARGUMENT, "not both");

    for (int i = 0; i < 3; i++) CHECK(!pthread_create(&readers[i], NULL, find_proxies, broads[0]));
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(readers[i], NULL));
    for (int way = 0; way < WAYS; way++) {
        OK(qd_broad_destroy(broads[way]));
        OK(qd_tree_destroy(trees[way]));
    }
}
