#include <quadrille_chipmunk.h>

int main(void) {
    cpSpace *space = cpSpaceNew();
    cpShape *ball = cpSpaceAddShape(space, cpCircleShapeNew(cpSpaceGetStaticBody(space), 1, cpvzero));
    if (!quadrille_chipmunk_use(space)) return 1;
    return cpSpacePointQueryNearest(space, cpvzero, 0, CP_SHAPE_FILTER_ALL, NULL) != ball;
}
