// Decides which pairs of fat boxes go into Bullet's pair cache, where each costs the narrow phase time in every step.
//
// A pair is watched until the objects' own boxes overlap and the cache takes it. It then stays there until the fat
// boxes part. A ghost's list of overlaps is read by the game, so its pairs are always watched, and leave at once.
// A watched pair whose two objects rest is parked, until one of them changes.

#pragma once

#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>

#include "proxies.h"

namespace {

class Cache final : public btHashedOverlappingPairCache {
public:
    // Bullet's callback for ghosts takes each client to be a collision object, and so may we.
    bool has_ghosts() const { return m_ghostPairCallback != nullptr; }

    void drop(Proxy &a, Proxy &b, btDispatcher *dispatcher) {
        btHashedOverlappingPairCache::removeOverlappingPair(&a, &b, dispatcher);
    }

    // A pair that someone else takes out comes back when one of its objects changes, as with Bullet's tree.
    void *removeOverlappingPair(btBroadphaseProxy *a, btBroadphaseProxy *b, btDispatcher *dispatcher) override {
        static_cast<Proxy *>(a)->has_parked = static_cast<Proxy *>(b)->has_parked = true;
        return btHashedOverlappingPairCache::removeOverlappingPair(a, b, dispatcher);
    }
};

class Pairs {
public:
    Cache cache;

    void note_change(Proxy &proxy) {
        proxy.changed_at = pass;
        if (proxy.has_parked) woken.push_back(&proxy);
        proxy.has_parked = false;
    }

    // Puts a pair in the cache between passes.
    void add_early(Proxy &a, Proxy &b) {
        int before = cache.getNumOverlappingPairs();
        cache.addOverlappingPair(&a, &b);
        if (cache.getNumOverlappingPairs() > before) early.push_back({&a, &b, 0});
    }

    void update(Proxies &proxies, btDispatcher *dispatcher) {
        // Their objects may have moved on, and so never pair in the library.
        for (Entry pair : early) {
            if (pair.a->is_live() && pair.b->is_live() && !pair.a->overlaps(*pair.b)) {
                cache.drop(*pair.a, *pair.b, dispatcher);
            }
        }
        early.clear();
        QdEvents events = proxies.step();
        for (size_t at = 0; at < events.ended_count; at++) {
            QdPair pair = events.ended[at];
            Proxy &a = proxies[pair.a], &b = proxies[pair.b];
            if (positions[pair.id] != UNWATCHED) unwatch(positions[pair.id]);
            if (a.is_live() && b.is_live()) cache.drop(a, b, dispatcher);
        }
        for (size_t at = 0; at < events.began_count; at++) watch(proxies, events.began[at]);
        for (Proxy *proxy : woken) {
            if (proxy->is_live()) watch_all_of(proxies, *proxy);
        }
        woken.clear();
        for (size_t at = watched.size(); at-- > 0;) {
            if (!look_at(*watched[at].a, *watched[at].b, dispatcher)) unwatch(uint32_t(at));
        }
        pass++;
    }

private:
    struct Entry {
        Proxy *a, *b;
        uint32_t id;
    };

    enum : uint32_t { UNWATCHED = UINT32_MAX };

    // Returns whether to go on watching.
    bool look_at(Proxy &a, Proxy &b, btDispatcher *dispatcher) {
        bool has_ghost = a.is_ghost | b.is_ghost;
        if (a.overlaps(b)) {
            if (cache.addOverlappingPair(&a, &b) && !has_ghost) return false;
        } else if (has_ghost) {
            cache.drop(a, b, dispatcher);
        }
        if ((a.changed_at == pass) | (b.changed_at == pass)) return true;
        a.has_parked = b.has_parked = true;
        return false;
    }

    void watch(const Proxies &proxies, QdPair pair) {
        if (positions.size() <= pair.id) positions.resize(size_t(pair.id) + 1, UNWATCHED);
        if (positions[pair.id] != UNWATCHED) return;
        positions[pair.id] = uint32_t(watched.size());
        watched.push_back({&proxies[pair.a], &proxies[pair.b], pair.id});
    }

    void watch_all_of(Proxies &proxies, const Proxy &proxy) {
        size_t count = 0;
        do {
            listed.resize(btMax(listed.size(), count));
            require(QD(broad_pairs_of)(proxies.settled(), proxy.handle, listed.data(), listed.size(), &count));
        } while (count > listed.size());
        for (size_t at = 0; at < count; at++) watch(proxies, listed[at]);
    }

    void unwatch(uint32_t position) {
        uint32_t id = watched[position].id;
        watched[position] = watched.back();
        positions[watched.back().id] = position;
        positions[id] = UNWATCHED;
        watched.pop_back();
    }

    uint32_t pass = 1;
    std::vector<Entry> watched, early;
    // Where each pair is among the watched, by its id.
    std::vector<uint32_t> positions;
    // Those whose parked pairs are to be watched again.
    std::vector<Proxy *> woken;
    std::vector<QdPair> listed;
};

} // namespace
