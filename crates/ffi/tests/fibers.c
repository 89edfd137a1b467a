// A call whose job is suspended in `parallel_for`, and resumed on another thread, goes on as if it had stayed.
#define _GNU_SOURCE
#include <pthread.h>
#include <ucontext.h>

#include "check.h"

enum { COUNT = 30000, WORLD = 700, STACK_BYTES = 1 << 20 };

static QdBox boxes[COUNT];
static ucontext_t fiber, scheduler;
static bool migrates, is_done;

static struct Outcome {
    size_t calls, pairs, asked, began;
} outcome;

static void parallel_for(size_t count, QdTaskFn task, void *task_context, void *unused) {
    (void)unused;
    outcome.calls++;
    for (size_t index = 0; index < count; index++) task(index, task_context);
    if (migrates) CHECK(!swapcontext(&fiber, &scheduler));
}

static bool allow(QdHandle a, uint64_t a_value, QdHandle b, uint64_t b_value, void *broad) {
    (void)b, (void)b_value;
    uint64_t value;
    OK(qd_broad_get_value(broad, a, &value));
    outcome.asked += value == a_value;
    return true;
}

static void job(void) {
    QdOptions options = {.parallel_for = parallel_for};
    QdTree *tree;
    QdTreePairs found;
    OK(qd_tree_create(&tree));
    OK(qd_tree_set_options(tree, options));
    OK(qd_tree_find_pairs(tree, (QdBoxArray){boxes, COUNT, 0, false}, &found));
    outcome.pairs = found.count;

    QdBroad *broad;
    QdHandle handle;
    QdEvents events;
    OK(qd_broad_create(&broad));
    OK(qd_broad_set_options(broad, options));
    for (int i = 0; i < COUNT; i++) OK(qd_broad_insert(broad, qd_proxy_moving(boxes[i]), i, &handle));
    OK(qd_broad_step(broad, allow, broad, &events));
    outcome.began = events.began_count;
    OK(qd_broad_destroy(broad));
    OK(qd_tree_destroy(tree));
    is_done = true;
}

// Runs the fiber until it is suspended, and hands it to a new thread. This one lives on, so none shares its variables.
static void *carry(void *unused) {
    CHECK(!swapcontext(&scheduler, &fiber));
    pthread_t next;
    if (!is_done) CHECK(!pthread_create(&next, NULL, carry, NULL) && !pthread_join(next, NULL));
    return unused;
}

int main(void) {
    static char stack[STACK_BYTES];
    for (int i = 0; i < COUNT; i++) boxes[i] = random_box(WORLD);
    job();
    struct Outcome expected = outcome;
    CHECK(expected.calls > 3 && expected.pairs > 1000);
    CHECK(expected.began == expected.pairs && expected.asked == expected.pairs);

    outcome = (struct Outcome){0};
    migrates = true;
    is_done = false;
    CHECK(!getcontext(&fiber));
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, job, 0);
    carry(NULL);
    CHECK(!memcmp(&outcome, &expected, sizeof outcome));
}
