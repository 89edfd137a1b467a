// Times Chipmunk's steps and queries with its tree, its spatial hash and Quadrille.
//
// The order of the contacts differs between indexes, so their simulations drift apart. Each round therefore
// starts them from one state, and fails unless its first step and its queries find the same in all three.

#define _POSIX_C_SOURCE 200809L

#include <quadrille_chipmunk.h>
#include <string.h>
#include <time.h>

#include "scenes.h"

enum { TREE, HASH, QUADRILLE, CONTENDERS };
enum { STEP, INDEX, POINT, BOX, SEGMENT, WORKS };
enum { SETTLING_STEPS = 200, ROUNDS = 41, STEPS_PER_ROUND = 16, QUERIES = 500 };

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void copy_motion(cpSpace *to, const cpSpace *from) {
    for (int at = 0; at < from->dynamicBodies->num; at++) {
        cpBody *copy = to->dynamicBodies->arr[at], *body = from->dynamicBodies->arr[at];
        copy->p = body->p, copy->v = body->v, copy->v_bias = body->v_bias;
        copy->a = body->a, copy->w = body->w, copy->w_bias = body->w_bias;
    }
}

// The mean time of a step.
static double run(cpSpace *space, int steps) {
    double start = microseconds();
    for (int step = 0; step < steps; step++) cpSpaceStep(space, 1.0 / 60);
    return (microseconds() - start) / steps;
}

// Stands between a step and its index, and holds the pairs back from the narrow phase until the clock has stopped.
static struct Meter {
    cpSpatialIndexClass *index_class;
    cpShape **pairs;
    size_t count, capacity;
    double time;
} meter;

// Like the narrow phase, it first tests the boxes.
static cpCollisionID hold_pair(void *a, void *b, cpCollisionID id, void *unused) {
    (void)unused;
    if (!cpBBIntersects(((cpShape *)a)->bb, ((cpShape *)b)->bb)) return id;
    CHECK(meter.count < meter.capacity);
    meter.pairs[meter.count++] = a;
    meter.pairs[meter.count++] = b;
    return id;
}

static void time_pairs(cpSpatialIndex *index, cpSpatialIndexQueryFunc collide, void *space) {
    cpSpatialIndexClass *metered = index->klass;
    index->klass = meter.index_class;
    meter.count = 0;
    double start = microseconds();
    cpSpatialIndexReindexQuery(index, hold_pair, NULL);
    meter.time += microseconds() - start;
    for (size_t at = 0; at < meter.count; at += 2) collide(meter.pairs[at], meter.pairs[at + 1], 0, space);
    index->klass = metered;
}

// The mean time that a step spends in the index.
static double run_metered(cpSpace *space, int steps) {
    meter.index_class = space->dynamicShapes->klass;
    meter.time = 0;
    cpSpatialIndexClass metered = *meter.index_class;
    metered.reindexQuery = time_pairs;
    space->dynamicShapes->klass = &metered;
    run(space, steps);
    space->dynamicShapes->klass = meter.index_class;
    return meter.time / steps;
}

static void count_hit(cpShape *shape, void *hits) {
    (void)shape;
    ++*(long *)hits;
}

// The mean time of a query near a random body.
static double ask(cpSpace *space, int work, uint64_t round, long *hits) {
    cpVect spots[QUERIES], ways[QUERIES];
    seed = round;
    for (int at = 0; at < QUERIES; at++) {
        const cpBody *body = space->dynamicBodies->arr[(int)uniform(0, space->dynamicBodies->num)];
        spots[at] = cpvadd(body->p, point_in(cpBBNewForCircle(cpvzero, 2)));
        ways[at] = cpvmult(cpvforangle(uniform(0, 2 * CP_PI)), 20);
    }
    double start = microseconds();
    for (int at = 0; at < QUERIES; at++) {
        cpShapeFilter all = CP_SHAPE_FILTER_ALL;
        cpVect spot = spots[at];
        if (work == POINT) *hits += cpSpacePointQueryNearest(space, spot, 0, all, NULL) != NULL;
        if (work == BOX) cpSpaceBBQuery(space, cpBBNewForCircle(spot, 2), all, count_hit, hits);
        if (work == SEGMENT)
            *hits += cpSpaceSegmentQueryFirst(space, spot, cpvadd(spot, ways[at]), 0, all, NULL) != NULL;
    }
    return (microseconds() - start) / QUERIES;
}

// Gives the space the fastest of a range of hashes. Each is tried several times, in turns, to see past noise.
static void tune_hash(cpSpace *space, const cpSpace *leader) {
    static const cpFloat CELLS[] = {1, 1.5, 2, 3, 4};
    enum { SIZES = 3, CHOICES = SIZES * sizeof CELLS / sizeof *CELLS };
    int shapes = cpSpatialIndexCount(space->dynamicShapes) + cpSpatialIndexCount(space->staticShapes);
    const int buckets[SIZES] = {shapes, 4 * shapes, 16 * shapes};
    double times[CHOICES] = {0};
    for (int trial = 0; trial < 3 * CHOICES; trial++) {
        int choice = trial % CHOICES;
        cpSpaceUseSpatialHash(space, CELLS[choice / SIZES], buckets[choice % SIZES]);
        copy_motion(space, leader);
        run(space, 2);
        times[choice] += run(space, 4);
    }
    int best = 0;
    for (int choice = 0; choice < CHOICES; choice++) best = times[choice] < times[best] ? choice : best;
    cpSpaceUseSpatialHash(space, CELLS[best / SIZES], buckets[best % SIZES]);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ratio(const double theirs[ROUNDS], const double ours[ROUNDS]) {
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) ratios[round] = theirs[round] / ours[round];
    qsort(ratios, ROUNDS, sizeof *ratios, ascending);
    return ratios[ROUNDS / 2];
}

static void race(const char *name, cpSpace *(*new_scene)(int), int bodies) {
    cpSpace *spaces[CONTENDERS];
    for (int at = 0; at < CONTENDERS; at++) spaces[at] = new_scene(bodies);
    CHECK(quadrille_chipmunk_use(spaces[QUADRILLE]));
    meter.capacity = 64 * (size_t)bodies;
    CHECK(meter.pairs = malloc(meter.capacity * sizeof *meter.pairs));
    run(spaces[TREE], SETTLING_STEPS);
    tune_hash(spaces[HASH], spaces[TREE]);

    double times[WORKS][CONTENDERS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        // The tree leads, since a jump would cost it the most.
        copy_motion(spaces[HASH], spaces[TREE]);
        copy_motion(spaces[QUADRILLE], spaces[TREE]);
        long found[CONTENDERS][WORKS] = {{0}};
        for (int turn = 0; turn < CONTENDERS; turn++) {
            int at = (round + turn) % CONTENDERS;
            run_metered(spaces[at], 1);
            found[at][STEP] = spaces[at]->arbiters->num;
            for (int work = POINT; work < WORKS; work++)
                times[work][at][round] = ask(spaces[at], work, round, &found[at][work]);
            // After a jump, all fat boxes are new, and would be left at the same time.
            run(spaces[at], STEPS_PER_ROUND / 2);
            times[STEP][at][round] = run(spaces[at], STEPS_PER_ROUND);
            times[INDEX][at][round] = run_metered(spaces[at], STEPS_PER_ROUND);
        }
        CHECK(!memcmp(found[QUADRILLE], found[TREE], sizeof *found) && found[HASH][STEP] == found[TREE][STEP]);
    }

    printf("| %s | %d |", name, bodies);
    for (int work = 0; work < WORKS; work++) printf(" %.2f |", median_ratio(times[work][TREE], times[work][QUADRILLE]));
    printf(" %.2f |\n", median_ratio(times[STEP][HASH], times[STEP][QUADRILLE]));
    for (int at = 0; at < CONTENDERS; at++) free_space(spaces[at]);
    free(meter.pairs);
}

int main(int count, char **arguments) {
    int sizes[] = {10, 30, 200, 1000, 20000}, size_count = sizeof sizes / sizeof *sizes;
    if (count > 1) sizes[0] = atoi(arguments[1]), size_count = 1;
    if (count > 2 || sizes[0] < 1 || sizes[0] > 1000000) {
        fputs("usage: chipmunk_bench [BODIES 1..1000000]\n", stderr);
        return 2;
    }
    puts("| scene | bodies | whole step | index | point | box | segment | whole step, against the hash |");
    puts("|---|---:|---:|---:|---:|---:|---:|---:|");
    for (int at = 0; at < size_count; at++) {
        // A large pile takes minutes, nearly all of them in the solver.
        if (sizes[at] <= 5000) race("pile", new_pile, sizes[at]);
        race("bouncing", new_bouncing, sizes[at]);
        if (sizes[at] <= 5000) race("among static", new_among_static, sizes[at]);
    }
}
