// Quadrille as the spatial index of Chipmunk2D 7.

#ifndef QUADRILLE_CHIPMUNK_H
#define QUADRILLE_CHIPMUNK_H

#include <chipmunk/chipmunk.h>

#ifdef __cplusplus
extern "C" {
#endif

// Makes a space find its pairs and answer its queries with Quadrille. It may already have shapes. Freeing the
// space frees the index. Returns false and changes nothing if the space is null, or is in a step or a query.
cpBool quadrille_chipmunk_use(cpSpace *space);

// Makes segment queries exact up to this radius, which starts at 0. Chipmunk does not tell an index a query's
// radius, so without this a thick segment finds only shapes whose boxes its centre line meets.
// Returns false and changes nothing if the space does not use Quadrille, or the radius is negative or NaN.
cpBool quadrille_chipmunk_set_segment_radius(cpSpace *space, cpFloat radius);

#ifdef __cplusplus
}
#endif

#endif
