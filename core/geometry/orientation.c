#include "geometry/orientation.h"

quadruple precise_triple_product(qvec3 a, qvec3 b, qvec3 c)
{
    return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
}

int precise_orientation(dvec3 a, dvec3 b, dvec3 c, dvec3 d, double terms)
{
    double volume =
        (double)precise_triple_product(precise_difference(d, a), precise_difference(b, a), precise_difference(c, a));
    return (volume > 0x1p-108 * terms) - (volume < -0x1p-108 * terms);
}
