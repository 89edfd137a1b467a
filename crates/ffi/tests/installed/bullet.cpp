#include <btBulletCollisionCommon.h>
#include <quadrille_bullet.h>

int main() {
    QuadrilleBroadphase broadphase;
    for (int at = 0; at < 2; at++)
        broadphase.createProxy(btVector3(0, 0, 0), btVector3(1, 1, 1), 0, nullptr, 1, 1, nullptr);
    broadphase.calculateOverlappingPairs(nullptr);
    return broadphase.getOverlappingPairCache()->getNumOverlappingPairs() != 1;
}
