// Replaying the events of random edits gives the brute-force pairs, and a rollback gives the same events
// again.
#include "check.h"

enum { COUNT = 150, WORLD = 50, MOST_PAIRS = COUNT * COUNT };

// A proxy's value is its position in these arrays.
typedef struct World {
    QdProxy proxies[COUNT];
    QdHandle handles[COUNT];
    bool jointed[COUNT];
    // One more than the id of the live pair of two values, or 0.
    uint32_t contacts[COUNT][COUNT];
    uint64_t digest;
} World;

static World world;
static QdBroad *broad;

static QdProxy random_proxy(void) {
    QdBox box = random_box(WORLD);
    QdProxy proxy = below(3) ? qd_proxy_moving(box) : qd_proxy_fixed(box);
    proxy.sensor = !below(4);
    proxy.category = (uint64_t)1 << 31 * below(3);
    if (!below(4)) proxy.mask = ~((uint64_t)1 << 62);
    if (!below(3)) proxy.group = 1 + below(2);
    return proxy;
}

static bool allow(QdHandle a, uint64_t value_a, QdHandle b, uint64_t value_b, void *context) {
    const World *known = context;
    CHECK(a.index == known->handles[value_a].index && b.index == known->handles[value_b].index);
    return !(known->jointed[value_a] && known->jointed[value_b]);
}

static bool should_pair(int i, int j) {
    QdProxy a = world.proxies[i], b = world.proxies[j];
    return i != j && overlap(a.aabb, b.aabb) && (!a.fixed || !b.fixed || a.sensor || b.sensor) &&
           (a.category & b.mask) && (b.category & a.mask) && (!a.group || a.group != b.group) &&
           !(world.jointed[i] && world.jointed[j]);
}

static QdBox fattened(QdBox box) {
    return (QdBox){box.min_x - 1, box.min_y - 1, box.max_x + 1, box.max_y + 1};
}

// Says whether the fat box is stored.
static bool model_fat_move(int i, QdBox tight) {
    bool has_left = !contains(world.proxies[i].aabb, tight);
    if (has_left) world.proxies[i].aabb = fattened(tight);
    return has_left;
}

static QdBox nudged(int i) {
    QdBox box = world.proxies[i].aabb;
    float x = box.min_x + (float)below(3) - 1, y = box.min_y + (float)below(3);
    return (QdBox){x, y, x + 1, y + 1};
}

static void edit_one(int i) {
    QdHandle *handle = &world.handles[i];
    QdBox tight = nudged(i);
    bool stored;
    switch (below(5)) {
    case 0:
        OK(qd_broad_remove(broad, *handle));
        OK(qd_broad_insert(broad, world.proxies[i] = random_proxy(), COUNT, handle));
        OK(qd_broad_set_value(broad, *handle, i));
        break;
    case 1: OK(qd_broad_set_proxy(broad, *handle, world.proxies[i] = random_proxy())); break;
    case 2: OK(qd_broad_update(broad, *handle, world.proxies[i].aabb = random_box(WORLD))); break;
    case 3:
        OK(qd_broad_update_fat(broad, *handle, tight, fattened(tight), &stored));
        CHECK(stored == model_fat_move(i, tight));
        break;
    default: world.jointed[i] = !world.jointed[i]; OK(qd_broad_refilter(broad, *handle));
    }
}

static void edit_many(int kind) {
    QdMove moves[COUNT];
    QdMoveD moves_d[COUNT];
    QdFatMove fat[COUNT];
    QdFatMoveD fat_d[COUNT];
    int count = below(COUNT);
    for (int i = 0; i < count; i++) {
        QdHandle handle = world.handles[i];
        QdBox box = kind < 2 ? random_box(WORLD) : nudged(i);
        moves[i] = (QdMove){handle, box};
        moves_d[i] = (QdMoveD){handle, in_doubles(box)};
        fat[i] = (QdFatMove){handle, box, fattened(box)};
        fat_d[i] = (QdFatMoveD){handle, in_doubles(box), in_doubles(fattened(box))};
        if (kind < 2) world.proxies[i].aabb = box;
        else model_fat_move(i, box);
    }
    if (kind == 0) OK(qd_broad_update_many(broad, moves, count));
    if (kind == 1) OK(qd_broad_update_many_d(broad, moves_d, count));
    if (kind == 2) OK(qd_broad_update_many_fat(broad, fat, count));
    if (kind == 3) OK(qd_broad_update_many_fat_d(broad, fat_d, count));
}

// Checks that each of the pairs is live or not, and makes it so or not.
static void replay(const QdPair *pairs, size_t count, bool was_live, bool is_live) {
    static QdPairValues values[MOST_PAIRS];
    OK(qd_broad_pair_values(broad, pairs, count, values));
    for (size_t i = 0; i < count; i++) {
        uint64_t a = values[i].a, b = values[i].b;
        CHECK(pairs[i].a.index < pairs[i].b.index &&
              world.contacts[a][b] == (was_live ? pairs[i].id + 1 : 0));
        world.contacts[a][b] = world.contacts[b][a] = is_live ? pairs[i].id + 1 : 0;
        world.digest =
            ((world.digest * 31 + pairs[i].id) * 31 + pairs[i].a.index) * 31 + pairs[i].b.generation;
    }
}

static void step_and_compare(void) {
    static QdPair pairs[MOST_PAIRS];
    QdEvents events;
    QdCounts counts;
    size_t total = 0, listed;
    OK(qd_broad_step(broad, allow, &world, &events));
    replay(events.ended, events.ended_count, true, false);
    replay(events.began, events.began_count, false, true);
    OK(qd_broad_counts(broad, &counts));

    for (int i = 0; i < COUNT; i++) {
        size_t partners = 0;
        QdProxy proxy;
        for (int j = 0; j < COUNT; j++) {
            CHECK(should_pair(i, j) == (world.contacts[i][j] != 0) &&
                  world.contacts[i][j] <= counts.pair_id_bound);
            partners += should_pair(i, j);
        }
        OK(qd_broad_pairs_of(broad, world.handles[i], pairs, MOST_PAIRS, &listed));
        CHECK(listed == partners);
        replay(pairs, listed, true, true);
        OK(qd_broad_get_proxy(broad, world.handles[i], &proxy));
        CHECK(!memcmp(&proxy, &world.proxies[i], offsetof(QdProxy, sensor) + sizeof(bool)));
        total += partners;
    }
    CHECK(total > 2 && counts.pairs * 2 == total && counts.proxies == COUNT);
    OK(qd_broad_pairs(broad, pairs, 1, &listed));
    CHECK(listed == counts.pairs);
    OK(qd_broad_pairs(broad, pairs, listed, &listed));
    replay(pairs, listed, true, true);
    OK(qd_broad_validate(broad));
}

static uint64_t run(uint64_t from_seed) {
    seed = from_seed;
    for (int step = 0; step < 24; step++) {
        for (int edit = below(20); edit > 0; edit--) edit_one(below(COUNT));
        if (step % 6 < 4) edit_many(step % 6);
        if (step == 10) OK(qd_broad_linearize(broad));
        step_and_compare();
    }
    return world.digest;
}

int main(void) {
    static World saved_world;
    QdBroad *saved;
    OK(qd_broad_create(&broad));
    OK(qd_broad_create(&saved));
    for (int i = 0; i < COUNT; i++)
        OK(qd_broad_insert(broad, world.proxies[i] = random_proxy(), i, &world.handles[i]));
    run(2);

    saved_world = world;
    OK(qd_broad_copy(saved, broad));
    uint64_t digest = run(3);
    world = saved_world;
    OK(qd_broad_copy(broad, saved));
    OK(qd_broad_copy(broad, broad));
    CHECK(run(3) == digest);
    OK(qd_broad_destroy(saved));
    OK(qd_broad_destroy(broad));
}
