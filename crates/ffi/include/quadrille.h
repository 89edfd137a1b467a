/* Quadrille, a broad phase. MIT OR Apache-2.0.
 *
 * This header has what all faces share, and the face of two axes in floats. quadrille_3f32.h, quadrille_2f64.h and
 * quadrille_3f64.h have the same calls for three axes and for doubles.
 *
 * - A call returns a status, and changes nothing unless that is QD_OK. qd_last_error() says what was wrong.
 * - A pointer may be null only where its description says so, or where it is to an array of no elements.
 * - Boxes are closed, so touching is overlap. Answers are exact on the stored boxes, and appear once each.
 * - Calls that take an object as const may run on any number of threads, and from callbacks. The others are
 *   edits. An edit that would overlap another call on its object is refused with QD_ERROR_BUSY.
 * - A callback must return: no exception or longjmp may leave it.
 * - On x86-64 and aarch64 no call raises a floating-point trap. A callback runs in the caller's floating-point
 *   mode, and must leave that as it found it.
 */

#ifndef QUADRILLE_H
#define QUADRILLE_H

/* Generated from src/. To renew it: QUADRILLE_WRITE_HEADER=1 cargo test -p quadrille-ffi --test header */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of this header.
#define QD_VERSION_MAJOR 0

// While the major version is 0, a new minor one may change the binary interface.
#define QD_VERSION_MINOR 1

// A new one changes no interface.
#define QD_VERSION_PATCH 0

// The three as one number.
#define QD_VERSION (((QD_VERSION_MAJOR * 1000000) + (QD_VERSION_MINOR * 1000)) + QD_VERSION_PATCH)

// A query's side: all the proxies.
#define QD_SIDE_BOTH 0

// Those that are not fixed.
#define QD_SIDE_MOVING 1

// Those that are.
#define QD_SIDE_FIXED 2

// The mask that takes every proxy.
#define QD_MASK_ALL UINT64_MAX

// The most threads that an object can be given.
#define QD_MAX_THREADS 1024

// What became of a call.
typedef enum QdStatus {
    // It was done.
    QD_OK = 0,
    // A pointer is null.
    QD_ERROR_NULL = 1,
    // An argument is out of its range.
    QD_ERROR_ARGUMENT = 2,
    // A box to be stored has a NaN, an infinity, or a min above its max.
    QD_ERROR_BOX = 3,
    // A handle is null, or its proxy has been removed.
    QD_ERROR_HANDLE = 4,
    // There are too many objects or pairs.
    QD_ERROR_LIMIT = 5,
    // An edit overlaps another call on the same object, as one from a callback does.
    QD_ERROR_BUSY = 6,
    // The system would not start the threads.
    QD_ERROR_THREADS = 7,
    // A bug in the library. An object that was being edited can then only be destroyed.
    QD_ERROR_INTERNAL = 8,
    // Bytes are not a saved tree of this face, or are damaged, or are of a newer version.
    QD_ERROR_FORMAT = 9,
} QdStatus;

// The working memory and the answers of batches of queries. Keep it from frame to frame.
typedef struct QdBatch QdBatch;

// Keeps the overlapping pairs of a world up to date, and reports those that begin and end. Edit its proxies,
// then step. Queries see every edit at once.
typedef struct QdBroad QdBroad;

// A state of a broad phase, to roll back to. Saving and restoring copy only what differs between the two sides,
// and snapshots of one broad phase share the memory of what has not changed. Once the target has been as large,
// they allocate only to replace shared memory that has changed.
typedef struct QdSnapshot QdSnapshot;

// A tree over an array of boxes, whose ids are positions in the array. Keep it from frame to frame: it refits
// when that is faster than rebuilding, and reuses its memory.
typedef struct QdTree QdTree;

// A box in doubles. It is rounded outward on its way in, so no true overlap is lost.
typedef struct QdBoxD {
    double min_x;
    double min_y;
    double max_x;
    double max_y;
} QdBoxD;

// A query whose hits come nearest first, made by a `qd_probe_` function. It hits what it touches, and hits
// at 0 what it starts in. One with a NaN, or with an infinite start or direction, finds nothing. A start
// beyond the range of the boxes is an error. A line may also hit a box that it would meet if the parts of its
// direction changed by 1e-14 of themselves.
typedef struct QdProbe {
    // How far it looks, which may be infinite.
    double reach;
    // This and the fields after `any_order` are private.
    uint32_t kind;
    // Set it for a ray or a sweep to hit only what it runs into: not what it slides along, brushes by an edge, or
    // leaves. Its distances then round down, so a box that is moved by one stops outside. An overlap that is only
    // rounding counts as touching, and a face comes before an edge, so the seams between tiles stop nothing.
    bool entering;
    // Set it if the hits need not come nearest first, which is faster. All that are within reach still come.
    bool any_order;
    struct QdBoxD start;
    double direction[2];
} QdProbe;

// A closed, axis-aligned box. A point is a box.
typedef struct QdBox {
    float min_x;
    float min_y;
    float max_x;
    float max_y;
} QdBox;

// A part of space, made by a `qd_region_` function. It may be infinite. One with a NaN, a min above its
// max or a negative radius finds nothing.
typedef struct QdRegion {
    // Set it to find only the stored boxes that lie wholly inside. The other fields are private.
    bool inside;
    uint32_t kind;
    struct QdBox numbers;
    const float *borrowed;
    size_t borrowed_count;
} QdRegion;

// An object as the broad phase sees it. Start from `qd_proxy_moving` or `qd_proxy_fixed`.
typedef struct QdProxy {
    // The stored box.
    struct QdBox aabb;
    // What it is.
    uint64_t category;
    // What it pairs with. Two proxies pair if each one's mask has a bit of the other's category.
    uint64_t mask;
    // Members of one group, such as the shapes of a body, never pair. 0 is no group.
    uint32_t group;
    // Whether it is static. It can still be given a new box.
    bool fixed;
    // Two fixed proxies pair only if one is a sensor.
    bool sensor;
} QdProxy;

// One piece of parallel work. It never blocks.
typedef void (*QdTaskFn)(size_t index, void *task_context);

// Calls `task(i, task_context)` for each `i` below `count`, on any threads and in any order, and returns when
// all have returned. The object is in the middle of an edit meanwhile, and refuses every call.
typedef void (*QdParallelForFn)(size_t count, QdTaskFn task, void *task_context, void *context);

// The settings of an object. All zeros are the defaults. Results are the same however many threads work.
typedef struct QdOptions {
    // The most pairs, beyond which a call stops early with an error. 0 is 100 million.
    size_t pair_limit;
    // How many threads work, the caller's included. Above 1, the object starts the others itself.
    uint32_t threads;
    // The host's job system, in place of `threads`, or null.
    QdParallelForFn parallel_for;
    // Passed to `parallel_for`.
    void *context;
} QdOptions;

// Names one proxy of one broad phase, and nothing once that is removed. All zeros is the null handle.
typedef struct QdHandle {
    // Tells apart the proxies that have had this index. It is 0 only in a null handle.
    uint32_t generation;
    // A small number, for use in side arrays.
    uint32_t index;
} QdHandle;

// The sizes of a broad phase.
typedef struct QdCounts {
    // The number of proxies.
    size_t proxies;
    // The number of pairs as of the last step.
    size_t pairs;
    // A number above every pair id so far: the length for an array of contacts.
    size_t pair_id_bound;
} QdCounts;

// A proxy and its new box.
typedef struct QdMove {
    struct QdHandle handle;
    struct QdBox aabb;
} QdMove;

// A proxy, its tight box, and the box to store if that has left the stored one.
typedef struct QdFatMove {
    struct QdHandle handle;
    struct QdBox tight;
    struct QdBox fat;
} QdFatMove;

// Has the last word on a pair that the filters let through. It is asked on the calling thread when two boxes
// come to overlap, and its answer stands while they do, or until one of the two is refiltered.
typedef bool (*QdAllowFn)(struct QdHandle a,
                          uint64_t value_a,
                          struct QdHandle b,
                          uint64_t value_b,
                          void *context);

// Two proxies that overlap and may pair.
typedef struct QdPair {
    // The pair's own from the step in which it begins to the one in which it ends, and not used again in that
    // one. It is below `pair_id_bound`, so it can index an array of contacts.
    uint32_t id;
    // The handle with the lower index.
    struct QdHandle a;
    // The other.
    struct QdHandle b;
} QdPair;

// The pairs that began and ended in one step, each sorted by handle. The arrays belong to the broad phase,
// and last until it is next stepped, shrunk or destroyed, so proxies can be edited while they are read.
typedef struct QdEvents {
    const struct QdPair *began;
    size_t began_count;
    // A removed proxy appears under its old handle.
    const struct QdPair *ended;
    size_t ended_count;
} QdEvents;

// The values of the two proxies of a pair.
typedef struct QdPairValues {
    uint64_t a;
    uint64_t b;
} QdPairValues;

// Boxes in the caller's memory, such as a field of each element of an array. They need no alignment, and are
// read only during the call.
typedef struct QdBoxArray {
    // The first box.
    const void *first;
    // The number of boxes.
    size_t count;
    // The bytes from one box's start to the next's, or 0 if they are packed.
    size_t stride;
    // Whether each is laid out as a `QdBoxD`, and not as a `QdBox`. A tree of doubles takes doubles either way.
    bool doubles;
} QdBoxArray;

// Which boxes may pair: those whose masks each have a bit of the other's category, unless they share a group.
typedef struct QdFilter {
    // What it is. A box without a filter has 1.
    uint64_t category;
    // What it pairs with. A box without a filter has `QD_MASK_ALL`.
    uint64_t mask;
    // 0 is no group.
    uint32_t group;
} QdFilter;

// The positions of two boxes that pair: the lower first or, between two trees, the one in the first tree.
typedef struct QdTreePair {
    uint32_t a;
    uint32_t b;
} QdTreePair;

// The pairs of a tree. The array belongs to the tree, and lasts until its next search for pairs.
typedef struct QdTreePairs {
    const struct QdTreePair *pairs;
    size_t count;
} QdTreePairs;

// Hears of a proxy in a region, and returns whether to go on.
typedef bool (*QdBroadQueryFn)(struct QdHandle handle, uint64_t value, void *context);

// Hears of a proxy whose box is hit at `distance`, which has the precision of the boxes. It returns how far
// to look from now on: the distance to its own shape to shorten the probe, `INFINITY` to leave that as it is, or
// a negative number to stop.
typedef double (*QdBroadCastFn)(struct QdHandle handle, uint64_t value, double distance, void *context);

// As `QdBroadQueryFn`, with the position of a box.
typedef bool (*QdTreeQueryFn)(uint32_t id, void *context);

// As `QdBroadCastFn`, with the position of a box.
typedef double (*QdTreeCastFn)(uint32_t id, double distance, void *context);

// The answers to a batch of queries. The arrays belong to the batch, and last until it is next used.
typedef struct QdAnswers {
    // Those of query `i` are from `starts[i]` up to `starts[i + 1]`.
    const size_t *starts;
    // The value of each proxy that was found or, in a tree, the position of each box.
    const uint64_t *values;
    // For probes, the distance to each. Otherwise null.
    const double *distances;
} QdAnswers;

// A `QdMove` in doubles.
typedef struct QdMoveD {
    struct QdHandle handle;
    struct QdBoxD aabb;
} QdMoveD;

// A `QdFatMove` in doubles.
typedef struct QdFatMoveD {
    struct QdHandle handle;
    struct QdBoxD tight;
    struct QdBoxD fat;
} QdFatMoveD;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `QD_VERSION` of the library that is linked.
uint32_t qd_version(void);

// What a status means. The text lasts for ever.
const char *qd_status_message(int status);

// What was wrong with the last call that failed on this thread, such as which box. The text is this thread's,
// and the next failure overwrites it.
const char *qd_last_error(void);

// The points `(x, y) + distance * (dx, dy)`, for distances up to `reach`.
struct QdProbe qd_probe_ray(double x, double y, double dx, double dy, double reach);

// From one point, at distance 0, to another, at distance 1.
struct QdProbe qd_probe_segment(double from_x, double from_y, double to_x, double to_y);

// A box that moves by `distance * (dx, dy)`, for distances up to `reach`.
struct QdProbe qd_probe_sweep(struct QdBoxD start, double dx, double dy, double reach);

// Everything within `reach` of a point. Stop from the callback when you have enough.
struct QdProbe qd_probe_nearest(double x, double y, double reach);

// A point.
struct QdRegion qd_region_point(double x, double y);

// A disc, with its edge.
struct QdRegion qd_region_circle(double x, double y, double radius);

// A convex polygon of at most 4,096 corners, given as x, y, x, y and so on, either way round. The region
// borrows them, and the query checks them.
struct QdRegion qd_region_polygon(const float *corners, size_t corner_count);

// A proxy of category 1 that pairs with everything. One that rests costs nothing.
struct QdProxy qd_proxy_moving(struct QdBox aabb);

// The same, as a part of the static world.
struct QdProxy qd_proxy_fixed(struct QdBox aabb);

// Says whether a ray or a sweep hits a box and, if so, writes the outward normal of the face that it meets, with a
// number for each axis. At an edge or a corner that is the face on the lowest axis. `normal` may be null.
bool qd_probe_normal(struct QdProbe probe,
                     struct QdBox aabb,
                     float *normal);

// A box.
struct QdRegion qd_region_box(struct QdBox aabb);

// Makes an empty broad phase, with the default options.
enum QdStatus qd_broad_create(struct QdBroad **broad);

// Frees a broad phase, and ends its threads.
enum QdStatus qd_broad_destroy(struct QdBroad *broad);

// Replaces the options, at any time.
enum QdStatus qd_broad_set_options(struct QdBroad *broad, struct QdOptions options);

// Copies a state: `broad` goes on as `source` would, with the same handles, pair ids and events. It keeps
// its own options, and allocates nothing if it has been as large.
enum QdStatus qd_broad_copy(struct QdBroad *broad, const struct QdBroad *source);

// Adds a proxy with a value of the caller's, such as an index or a pointer.
enum QdStatus qd_broad_insert(struct QdBroad *broad,
                              struct QdProxy proxy,
                              uint64_t value,
                              struct QdHandle *handle);

// Removes a proxy. The next step ends its pairs, and its value can be read until the step after that.
// A proxy that no step has seen has no pairs, and is freed at once, with its value.
enum QdStatus qd_broad_remove(struct QdBroad *broad, struct QdHandle handle);

// Gives a proxy a new box.
enum QdStatus qd_broad_update(struct QdBroad *broad, struct QdHandle handle, struct QdBox aabb);

// Stores `fat`, grown if need be to hold `tight`, but only if `tight` has left the stored box. `stored` says
// whether it did, and may be null.
enum QdStatus qd_broad_update_fat(struct QdBroad *broad,
                                  struct QdHandle handle,
                                  struct QdBox tight,
                                  struct QdBox fat,
                                  bool *stored);

// Reads a proxy, with its stored box.
enum QdStatus qd_broad_get_proxy(const struct QdBroad *broad, struct QdHandle handle, struct QdProxy *proxy);

// Changes any of a proxy's box, side, sensor flag and filter. The next step decides all its pairs anew, and
// those that go on keep their ids.
enum QdStatus qd_broad_set_proxy(struct QdBroad *broad, struct QdHandle handle, struct QdProxy proxy);

// Reads the value of a proxy. That of a removed one lasts as long as the events which may name it, so not at
// all if no step has seen the proxy.
enum QdStatus qd_broad_get_value(const struct QdBroad *broad, struct QdHandle handle, uint64_t *value);

// Changes the value of a proxy, for as long as it can be read.
enum QdStatus qd_broad_set_value(struct QdBroad *broad, struct QdHandle handle, uint64_t value);

// Has the next step ask its predicate again about all that a proxy overlaps.
enum QdStatus qd_broad_refilter(struct QdBroad *broad, struct QdHandle handle);

// Packs the trees into Morton order, which makes searches of a large world faster. It changes no event.
enum QdStatus qd_broad_linearize(struct QdBroad *broad);

// Removes every proxy and pair at once, without events, and keeps the memory. All handles become stale.
enum QdStatus qd_broad_clear(struct QdBroad *broad);

// Gives back spare memory, and with it the last step's events. Handles and the ids of live pairs stay as they
// are, but later ones may differ from what they would have been.
enum QdStatus qd_broad_shrink(struct QdBroad *broad);

// A box around all the proxies, which after edits may be larger than it need be. If there are none, its minima
// are infinity and its maxima minus infinity.
enum QdStatus qd_broad_bounds(const struct QdBroad *broad,
                              struct QdBox *bounds);

// Counts the proxies and pairs, in constant time.
enum QdStatus qd_broad_counts(const struct QdBroad *broad, struct QdCounts *counts);

// Checks every invariant, in linear time.
enum QdStatus qd_broad_validate(const struct QdBroad *broad);

// `qd_broad_update` for many proxies, which is faster. If a move is refused, none is made.
enum QdStatus qd_broad_update_many(struct QdBroad *broad, const struct QdMove *moves, size_t count);

// `qd_broad_update_fat` for many proxies, which is faster. If a move is refused, none is made.
enum QdStatus qd_broad_update_many_fat(struct QdBroad *broad, const struct QdFatMove *moves, size_t count);

// Brings the pairs up to date with the edits since the last step, and reports the difference. `allow` may be
// null. A step that fails at the limit consumes nothing, so raise that and step again.
enum QdStatus qd_broad_step(struct QdBroad *broad, QdAllowFn allow, void *context, struct QdEvents *events);

// Lists the pairs as of the last step, in the order of their ids. It writes as many as fit, and `count` is
// how many there are.
enum QdStatus qd_broad_pairs(const struct QdBroad *broad,
                             struct QdPair *pairs,
                             size_t capacity,
                             size_t *count);

// The same for one proxy's pairs, in no particular order.
enum QdStatus qd_broad_pairs_of(const struct QdBroad *broad,
                                struct QdHandle handle,
                                struct QdPair *pairs,
                                size_t capacity,
                                size_t *count);

// Looks up the values of `count` pairs, be they events or live. It stops at a stale handle.
enum QdStatus qd_broad_pair_values(const struct QdBroad *broad,
                                   const struct QdPair *pairs,
                                   size_t count,
                                   struct QdPairValues *values);

// Makes a snapshot of an empty broad phase.
enum QdStatus qd_snapshot_create(struct QdSnapshot **snapshot);

// Frees a snapshot.
enum QdStatus qd_snapshot_destroy(struct QdSnapshot *snapshot);

// Replaces the snapshot with the present state, edits since the last step included.
enum QdStatus qd_broad_save(struct QdBroad *broad, struct QdSnapshot *snapshot);

// Goes back to a saved state, from which the same calls give the same handles, pair ids and events.
enum QdStatus qd_broad_restore(struct QdBroad *broad, const struct QdSnapshot *snapshot);

// Makes an empty tree, with the default options.
enum QdStatus qd_tree_create(struct QdTree **tree);

// Frees a tree, and ends its threads.
enum QdStatus qd_tree_destroy(struct QdTree *tree);

// Replaces the options, at any time.
enum QdStatus qd_tree_set_options(struct QdTree *tree, struct QdOptions options);

// Brings the tree up to date with the boxes. Any array is right. It is fastest when each box is near where
// the same position was last time.
enum QdStatus qd_tree_refresh(struct QdTree *tree, struct QdBoxArray boxes);

// The same, with a filter for each box, which pairs must then pass. A refresh without filters clears them.
enum QdStatus qd_tree_refresh_filtered(struct QdTree *tree,
                                       struct QdBoxArray boxes,
                                       const struct QdFilter *filters);

// Refreshes the tree, and lists every two boxes that overlap. Past the limit it lists none, but is refreshed.
enum QdStatus qd_tree_find_pairs(struct QdTree *tree, struct QdBoxArray boxes, struct QdTreePairs *pairs);

// The same, with a filter for each box. Overlaps that the filters turn down cost next to nothing.
enum QdStatus qd_tree_find_pairs_filtered(struct QdTree *tree,
                                          struct QdBoxArray boxes,
                                          const struct QdFilter *filters,
                                          struct QdTreePairs *pairs);

// Lists every two boxes of the tree as it is whose nearest points are at most `distance` apart. At 0 they overlap.
enum QdStatus qd_tree_pairs_within(struct QdTree *tree,
                                   float distance,
                                   struct QdTreePairs *pairs);

// Lists every box of `tree` and box of `other` that overlap, and that their filters allow.
enum QdStatus qd_tree_pairs_with(struct QdTree *tree, const struct QdTree *other, struct QdTreePairs *pairs);

// The box around all the boxes. If there are none, its minima are infinity and its maxima minus infinity.
enum QdStatus qd_tree_bounds(const struct QdTree *tree, struct QdBox *bounds);

// Removes every box, and keeps the memory.
enum QdStatus qd_tree_clear(struct QdTree *tree);

// Gives back spare memory, and with it the pairs that were last listed.
enum QdStatus qd_tree_shrink(struct QdTree *tree);

// Writes the tree and its filters as versioned, checksummed bytes, if they fit. `size` is how many there are, so a
// call with a capacity of 0 asks for that.
enum QdStatus qd_tree_to_bytes(const struct QdTree *tree,
                               void *bytes,
                               size_t capacity,
                               size_t *size);

// Replaces the tree with a copy of one that was saved, in C or in Rust. The bytes are checked, and need no alignment.
enum QdStatus qd_tree_from_bytes(struct QdTree *tree,
                                 const void *bytes,
                                 size_t size);

// Finds the proxies that overlap a region, among those of one side whose category has a bit of `mask`.
enum QdStatus qd_broad_query(const struct QdBroad *broad,
                             struct QdRegion region,
                             uint32_t side,
                             uint64_t mask,
                             QdBroadQueryFn callback,
                             void *context);

// Finds the proxies that a probe hits, nearest first, among the same.
enum QdStatus qd_broad_cast(const struct QdBroad *broad,
                            struct QdProbe probe,
                            uint32_t side,
                            uint64_t mask,
                            QdBroadCastFn callback,
                            void *context);

// Finds the boxes that overlap a region.
enum QdStatus qd_tree_query(const struct QdTree *tree,
                            struct QdRegion region,
                            QdTreeQueryFn callback,
                            void *context);

// The same, among those whose category has a bit of `mask`.
enum QdStatus qd_tree_query_among(const struct QdTree *tree,
                                  struct QdRegion region,
                                  uint64_t mask,
                                  QdTreeQueryFn callback,
                                  void *context);

// Finds the boxes that a probe hits, nearest first.
enum QdStatus qd_tree_cast(const struct QdTree *tree,
                           struct QdProbe probe,
                           QdTreeCastFn callback,
                           void *context);

// The same, among those whose category has a bit of `mask`.
enum QdStatus qd_tree_cast_among(const struct QdTree *tree,
                                 struct QdProbe probe,
                                 uint64_t mask,
                                 QdTreeCastFn callback,
                                 void *context);

// Makes a batch, with the default options.
enum QdStatus qd_batch_create(struct QdBatch **batch);

// Frees a batch.
enum QdStatus qd_batch_destroy(struct QdBatch *batch);

// Replaces the options, at any time. `pair_limit` is the most answers to one batch.
enum QdStatus qd_batch_set_options(struct QdBatch *batch, struct QdOptions options);

// Finds the proxies that overlap each of `count` boxes, among those of one side whose category has a bit of `mask`.
enum QdStatus qd_broad_query_many(const struct QdBroad *broad,
                                  const struct QdBox *windows,
                                  size_t count,
                                  uint32_t side,
                                  uint64_t mask,
                                  struct QdBatch *batch,
                                  struct QdAnswers *answers);

// Finds the `most` nearest hits of each of `count` probes, among the same. Either all the probes are of
// `qd_probe_nearest`, or none is.
enum QdStatus qd_broad_cast_many(const struct QdBroad *broad,
                                 const struct QdProbe *probes,
                                 size_t count,
                                 size_t most,
                                 uint32_t side,
                                 uint64_t mask,
                                 struct QdBatch *batch,
                                 struct QdAnswers *answers);

// As `qd_broad_query_many`, in a tree.
enum QdStatus qd_tree_query_many(const struct QdTree *tree,
                                 const struct QdBox *windows,
                                 size_t count,
                                 uint64_t mask,
                                 struct QdBatch *batch,
                                 struct QdAnswers *answers);

// As `qd_broad_cast_many`, in a tree.
enum QdStatus qd_tree_cast_many(const struct QdTree *tree,
                                const struct QdProbe *probes,
                                size_t count,
                                size_t most,
                                uint64_t mask,
                                struct QdBatch *batch,
                                struct QdAnswers *answers);

// The smallest box of floats around a box of doubles. One that is inverted, or reaches beyond the range of
// floats, gives one that cannot be stored.
struct QdBox qd_box_around(struct QdBoxD aabb);

// A box in doubles.
struct QdRegion qd_region_box_d(struct QdBoxD aabb);

// `qd_broad_update_many` in doubles.
enum QdStatus qd_broad_update_many_d(struct QdBroad *broad, const struct QdMoveD *moves, size_t count);

// `qd_broad_update_many_fat` in doubles.
enum QdStatus qd_broad_update_many_fat_d(struct QdBroad *broad, const struct QdFatMoveD *moves, size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* QUADRILLE_H */
