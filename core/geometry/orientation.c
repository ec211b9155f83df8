#include "geometry/orientation.h"

#include "base/work_meter.h"

Quadruple precise_triple_product(Qvec3 a, Qvec3 b, Qvec3 c)
{
    return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
}

int precise_orientation(Dvec3 a, Dvec3 b, Dvec3 c, Dvec3 d, double terms)
{
    work_charge(WORK_EXACT_SIGN);
    double volume =
        (double)precise_triple_product(precise_difference(d, a), precise_difference(b, a), precise_difference(c, a));
    return (volume > 0x1p-108 * terms) - (volume < -0x1p-108 * terms);
}
