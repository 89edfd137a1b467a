// Regions and probes find what a scan finds, and doubles lose no true hit.
#include "check.h"

enum { COUNT = 300, WORLD = 60 };

static QdBox boxes[COUNT];
static QdBroad *broad;
static QdTree *tree;

// The distance to each box, 0 for one in a region, or NaN for one that is not found.
typedef struct Found {
    double distances[COUNT];
    int count;
    double last;
    // What the callback returns.
    double reply;
} Found;

static Found none(double reply) {
    Found found = {.reply = reply};
    for (int i = 0; i < COUNT; i++) found.distances[i] = NAN;
    return found;
}

static double box_hit(uint32_t id, double distance, void *context) {
    Found *found = context;
    CHECK(isnan(found->distances[id]) && distance >= found->last);
    found->distances[id] = found->last = distance;
    found->count++;
    return found->reply;
}

static double proxy_hit(QdHandle handle, uint64_t value, double distance, void *found) {
    CHECK(handle.index == value);
    return box_hit((uint32_t)value, distance, found);
}

static bool box_found(uint32_t id, void *found) {
    return box_hit(id, 0, found) >= 0;
}

static bool proxy_found(QdHandle handle, uint64_t value, void *found) {
    return proxy_hit(handle, value, 0, found) >= 0;
}

static void check_answer(const Found *found, int id, double right) {
    double distance = found->distances[id];
    if (isnan(distance)) CHECK(isnan(right) || (right > found->reply && found->count > 0));
    // The first hit comes before the callback can shorten the probe.
    else CHECK(fabs(distance - right) <= 1e-6 * right && (right <= found->reply || found->count == 1));
}

// Runs a region or a probe on the tree, and on a random selection of the broad phase.
static void compare(const QdRegion *region, const QdProbe *probe, const double *right, double reply) {
    Found in_tree = none(reply), in_broad = none(reply);
    uint32_t side = below(3);
    uint64_t mask = below(2) ? QD_MASK_ALL : (uint64_t)1 << 40;
    OK(region ? qd_tree_query(tree, *region, box_found, &in_tree)
              : qd_tree_cast(tree, *probe, box_hit, &in_tree));
    OK(region ? qd_broad_query(broad, *region, side, mask, proxy_found, &in_broad)
              : qd_broad_cast(broad, *probe, side, mask, proxy_hit, &in_broad));
    for (int i = 0; i < COUNT; i++) {
        bool selected =
            side != (i % 2 ? QD_SIDE_MOVING : QD_SIDE_FIXED) && (mask == QD_MASK_ALL || i % 3 == 1);
        check_answer(&in_tree, i, right[i]);
        check_answer(&in_broad, i, selected ? right[i] : NAN);
    }
}

static double distance_to(QdBox box, double x, double y) {
    double dx = fmax(fmax(box.min_x - x, x - box.max_x), 0), dy = fmax(fmax(box.min_y - y, y - box.max_y), 0);
    return sqrt(dx * dx + dy * dy);
}

static double time_to(QdBox box, QdBox start, double dx, double dy, double reach) {
    double lows[] = {box.min_x - start.max_x, box.min_y - start.max_y}, speeds[] = {dx, dy}, enter = 0;
    double highs[] = {box.max_x - start.min_x, box.max_y - start.min_y};
    for (int axis = 0; axis < 2; axis++) {
        if (speeds[axis] == 0 && (lows[axis] > 0 || highs[axis] < 0)) return NAN;
        if (speeds[axis] == 0) continue;
        enter = fmax(enter, fmin(lows[axis] / speeds[axis], highs[axis] / speeds[axis]));
        reach = fmin(reach, fmax(lows[axis] / speeds[axis], highs[axis] / speeds[axis]));
    }
    return enter <= reach ? enter : NAN;
}

static void regions_agree_with_a_scan(int kind) {
    float x = (float)below(WORLD), y = (float)below(WORLD);
    QdBox window = {x, y, x + 12, y + 9}, point = {x, y, x, y};
    float corners[] = {x, y, x + 12, y, x + 12, y + 9, x, y + 9};
    QdRegion regions[] = {qd_region_point(x, y),         qd_region_circle(x, y, 5),
                          qd_region_box(window),         qd_region_box_d(in_doubles(window)),
                          qd_region_polygon(corners, 4), qd_region_box(window)};
    double right[COUNT];
    regions[5].inside = true;
    for (int i = 0; i < COUNT; i++) {
        bool is_in = kind == 1   ? distance_to(boxes[i], x, y) <= 5
                     : kind == 5 ? contains(window, boxes[i])
                                 : overlap(kind ? window : point, boxes[i]);
        right[i] = is_in ? 0 : NAN;
    }
    compare(&regions[kind], NULL, right, INFINITY);
}

static void probes_agree_with_a_scan(int kind, double reply) {
    QdBox start = random_box(WORLD);
    double x = start.min_x, y = start.min_y, dx = below(9) - 4.0, dy = below(9) - 4.0, right[COUNT];
    QdProbe probes[] = {qd_probe_ray(x, y, dx, dy, INFINITY), qd_probe_segment(x, y, x + dx, y + dy),
                        qd_probe_sweep(in_doubles(start), dx, dy, 7), qd_probe_nearest(x, y, 13)};
    if (kind != 2) start = (QdBox){start.min_x, start.min_y, start.min_x, start.min_y};
    for (int i = 0; i < COUNT; i++) {
        double away = distance_to(boxes[i], x, y);
        right[i] = kind < 3 ? time_to(boxes[i], start, dx, dy, probes[kind].reach) : away <= 13 ? away : NAN;
    }
    compare(NULL, &probes[kind], right, reply);
}

static int hits(QdProbe probe, double reply) {
    Found found = none(reply);
    OK(qd_tree_cast(tree, probe, box_hit, &found));
    return found.count;
}

static int finds(QdRegion region, double reply) {
    Found found = none(reply);
    OK(qd_tree_query(tree, region, box_found, &found));
    return found.count;
}

static void odd_queries_have_plain_answers(void) {
    QdRegion everywhere = qd_region_box_d((QdBoxD){-1e300, -INFINITY, 1e300, INFINITY});
    CHECK(finds(everywhere, 0) == COUNT && finds(everywhere, -1) == 1);
    CHECK(finds(qd_region_circle(1e300, 0.1, 2e300), 0) == COUNT);
    CHECK(!finds(qd_region_point(NAN, 0), 0) && !finds(qd_region_circle(9.1, 9.1, -1e-60), 0));
    CHECK(hits(qd_probe_nearest(9, 9, INFINITY), NAN) == COUNT &&
          hits(qd_probe_nearest(9, 9, INFINITY), -1) == 1);
    CHECK(!hits(qd_probe_nearest(9.1, 9, -1e-60), 1) && !hits(qd_probe_nearest(INFINITY, 9, INFINITY), 1));
    CHECK(!hits(qd_probe_ray(0, 9, NAN, 0, 99), 99) && !hits(qd_probe_ray(0, 9, INFINITY, 0, 99), 99));
    CHECK(!hits(qd_probe_ray(0, 9, 1, 0, NAN), 99));
    FAILS(qd_tree_cast(tree, qd_probe_ray(1e39, 0, -1, 0, 1), box_hit, NULL), QD_ERROR_ARGUMENT,
          "range of the boxes");
}

// Each query just touches one point. Its numbers are exact in doubles, and too long for floats.
static void doubles_lose_no_hit(void) {
    float x = below(1 << 16) / 8.0f - 4096, y = below(1 << 16) / 8.0f - 4096;
    double dx = ldexp(below(1 << 30), -30), dy = ldexp(below(1 << 30), -30) - 0.5, time = 1 + below(1000);
    double from_x = x - time * dx, from_y = y - time * dy, speed = ldexp(1, (int)below(1800) - 900);
    double odd = 2 * below(1 << 29) + 1;
    QdBox point = {x, y, x, y};
    OK(qd_tree_refresh(tree, (QdBoxArray){&point, 1, 0, false}));
    CHECK(hits(qd_probe_ray(from_x, from_y, dx * speed, dy * speed, time / speed), 0));
    CHECK(hits(qd_probe_segment(from_x, from_y, x, y), 0));
    CHECK(hits(qd_probe_ray(0, 0, x * odd, y * odd, INFINITY), 0));
    CHECK(hits(qd_probe_nearest(x + 3 * dx, y - 4 * dx, 5 * dx), 0));
    CHECK(finds(qd_region_circle(x + 3 * dx, y - 4 * dx, 5 * dx), 0));
    CHECK(!hits(qd_probe_ray(from_x, from_y, -dy, dx, INFINITY), 0) || time * hypot(dx, dy) < 0.01);
}

int main(void) {
    OK(qd_broad_create(&broad));
    OK(qd_tree_create(&tree));
    for (int i = 0; i < COUNT; i++) {
        QdProxy proxy = qd_proxy_moving(boxes[i] = random_box(WORLD));
        QdHandle handle;
        proxy.fixed = i % 2;
        proxy.category = (uint64_t)1 << 40 * (i % 3 == 1);
        OK(qd_broad_insert(broad, proxy, i, &handle));
    }
    OK(qd_tree_refresh(tree, (QdBoxArray){boxes, COUNT, 0, false}));
    for (int round = 0; round < 360; round++) {
        regions_agree_with_a_scan(round % 6);
        probes_agree_with_a_scan(round % 4, round % 3 ? INFINITY : 2.5);
    }
    odd_queries_have_plain_answers();
    for (int round = 0; round < 1000; round++) doubles_lose_no_hit();
    OK(qd_broad_destroy(broad));
    OK(qd_tree_destroy(tree));
}
