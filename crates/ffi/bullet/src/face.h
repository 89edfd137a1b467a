// The face of Quadrille that has Bullet's precision, and Bullet's boxes in it.

#pragma once

#include <LinearMath/btVector3.h>

#include <cstdio>
#include <cstdlib>

#ifdef BT_USE_DOUBLE_PRECISION
#include <quadrille_3f64.h>
#define QD(function) qd_3f64_##function
#define QD_TYPE(type) Qd3f64##type
#else
#include <quadrille_3f32.h>
#define QD(function) qd_3f32_##function
#define QD_TYPE(type) Qd3f32##type
#endif

namespace {

using Box = QD_TYPE(Box);

// The adapter checks what it passes, so this fails only at the library's most objects, or on a bug. Bullet gives a
// broad phase no way to report that, and going on would lose collisions.
inline void require(QdStatus status) {
    if (status == QD_OK) return;
    std::fprintf(stderr, "Quadrille: %s\n", qd_last_error());
    std::abort();
}

// The library takes finite boxes. Anything beyond this lies on its edge, as does a NaN.
inline btScalar in_range(btScalar value) {
    constexpr btScalar FARTHEST = btScalar(sizeof(btScalar) == sizeof(float) ? 1e37 : 1e100);
    value = value < FARTHEST ? value : FARTHEST;
    return value > -FARTHEST ? value : -FARTHEST;
}

// The box between two corners, whichever way round they are.
inline Box sound_box(const btVector3 &a, const btVector3 &b) {
    btScalar min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        btScalar one = in_range(a[axis]), other = in_range(b[axis]);
        min[axis] = btMin(one, other);
        max[axis] = btMax(one, other);
    }
    return {min[0], min[1], min[2], max[0], max[1], max[2]};
}

// Whether a <= b on every axis, without a branch.
inline bool is_at_most(const btVector3 &a, const btVector3 &b) {
    return (a.x() <= b.x()) & (a.y() <= b.y()) & (a.z() <= b.z());
}

inline bool is_same(const btVector3 &a, const btVector3 &b) {
    return a.x() == b.x() && a.y() == b.y() && a.z() == b.z();
}

} // namespace
