/* Quadrille with 3 axes, in floats. The rules in quadrille.h hold here too. */

#ifndef QUADRILLE_3F32_H
#define QUADRILLE_3F32_H

/* Generated from src/. To renew it: QUADRILLE_WRITE_HEADER=1 cargo test -p quadrille-ffi --test header */

#include "quadrille.h"

// The working memory and the answers of batches of queries. Keep it from frame to frame.
typedef struct Qd3f32Batch Qd3f32Batch;

// Keeps the overlapping pairs of a world up to date, and reports those that begin and end. Edit its proxies,
// then step. Queries see every edit at once.
typedef struct Qd3f32Broad Qd3f32Broad;

// A state of a broad phase, to roll back to. Saving and restoring copy only what differs between the two sides,
// and snapshots of one broad phase share the memory of what has not changed. Once the target has been as large,
// they allocate only to replace shared memory that has changed.
typedef struct Qd3f32Snapshot Qd3f32Snapshot;

// A tree over an array of boxes, whose ids are positions in the array. Keep it from frame to frame: it refits
// when that is faster than rebuilding, and reuses its memory.
typedef struct Qd3f32Tree Qd3f32Tree;

// A box in doubles. It is rounded outward on its way in, so no true overlap is lost.
typedef struct Qd3f32BoxD {
    double min_x;
    double min_y;
    double min_z;
    double max_x;
    double max_y;
    double max_z;
} Qd3f32BoxD;

// A query whose hits come nearest first, made by a `qd_3f32_probe_` function. It hits what it touches, and hits
// at 0 what it starts in. One with a NaN, or with an infinite start or direction, finds nothing. A start
// beyond the range of the boxes is an error. A line may also hit a box that it would meet if the parts of its
// direction changed by 1e-14 of themselves.
typedef struct Qd3f32Probe {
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
    struct Qd3f32BoxD start;
    double direction[3];
} Qd3f32Probe;

// A closed, axis-aligned box. A point is a box.
typedef struct Qd3f32Box {
    float min_x;
    float min_y;
    float min_z;
    float max_x;
    float max_y;
    float max_z;
} Qd3f32Box;

// A part of space, made by a `qd_3f32_region_` function. It may be infinite. One with a NaN, a min above its
// max or a negative radius finds nothing.
typedef struct Qd3f32Region {
    // Set it to find only the stored boxes that lie wholly inside. The other fields are private.
    bool inside;
    uint32_t kind;
    struct Qd3f32Box numbers;
    const float *borrowed;
    size_t borrowed_count;
} Qd3f32Region;

// An object as the broad phase sees it. Start from `qd_3f32_proxy_moving` or `qd_3f32_proxy_fixed`.
typedef struct Qd3f32Proxy {
    // The stored box.
    struct Qd3f32Box aabb;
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
} Qd3f32Proxy;

// A proxy and its new box.
typedef struct Qd3f32Move {
    QdHandle handle;
    struct Qd3f32Box aabb;
} Qd3f32Move;

// A proxy, its tight box, and the box to store if that has left the stored one.
typedef struct Qd3f32FatMove {
    QdHandle handle;
    struct Qd3f32Box tight;
    struct Qd3f32Box fat;
} Qd3f32FatMove;

// A `Qd3f32Move` in doubles.
typedef struct Qd3f32MoveD {
    QdHandle handle;
    struct Qd3f32BoxD aabb;
} Qd3f32MoveD;

// A `Qd3f32FatMove` in doubles.
typedef struct Qd3f32FatMoveD {
    QdHandle handle;
    struct Qd3f32BoxD tight;
    struct Qd3f32BoxD fat;
} Qd3f32FatMoveD;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The points `(x, y, z) + distance * (dx, dy, dz)`, for distances up to `reach`.
struct Qd3f32Probe qd_3f32_probe_ray(double x,
                                     double y,
                                     double z,
                                     double dx,
                                     double dy,
                                     double dz,
                                     double reach);

// From one point, at distance 0, to another, at distance 1.
struct Qd3f32Probe qd_3f32_probe_segment(double from_x,
                                         double from_y,
                                         double from_z,
                                         double to_x,
                                         double to_y,
                                         double to_z);

// A box that moves by `distance * (dx, dy, dz)`, for distances up to `reach`.
struct Qd3f32Probe qd_3f32_probe_sweep(struct Qd3f32BoxD start,
                                       double dx,
                                       double dy,
                                       double dz,
                                       double reach);

// Everything within `reach` of a point. Stop from the callback when you have enough.
struct Qd3f32Probe qd_3f32_probe_nearest(double x, double y, double z, double reach);

// A point.
struct Qd3f32Region qd_3f32_region_point(double x, double y, double z);

// A ball, with its surface.
struct Qd3f32Region qd_3f32_region_sphere(double x, double y, double z, double radius);

// What a camera sees, from the 16 numbers of its view-projection matrix, column by column. Clip depth runs from 0
// to 1, either way round. It may be orthographic, or have no far plane. The region borrows the matrix, and the
// query checks it.
struct Qd3f32Region qd_3f32_region_frustum(const float *matrix);

// The same for OpenGL, whose clip depth runs from -1 to 1.
struct Qd3f32Region qd_3f32_region_frustum_gl(const float *matrix);

// A convex polyhedron: the points where `a * x + b * y + c * z + d >= 0` for each of at most 256 planes, given as
// a, b, c, d, a, b and so on. The region borrows them, and the query checks them.
struct Qd3f32Region qd_3f32_region_planes(const float *planes,
                                          size_t plane_count);

// A proxy of category 1 that pairs with everything. One that rests costs nothing.
struct Qd3f32Proxy qd_3f32_proxy_moving(struct Qd3f32Box aabb);

// The same, as a part of the static world.
struct Qd3f32Proxy qd_3f32_proxy_fixed(struct Qd3f32Box aabb);

// Says whether a ray or a sweep hits a box and, if so, writes the outward normal of the face that it meets, with a
// number for each axis. At an edge or a corner that is the face on the lowest axis. `normal` may be null.
bool qd_3f32_probe_normal(struct Qd3f32Probe probe,
                          struct Qd3f32Box aabb,
                          float *normal);

// A box.
struct Qd3f32Region qd_3f32_region_box(struct Qd3f32Box aabb);

// Makes an empty broad phase, with the default options.
QdStatus qd_3f32_broad_create(struct Qd3f32Broad **broad);

// Frees a broad phase, and ends its threads.
QdStatus qd_3f32_broad_destroy(struct Qd3f32Broad *broad);

// Replaces the options, at any time.
QdStatus qd_3f32_broad_set_options(struct Qd3f32Broad *broad, QdOptions options);

// Copies a state: `broad` goes on as `source` would, with the same handles, pair ids and events. It keeps
// its own options, and allocates nothing if it has been as large.
QdStatus qd_3f32_broad_copy(struct Qd3f32Broad *broad, const struct Qd3f32Broad *source);

// Adds a proxy with a value of the caller's, such as an index or a pointer.
QdStatus qd_3f32_broad_insert(struct Qd3f32Broad *broad,
                              struct Qd3f32Proxy proxy,
                              uint64_t value,
                              QdHandle *handle);

// Removes a proxy. The next step ends its pairs, and its value can be read until the step after that.
// A proxy that no step has seen has no pairs, and is freed at once, with its value.
QdStatus qd_3f32_broad_remove(struct Qd3f32Broad *broad, QdHandle handle);

// Gives a proxy a new box.
QdStatus qd_3f32_broad_update(struct Qd3f32Broad *broad, QdHandle handle, struct Qd3f32Box aabb);

// Stores `fat`, grown if need be to hold `tight`, but only if `tight` has left the stored box. `stored` says
// whether it did, and may be null.
QdStatus qd_3f32_broad_update_fat(struct Qd3f32Broad *broad,
                                  QdHandle handle,
                                  struct Qd3f32Box tight,
                                  struct Qd3f32Box fat,
                                  bool *stored);

// Reads a proxy, with its stored box.
QdStatus qd_3f32_broad_get_proxy(const struct Qd3f32Broad *broad, QdHandle handle, struct Qd3f32Proxy *proxy);

// Changes any of a proxy's box, side, sensor flag and filter. The next step decides all its pairs anew, and
// those that go on keep their ids.
QdStatus qd_3f32_broad_set_proxy(struct Qd3f32Broad *broad, QdHandle handle, struct Qd3f32Proxy proxy);

// Reads the value of a proxy. That of a removed one lasts as long as the events which may name it, so not at
// all if no step has seen the proxy.
QdStatus qd_3f32_broad_get_value(const struct Qd3f32Broad *broad, QdHandle handle, uint64_t *value);

// Changes the value of a proxy, for as long as it can be read.
QdStatus qd_3f32_broad_set_value(struct Qd3f32Broad *broad, QdHandle handle, uint64_t value);

// Has the next step ask its predicate again about all that a proxy overlaps.
QdStatus qd_3f32_broad_refilter(struct Qd3f32Broad *broad, QdHandle handle);

// Packs the trees into Morton order, which makes searches of a large world faster. It changes no event.
QdStatus qd_3f32_broad_linearize(struct Qd3f32Broad *broad);

// Removes every proxy and pair at once, without events, and keeps the memory. All handles become stale.
QdStatus qd_3f32_broad_clear(struct Qd3f32Broad *broad);

// Gives back spare memory, and with it the last step's events. Handles and the ids of live pairs stay as they
// are, but later ones may differ from what they would have been.
QdStatus qd_3f32_broad_shrink(struct Qd3f32Broad *broad);

// A box around all the proxies, which after edits may be larger than it need be. If there are none, its minima
// are infinity and its maxima minus infinity.
QdStatus qd_3f32_broad_bounds(const struct Qd3f32Broad *broad,
                              struct Qd3f32Box *bounds);

// Counts the proxies and pairs, in constant time.
QdStatus qd_3f32_broad_counts(const struct Qd3f32Broad *broad, QdCounts *counts);

// Checks every invariant, in linear time.
QdStatus qd_3f32_broad_validate(const struct Qd3f32Broad *broad);

// `qd_3f32_broad_update` for many proxies, which is faster. If a move is refused, none is made.
QdStatus qd_3f32_broad_update_many(struct Qd3f32Broad *broad, const struct Qd3f32Move *moves, size_t count);

// `qd_3f32_broad_update_fat` for many proxies, which is faster. If a move is refused, none is made.
QdStatus qd_3f32_broad_update_many_fat(struct Qd3f32Broad *broad,
                                       const struct Qd3f32FatMove *moves,
                                       size_t count);

// Brings the pairs up to date with the edits since the last step, and reports the difference. `allow` may be
// null. A step that fails at the limit consumes nothing, so raise that and step again.
QdStatus qd_3f32_broad_step(struct Qd3f32Broad *broad, QdAllowFn allow, void *context, QdEvents *events);

// Lists the pairs as of the last step, in the order of their ids. It writes as many as fit, and `count` is
// how many there are.
QdStatus qd_3f32_broad_pairs(const struct Qd3f32Broad *broad, QdPair *pairs, size_t capacity, size_t *count);

// The same for one proxy's pairs, in no particular order.
QdStatus qd_3f32_broad_pairs_of(const struct Qd3f32Broad *broad,
                                QdHandle handle,
                                QdPair *pairs,
                                size_t capacity,
                                size_t *count);

// Looks up the values of `count` pairs, be they events or live. It stops at a stale handle.
QdStatus qd_3f32_broad_pair_values(const struct Qd3f32Broad *broad,
                                   const QdPair *pairs,
                                   size_t count,
                                   QdPairValues *values);

// Makes a snapshot of an empty broad phase.
QdStatus qd_3f32_snapshot_create(struct Qd3f32Snapshot **snapshot);

// Frees a snapshot.
QdStatus qd_3f32_snapshot_destroy(struct Qd3f32Snapshot *snapshot);

// Replaces the snapshot with the present state, edits since the last step included.
QdStatus qd_3f32_broad_save(struct Qd3f32Broad *broad, struct Qd3f32Snapshot *snapshot);

// Goes back to a saved state, from which the same calls give the same handles, pair ids and events.
QdStatus qd_3f32_broad_restore(struct Qd3f32Broad *broad, const struct Qd3f32Snapshot *snapshot);

// Makes an empty tree, with the default options.
QdStatus qd_3f32_tree_create(struct Qd3f32Tree **tree);

// Frees a tree, and ends its threads.
QdStatus qd_3f32_tree_destroy(struct Qd3f32Tree *tree);

// Replaces the options, at any time.
QdStatus qd_3f32_tree_set_options(struct Qd3f32Tree *tree, QdOptions options);

// Brings the tree up to date with the boxes. Any array is right. It is fastest when each box is near where
// the same position was last time.
QdStatus qd_3f32_tree_refresh(struct Qd3f32Tree *tree, QdBoxArray boxes);

// The same, with a filter for each box, which pairs must then pass. A refresh without filters clears them.
QdStatus qd_3f32_tree_refresh_filtered(struct Qd3f32Tree *tree, QdBoxArray boxes, const QdFilter *filters);

// Refreshes the tree, and lists every two boxes that overlap. Past the limit it lists none, but is refreshed.
QdStatus qd_3f32_tree_find_pairs(struct Qd3f32Tree *tree, QdBoxArray boxes, QdTreePairs *pairs);

// The same, with a filter for each box. Overlaps that the filters turn down cost next to nothing.
QdStatus qd_3f32_tree_find_pairs_filtered(struct Qd3f32Tree *tree,
                                          QdBoxArray boxes,
                                          const QdFilter *filters,
                                          QdTreePairs *pairs);

// Lists every two boxes of the tree as it is whose nearest points are at most `distance` apart. At 0 they overlap.
QdStatus qd_3f32_tree_pairs_within(struct Qd3f32Tree *tree,
                                   float distance,
                                   QdTreePairs *pairs);

// Lists every box of `tree` and box of `other` that overlap, and that their filters allow.
QdStatus qd_3f32_tree_pairs_with(struct Qd3f32Tree *tree, const struct Qd3f32Tree *other, QdTreePairs *pairs);

// The box around all the boxes. If there are none, its minima are infinity and its maxima minus infinity.
QdStatus qd_3f32_tree_bounds(const struct Qd3f32Tree *tree, struct Qd3f32Box *bounds);

// Removes every box, and keeps the memory.
QdStatus qd_3f32_tree_clear(struct Qd3f32Tree *tree);

// Gives back spare memory, and with it the pairs that were last listed.
QdStatus qd_3f32_tree_shrink(struct Qd3f32Tree *tree);

// Writes the tree and its filters as versioned, checksummed bytes, if they fit. `size` is how many there are, so a
// call with a capacity of 0 asks for that.
QdStatus qd_3f32_tree_to_bytes(const struct Qd3f32Tree *tree,
                               void *bytes,
                               size_t capacity,
                               size_t *size);

// Replaces the tree with a copy of one that was saved, in C or in Rust. The bytes are checked, and need no alignment.
QdStatus qd_3f32_tree_from_bytes(struct Qd3f32Tree *tree,
                                 const void *bytes,
                                 size_t size);

// Finds the proxies that overlap a region, among those of one side whose category has a bit of `mask`.
QdStatus qd_3f32_broad_query(const struct Qd3f32Broad *broad,
                             struct Qd3f32Region region,
                             uint32_t side,
                             uint64_t mask,
                             QdBroadQueryFn callback,
                             void *context);

// Finds the proxies that a probe hits, nearest first, among the same.
QdStatus qd_3f32_broad_cast(const struct Qd3f32Broad *broad,
                            struct Qd3f32Probe probe,
                            uint32_t side,
                            uint64_t mask,
                            QdBroadCastFn callback,
                            void *context);

// Finds the boxes that overlap a region.
QdStatus qd_3f32_tree_query(const struct Qd3f32Tree *tree,
                            struct Qd3f32Region region,
                            QdTreeQueryFn callback,
                            void *context);

// The same, among those whose category has a bit of `mask`.
QdStatus qd_3f32_tree_query_among(const struct Qd3f32Tree *tree,
                                  struct Qd3f32Region region,
                                  uint64_t mask,
                                  QdTreeQueryFn callback,
                                  void *context);

// Finds the boxes that a probe hits, nearest first.
QdStatus qd_3f32_tree_cast(const struct Qd3f32Tree *tree,
                           struct Qd3f32Probe probe,
                           QdTreeCastFn callback,
                           void *context);

// The same, among those whose category has a bit of `mask`.
QdStatus qd_3f32_tree_cast_among(const struct Qd3f32Tree *tree,
                                 struct Qd3f32Probe probe,
                                 uint64_t mask,
                                 QdTreeCastFn callback,
                                 void *context);

// Makes a batch, with the default options.
QdStatus qd_3f32_batch_create(struct Qd3f32Batch **batch);

// Frees a batch.
QdStatus qd_3f32_batch_destroy(struct Qd3f32Batch *batch);

// Replaces the options, at any time. `pair_limit` is the most answers to one batch.
QdStatus qd_3f32_batch_set_options(struct Qd3f32Batch *batch, QdOptions options);

// Finds the proxies that overlap each of `count` boxes, among those of one side whose category has a bit of `mask`.
QdStatus qd_3f32_broad_query_many(const struct Qd3f32Broad *broad,
                                  const struct Qd3f32Box *windows,
                                  size_t count,
                                  uint32_t side,
                                  uint64_t mask,
                                  struct Qd3f32Batch *batch,
                                  QdAnswers *answers);

// Finds the `most` nearest hits of each of `count` probes, among the same. Either all the probes are of
// `qd_3f32_probe_nearest`, or none is.
QdStatus qd_3f32_broad_cast_many(const struct Qd3f32Broad *broad,
                                 const struct Qd3f32Probe *probes,
                                 size_t count,
                                 size_t most,
                                 uint32_t side,
                                 uint64_t mask,
                                 struct Qd3f32Batch *batch,
                                 QdAnswers *answers);

// As `qd_3f32_broad_query_many`, in a tree.
QdStatus qd_3f32_tree_query_many(const struct Qd3f32Tree *tree,
                                 const struct Qd3f32Box *windows,
                                 size_t count,
                                 uint64_t mask,
                                 struct Qd3f32Batch *batch,
                                 QdAnswers *answers);

// As `qd_3f32_broad_cast_many`, in a tree.
QdStatus qd_3f32_tree_cast_many(const struct Qd3f32Tree *tree,
                                const struct Qd3f32Probe *probes,
                                size_t count,
                                size_t most,
                                uint64_t mask,
                                struct Qd3f32Batch *batch,
                                QdAnswers *answers);

// The smallest box of floats around a box of doubles. One that is inverted, or reaches beyond the range of
// floats, gives one that cannot be stored.
struct Qd3f32Box qd_3f32_box_around(struct Qd3f32BoxD aabb);

// A box in doubles.
struct Qd3f32Region qd_3f32_region_box_d(struct Qd3f32BoxD aabb);

// `qd_3f32_broad_update_many` in doubles.
QdStatus qd_3f32_broad_update_many_d(struct Qd3f32Broad *broad,
                                     const struct Qd3f32MoveD *moves,
                                     size_t count);

// `qd_3f32_broad_update_many_fat` in doubles.
QdStatus qd_3f32_broad_update_many_fat_d(struct Qd3f32Broad *broad,
                                         const struct Qd3f32FatMoveD *moves,
                                         size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* QUADRILLE_3F32_H */
