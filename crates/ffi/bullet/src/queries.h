// Finds the proxies in a box or on a sweep.
//
// They are listed before Bullet hears of any, so its callbacks are free to throw, query and edit.

#pragma once

#include <BulletCollision/BroadphaseCollision/btBroadphaseInterface.h>
#include <LinearMath/btAabbUtil2.h>
#include <LinearMath/btAlignedObjectArray.h>

#include "proxies.h"

namespace {

class Found {
public:
    explicit Found(Proxies &proxies) : proxies(proxies) { handles.initializeFromBuffer(buffer, 0, ON_STACK); }

    void list_box(const btVector3 &min, const btVector3 &max) {
        auto add = [](QdHandle handle, uint64_t, void *found) {
            static_cast<Found *>(found)->handles.push_back(handle);
            return true;
        };
        QD_TYPE(Region) region = QD(region_box)(sound_box(min, max));
        require(QD(broad_query)(proxies.settled(), region, QD_SIDE_BOTH, QD_MASK_ALL, add, this));
    }

    void list_probe(const QD_TYPE(Probe) & probe) {
        auto add = [](QdHandle handle, uint64_t, double, void *found) {
            static_cast<Found *>(found)->handles.push_back(handle);
            return 1.0;
        };
        require(QD(broad_cast)(proxies.settled(), probe, QD_SIDE_BOTH, QD_MASK_ALL, add, this));
    }

    // It passes over those that a callback has destroyed.
    template <class Visit> void each(Visit visit) const {
        for (int at = 0; at < handles.size(); at++) {
            Proxy &proxy = proxies[handles[at]];
            if (proxy.handle.generation == handles[at].generation) visit(proxy);
        }
    }

private:
    enum { ON_STACK = 128 };

    Proxies &proxies;
    QdHandle buffer[ON_STACK];
    btAlignedObjectArray<QdHandle> handles;
};

template <class Visit> void each_in_box(Proxies &proxies, const btVector3 &min, const btVector3 &max, Visit visit) {
    Found found(proxies);
    found.list_box(min, max);
    found.each([&](Proxy &proxy) {
        if (proxy.overlaps(min, max)) visit(proxy);
    });
}

// The box from `min` to `max` is carried along the segment.
inline void sweep(Proxies &proxies, const btVector3 &from, const btVector3 &to, const btVector3 &min,
                  const btVector3 &max, btBroadphaseRayCallback &callback) {
    // This covers the rounding of the start.
    btVector3 slack = (from.absolute() + min.absolute() + max.absolute()) * (2 * SIMD_EPSILON);
    Box start = sound_box(from + min - slack, from + max + slack);
    auto way = [&](int axis) { return double(to[axis]) - double(from[axis]); };
    QD_TYPE(Probe)
    probe = QD(probe_sweep)({start.min_x, start.min_y, start.min_z, start.max_x, start.max_y, start.max_z}, way(0),
                            way(1), way(2), 1);
    probe.any_order = true;
    Found found(proxies);
    found.list_probe(probe);
    found.each([&](Proxy &proxy) {
        btVector3 grown[2] = {proxy.m_aabbMin - max, proxy.m_aabbMax - min};
        btScalar entry;
        if (btRayAabb2(from, callback.m_rayDirectionInverse, callback.m_signs, grown, entry, 0,
                       callback.m_lambda_max)) {
            callback.process(&proxy);
        }
    });
}

} // namespace
