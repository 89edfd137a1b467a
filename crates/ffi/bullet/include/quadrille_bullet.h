// Quadrille as the broad phase of Bullet 3.

#ifndef QUADRILLE_BULLET_H
#define QUADRILLE_BULLET_H

#include <BulletCollision/BroadphaseCollision/btBroadphaseInterface.h>

#include <memory>

// Use it in place of btDbvtBroadphase. It has its own pair cache, and no limit on the size of the world.
class QuadrilleBroadphase : public btBroadphaseInterface {
public:
    QuadrilleBroadphase();
    ~QuadrilleBroadphase() override;

    btBroadphaseProxy *createProxy(const btVector3 &min, const btVector3 &max, int shapeType, void *client,
                                   int group, int mask, btDispatcher *dispatcher) override;
    void destroyProxy(btBroadphaseProxy *proxy, btDispatcher *dispatcher) override;
    void setAabb(btBroadphaseProxy *proxy, const btVector3 &min, const btVector3 &max,
                 btDispatcher *dispatcher) override;
    void getAabb(btBroadphaseProxy *proxy, btVector3 &min, btVector3 &max) const override;

    // Any number of threads may run these two at once, while none changes the world.
    void rayTest(const btVector3 &from, const btVector3 &to, btBroadphaseRayCallback &callback,
                 const btVector3 &min = btVector3(0, 0, 0), const btVector3 &max = btVector3(0, 0, 0)) override;
    void aabbTest(const btVector3 &min, const btVector3 &max, btBroadphaseAabbCallback &callback) override;

    void calculateOverlappingPairs(btDispatcher *dispatcher) override;
    btOverlappingPairCache *getOverlappingPairCache() override;
    const btOverlappingPairCache *getOverlappingPairCache() const override;

    void getBroadphaseAabb(btVector3 &min, btVector3 &max) const override;
    void printStats() override;

private:
    struct State;
    std::unique_ptr<State> state;
};

#endif
