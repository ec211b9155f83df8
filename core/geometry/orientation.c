#include "geometry/orientation.h"

quadruple precise_triple_product(qvec3 a, qvec3 b, qvec3 c)
{
    return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
}

// Double precision settles nearly every case, within an error bound as Shewchuk (1997) derives it.
int orientation(dvec3 a, dvec3 b, dvec3 c, dvec3 d)
{
    dvec3 u = dvec3_sub(b, a), v = dvec3_sub(c, a), w = dvec3_sub(d, a);
    dvec3 plus = {u.y * v.z, u.z * v.x, u.x * v.y}, minus = {u.z * v.y, u.x * v.z, u.y * v.x};
    double volume = dvec3_dot(w, dvec3_sub(plus, minus));
    double terms = dvec3_dot(dvec3_abs(w), dvec3_add(dvec3_abs(plus), dvec3_abs(minus)));
    if (fabs(volume) >= 4 * DBL_EPSILON * terms)
        return (volume > 0) - (volume < 0);
    volume =
        (double)precise_triple_product(precise_difference(d, a), precise_difference(b, a), precise_difference(c, a));
    return (volume > 0x1p-108 * terms) - (volume < -0x1p-108 * terms);
}
