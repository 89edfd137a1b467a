// Bullet's proxies, and their fat boxes in the library's broad phase.

#pragma once

#include <BulletCollision/BroadphaseCollision/btBroadphaseProxy.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "face.h"

namespace {

// A fat box has a margin of this share of the least side, and holds the way for some steps, up to some mean sides.
constexpr btScalar MARGIN = btScalar(0.05), STEPS_AHEAD = 24, SIZES_AHEAD = 3;

struct Proxy : btBroadphaseProxy {
    btVector3 fat_min, fat_max;
    // Null once it has been destroyed.
    QdHandle handle{};
    // Its filter when it was last looked at. Bullet's users change the base's in place.
    int group = 0, mask = 0;
    // The last pass before which its box changed.
    uint32_t changed_at = 0;
    // After this many moves a fat box that was stretched along the way is made anew, in case the object has stopped.
    uint8_t moves_left = 0;
    bool is_fixed = false, is_ghost = false;
    // Whether its move is yet to be made.
    bool is_queued = false;
    // Whether it may have a pair that is neither in the cache nor watched.
    bool has_parked = false;

    bool is_live() const { return handle.generation != 0; }

    bool overlaps(const btVector3 &min, const btVector3 &max) const {
        return is_at_most(m_aabbMin, max) & is_at_most(min, m_aabbMax);
    }

    bool overlaps(const Proxy &other) const { return overlaps(other.m_aabbMin, other.m_aabbMax); }

    // `way` is how far it has just moved.
    void fatten(const btVector3 &way) {
        btVector3 size = (m_aabbMax - m_aabbMin).absolute();
        btScalar margin = MARGIN * btMin(size.x(), btMin(size.y(), size.z()));
        btScalar most = SIZES_AHEAD / 3 * (size.x() + size.y() + size.z());
        moves_left = 0;
        for (int axis = 0; axis < 3; axis++) {
            btScalar ahead = btClamped(STEPS_AHEAD * way[axis], -most, most);
            if (btFabs(ahead) > margin) moves_left = uint8_t(2 * STEPS_AHEAD);
            fat_min[axis] = m_aabbMin[axis] + btMin(ahead, -margin);
            fat_max[axis] = m_aabbMax[axis] + btMax(ahead, margin);
            // Infinities and NaNs leave no room to compute.
            if (!(fat_min[axis] <= m_aabbMin[axis])) fat_min[axis] = m_aabbMin[axis];
            if (!(fat_max[axis] >= m_aabbMax[axis])) fat_max[axis] = m_aabbMax[axis];
        }
    }

    QD_TYPE(Proxy) stored() const {
        Box fat = sound_box(fat_min, fat_max);
        return is_fixed ? QD(proxy_fixed)(fat) : QD(proxy_moving)(fat);
    }
};

class Proxies {
public:
    Proxies() {
        require(QD(broad_create)(&broad));
        QdOptions options{};
        options.pair_limit = SIZE_MAX;
        require(QD(broad_set_options)(broad, options));
    }

    ~Proxies() { QD(broad_destroy)(broad); }

    Proxy &operator[](QdHandle handle) const { return *by_index[handle.index]; }

    template <class Visit> void each(Visit visit) {
        for (Proxy &proxy : storage) {
            if (proxy.is_live()) visit(proxy);
        }
    }

    Proxy &insert(Proxy proxy) {
        proxy.fatten(btVector3(0, 0, 0));
        require(QD(broad_insert)(broad, proxy.stored(), 0, &proxy.handle));
        while (by_index.size() <= proxy.handle.index) {
            storage.emplace_back();
            by_index.push_back(&storage.back());
        }
        proxy.m_uniqueId = int(proxy.handle.index) + 1;
        is_edited = true;
        return (*this)[proxy.handle] = proxy;
    }

    void remove(Proxy &proxy) {
        require(QD(broad_remove)(settled(), proxy.handle));
        proxy.handle = {};
        is_edited = true;
    }

    void set_fixed(Proxy &proxy, bool is_fixed) {
        if (proxy.is_fixed == is_fixed) return;
        proxy.is_fixed = is_fixed;
        require(QD(broad_set_proxy)(broad, proxy.handle, proxy.stored()));
        is_edited = true;
    }

    // Bullet moves its objects one by one, and the library is faster with all at once.
    void move(Proxy &proxy, const btVector3 &min, const btVector3 &max) {
        btVector3 before = proxy.m_aabbMin + proxy.m_aabbMax;
        proxy.m_aabbMin = min;
        proxy.m_aabbMax = max;
        bool is_due = proxy.moves_left > 0 && --proxy.moves_left == 0;
        if (is_at_most(proxy.fat_min, min) & is_at_most(max, proxy.fat_max) & !is_due) return;
        proxy.fatten((min + max - before) * btScalar(0.5));
        if (!proxy.is_queued) queue.push_back(&proxy);
        proxy.is_queued = true;
        has_queue.store(true, std::memory_order_relaxed);
    }

    // The broad phase with every move made. Of the threads that ask at once, the first makes them.
    QD_TYPE(Broad) *settled() {
        if (has_queue.load(std::memory_order_acquire)) {
            std::lock_guard<std::mutex> guard(lock);
            if (!queue.empty()) make_moves();
            has_queue.store(false, std::memory_order_release);
        }
        return broad;
    }

    QdEvents step() {
        QdEvents events{};
        settled();
        if (is_edited) require(QD(broad_step)(broad, nullptr, nullptr, &events));
        is_edited = false;
        return events;
    }

private:
    void make_moves() {
        moves.clear();
        for (Proxy *proxy : queue) {
            proxy->is_queued = false;
            moves.push_back({proxy->handle, sound_box(proxy->fat_min, proxy->fat_max)});
        }
        queue.clear();
        require(QD(broad_update_many)(broad, moves.data(), moves.size()));
        is_edited = true;
    }

    QD_TYPE(Broad) *broad = nullptr;
    // Whether it has changed since its last step.
    bool is_edited = false;
    // Bullet keeps pointers, so these never move. Each has the place of its handle's index.
    std::deque<Proxy> storage;
    std::vector<Proxy *> by_index;
    std::vector<Proxy *> queue;
    std::vector<QD_TYPE(Move)> moves;
    std::atomic<bool> has_queue{false};
    std::mutex lock;
};

} // namespace
