// Bullet's interface of a broad phase.

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <quadrille_bullet.h>

#include "pairs.h"
#include "queries.h"

struct QuadrilleBroadphase::State {
    Proxies proxies;
    Pairs pairs;
    // The cache's callbacks when they were last looked at. Bullet's users set them at any time.
    bool has_filter = false, has_ghosts = false;

    // The library never pairs two fixed proxies. All other filtering is left to the cache, which reads the masks as
    // they are at the time.
    bool is_fixed(const Proxy &proxy) const {
        constexpr int STATIC = btBroadphaseProxy::StaticFilter;
        return !has_filter && proxy.m_collisionFilterGroup == STATIC && !(proxy.m_collisionFilterMask & STATIC);
    }

    void classify(Proxy &proxy) {
        const auto *object = static_cast<const btCollisionObject *>(proxy.m_clientObject);
        proxy.is_ghost = has_ghosts && object && object->getInternalType() == btCollisionObject::CO_GHOST_OBJECT;
        proxy.group = proxy.m_collisionFilterGroup;
        proxy.mask = proxy.m_collisionFilterMask;
        proxies.set_fixed(proxy, is_fixed(proxy));
        pairs.note_change(proxy);
    }

    void follow_callbacks() {
        bool filter = pairs.cache.getOverlapFilterCallback() != nullptr, ghosts = pairs.cache.has_ghosts();
        if (filter == has_filter && ghosts == has_ghosts) return;
        has_filter = filter;
        has_ghosts = ghosts;
        proxies.each([&](Proxy &proxy) { classify(proxy); });
    }

    // A character controller reads its ghost's pairs right after it has moved that.
    void pair_at_once(Proxy &ghost) {
        each_in_box(proxies, ghost.m_aabbMin, ghost.m_aabbMax, [&](Proxy &other) {
            if (&other != &ghost) pairs.add_early(ghost, other);
        });
    }
};

QuadrilleBroadphase::QuadrilleBroadphase() : state(new State) {}

QuadrilleBroadphase::~QuadrilleBroadphase() = default;

btBroadphaseProxy *QuadrilleBroadphase::createProxy(const btVector3 &min, const btVector3 &max, int, void *client,
                                                    int group, int mask, btDispatcher *) {
    state->follow_callbacks();
    Proxy made;
    static_cast<btBroadphaseProxy &>(made) = btBroadphaseProxy(min, max, client, group, mask);
    made.is_fixed = state->is_fixed(made);
    Proxy &proxy = state->proxies.insert(made);
    state->classify(proxy);
    if (proxy.is_ghost) state->pair_at_once(proxy);
    return &proxy;
}

void QuadrilleBroadphase::destroyProxy(btBroadphaseProxy *proxy, btDispatcher *dispatcher) {
    state->pairs.cache.removeOverlappingPairsContainingProxy(proxy, dispatcher);
    state->proxies.remove(*static_cast<Proxy *>(proxy));
}

void QuadrilleBroadphase::setAabb(btBroadphaseProxy *base, const btVector3 &min, const btVector3 &max,
                                  btDispatcher *) {
    Proxy &proxy = *static_cast<Proxy *>(base);
    if (proxy.group != proxy.m_collisionFilterGroup || proxy.mask != proxy.m_collisionFilterMask) {
        state->classify(proxy);
    } else if (is_same(proxy.m_aabbMin, min) && is_same(proxy.m_aabbMax, max) && !proxy.is_ghost) {
        return;
    }
    state->proxies.move(proxy, min, max);
    state->pairs.note_change(proxy);
    if (proxy.is_ghost) state->pair_at_once(proxy);
}

void QuadrilleBroadphase::getAabb(btBroadphaseProxy *proxy, btVector3 &min, btVector3 &max) const {
    min = proxy->m_aabbMin;
    max = proxy->m_aabbMax;
}

void QuadrilleBroadphase::rayTest(const btVector3 &from, const btVector3 &to, btBroadphaseRayCallback &callback,
                                  const btVector3 &min, const btVector3 &max) {
    sweep(state->proxies, from, to, min, max, callback);
}

void QuadrilleBroadphase::aabbTest(const btVector3 &min, const btVector3 &max, btBroadphaseAabbCallback &callback) {
    each_in_box(state->proxies, min, max, [&](Proxy &proxy) { callback.process(&proxy); });
}

void QuadrilleBroadphase::calculateOverlappingPairs(btDispatcher *dispatcher) {
    state->follow_callbacks();
    state->pairs.update(state->proxies, dispatcher);
}

btOverlappingPairCache *QuadrilleBroadphase::getOverlappingPairCache() {
    return &state->pairs.cache;
}

const btOverlappingPairCache *QuadrilleBroadphase::getOverlappingPairCache() const {
    return &state->pairs.cache;
}

void QuadrilleBroadphase::getBroadphaseAabb(btVector3 &min, btVector3 &max) const {
    Box bounds;
    require(QD(broad_bounds)(state->proxies.settled(), &bounds));
    if (bounds.min_x > bounds.max_x) bounds = {};
    min.setValue(bounds.min_x, bounds.min_y, bounds.min_z);
    max.setValue(bounds.max_x, bounds.max_y, bounds.max_z);
}

void QuadrilleBroadphase::printStats() {
    QdCounts counts;
    require(QD(broad_counts)(state->proxies.settled(), &counts));
    std::printf("Quadrille: %zu proxies, %zu pairs of fat boxes, %d in the cache\n", counts.proxies, counts.pairs,
                state->pairs.cache.getNumOverlappingPairs());
}
