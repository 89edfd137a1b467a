// Names one face's calls and types, chosen by a macro such as FACE_3f64, and has the oracles for its boxes.
#pragma once

#include "check.h"

#if defined(FACE_2f32)
#define QD(name) qd_##name
#define TYPE(name) Qd##name
#elif defined(FACE_3f32)
#include <quadrille_3f32.h>
#define QD(name) qd_3f32_##name
#define TYPE(name) Qd3f32##name
#elif defined(FACE_2f64)
#include <quadrille_2f64.h>
#define QD(name) qd_2f64_##name
#define TYPE(name) Qd2f64##name
#else
#include <quadrille_3f64.h>
#define QD(name) qd_3f64_##name
#define TYPE(name) Qd3f64##name
#endif

// The scenes of the faces in doubles lie where floats could not tell their boxes apart.
#if defined(FACE_2f32) || defined(FACE_3f32)
typedef float Float;
#define ORIGIN 0.0
#else
typedef double Float;
#define ORIGIN 1e12
#endif

#if defined(FACE_2f32) || defined(FACE_2f64)
#define AXES 2
#define EACH(numbers) numbers[0], numbers[1]
#else
#define AXES 3
#define EACH(numbers) numbers[0], numbers[1], numbers[2]
#endif

typedef union Box {
    TYPE(Box) box;
    struct {
        Float min[AXES], max[AXES];
    } at;
} Box;

enum { SIDE = AXES == 2 ? 60 : 16 };

// Its corners are whole numbers, so that boxes often just touch, or are flat.
static inline Box any_box(void) {
    Box made;
    for (int axis = 0; axis < AXES; axis++) {
        made.at.min[axis] = (Float)(ORIGIN + below(SIDE));
        made.at.max[axis] = made.at.min[axis] + (Float)below(4);
    }
    return made;
}

static inline double squared_gap(Box a, Box b) {
    double sum = 0;
    for (int axis = 0; axis < AXES; axis++) {
        double gap = fmax(0, fmax(a.at.min[axis] - b.at.max[axis], b.at.min[axis] - a.at.max[axis]));
        sum += gap * gap;
    }
    return sum;
}

// Where a ray enters a box, or infinity if it misses.
static inline double entry(const double *from, const double *way, Box box) {
    double first = 0, last = INFINITY;
    for (int axis = 0; axis < AXES; axis++) {
        double low = box.at.min[axis] - from[axis], high = box.at.max[axis] - from[axis];
        if (way[axis] == 0 && (low > 0 || high < 0)) return INFINITY;
        if (way[axis] == 0) continue;
        first = fmax(first, fmin(low / way[axis], high / way[axis]));
        last = fmin(last, fmax(low / way[axis], high / way[axis]));
    }
    return first <= last ? first : INFINITY;
}

static inline bool may_pair(QdFilter a, QdFilter b) {
    return (a.category & b.mask) && (b.category & a.mask) && (a.group == 0 || a.group != b.group);
}
