// What the C tests share: assertions, seeded boxes, and the overlap test of the brute-force oracles.
#pragma once

#include <math.h>
#include <quadrille.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_at(bool holds, const char *claim, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\nthe last error: %s\n", file, line, claim, qd_last_error());
    exit(1);
}

#define CHECK(claim) check_at(claim, #claim, __FILE__, __LINE__)
#define OK(call) CHECK((call) == QD_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(qd_last_error(), words))

static uint64_t seed = 1;

static inline uint32_t below(uint32_t bound) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 33) % bound;
}

// Its corners are whole numbers, so that boxes often just touch, or are flat.
static inline QdBox random_box(uint32_t world) {
    float x = (float)below(world), y = (float)below(world), width = (float)below(6), height = (float)below(6);
    return (QdBox){x, y, x + width, y + height};
}

static inline QdBoxD in_doubles(QdBox box) {
    return (QdBoxD){box.min_x, box.min_y, box.max_x, box.max_y};
}

static inline bool overlap(QdBox a, QdBox b) {
    return a.min_x <= b.max_x && b.min_x <= a.max_x && a.min_y <= b.max_y && b.min_y <= a.max_y;
}

static inline bool contains(QdBox a, QdBox b) {
    return a.min_x <= b.min_x && b.max_x <= a.max_x && a.min_y <= b.min_y && b.max_y <= a.max_y;
}

static inline bool same_events(QdEvents a, QdEvents b) {
    return a.began_count == b.began_count && a.ended_count == b.ended_count &&
           !memcmp(a.began, b.began, a.began_count * sizeof(QdPair)) &&
           !memcmp(a.ended, b.ended, a.ended_count * sizeof(QdPair));
}
