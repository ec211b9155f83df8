#include "geometry/polygon.h"

void polygon_clip(PointArray *polygon, HalfSpace kept, PointArray *spare)
{
    assert(polygon != spare);
    spare->count = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        Dvec3 from = polygon->items[i], to = polygon->items[(i + 1) % polygon->count];
        double height = dvec3_dot(from, kept.normal) - kept.offset, next = dvec3_dot(to, kept.normal) - kept.offset;
        if (height <= 0)
            array_push(spare, from);
        if ((height < 0 && next > 0) || (height > 0 && next < 0))
            array_push(spare, dvec3_lerp(from, to, height / (height - next)));
    }
    PointArray clipped = *spare;
    *spare = *polygon;
    *polygon = clipped;
}
