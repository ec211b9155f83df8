// Which side of a plane a point lies on, where double precision cannot tell.
#pragma once

#include "math/precise.h"

// IEEE quadruple precision, which gives the same bits on every machine.
#if LDBL_MANT_DIG == 113
typedef long double Quadruple;
#else
__extension__ typedef __float128 Quadruple;
#endif

typedef struct {
    Quadruple x, y, z;
} Qvec3;

static inline Qvec3 precise_difference(Dvec3 a, Dvec3 b)
{
    return (Qvec3){(Quadruple)a.x - b.x, (Quadruple)a.y - b.y, (Quadruple)a.z - b.z};
}

// a·(b × c), with an error under 2⁻¹¹⁰ of the sum of its terms' sizes.
Quadruple precise_triple_product(Qvec3 a, Qvec3 b, Qvec3 c);

// The slow half of `orientation`.
int precise_orientation(Dvec3 a, Dvec3 b, Dvec3 c, Dvec3 d, double terms);

// 1 if d lies on the side from which a, b and c run anticlockwise, -1 on the other, and 0 in their plane. The sign is
// never wrong; a volume under 2⁻¹⁰⁸ of its terms counts as none. Double precision settles nearly every case, within an
// error bound as Shewchuk (1997) derives it.
static inline int orientation(Dvec3 a, Dvec3 b, Dvec3 c, Dvec3 d)
{
    Dvec3 u = dvec3_sub(b, a), v = dvec3_sub(c, a), w = dvec3_sub(d, a);
    Dvec3 plus = {u.y * v.z, u.z * v.x, u.x * v.y}, minus = {u.z * v.y, u.x * v.z, u.y * v.x};
    double volume = dvec3_dot(w, dvec3_sub(plus, minus));
    double terms = dvec3_dot(dvec3_abs(w), dvec3_add(dvec3_abs(plus), dvec3_abs(minus)));
    if (fabs(volume) < 4 * DBL_EPSILON * terms)
        return precise_orientation(a, b, c, d, terms);
    return (volume > 0) - (volume < 0);
}
