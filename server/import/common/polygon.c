// A convex polygon becomes a fan. Any other is projected along the axis nearest to its normal, and ear-clipped.
#include "server/import/common/polygon.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "protocol/base/heap.h"

typedef struct Corner {
    double x, y;
    uint32_t vertex;
    struct Corner *previous, *next;
} Corner;

// Twice the triangle's signed area, which is positive if its corners run anticlockwise.
static double orientation(const Corner *a, const Corner *b, const Corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double orientation_at(const Corner *tip)
{
    return orientation(tip->previous, tip, tip->next);
}

static void offset_of(const carom_vector *vertices, const uint32_t *corners, uint32_t index, double *offset)
{
    carom_vector at = vertices[corners[index]], origin = vertices[corners[0]];
    offset[0] = at.x - origin.x;
    offset[1] = at.y - origin.y;
    offset[2] = at.z - origin.z;
}

// Projects the corners to a plane, and links them in a ring that runs anticlockwise there.
static void project(const carom_vector *vertices, const uint32_t *corners, uint32_t count, Corner *ring)
{
    double normal[3] = {0}, a[3], b[3];
    for (uint32_t i = 2; i < count; i++) {
        offset_of(vertices, corners, i - 1, a);
        offset_of(vertices, corners, i, b);
        for (int k = 0; k < 3; k++)
            normal[k] += a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
    }
    int axis = fabs(normal[1]) > fabs(normal[0]);
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    for (uint32_t i = 0; i < count; i++) {
        offset_of(vertices, corners, i, a);
        ring[i] = (Corner){a[(axis + 1) % 3], copysign(1, normal[axis]) * a[(axis + 2) % 3], corners[i],
                           &ring[(i + count - 1) % count], &ring[(i + 1) % count]};
    }
}

static bool coincide(const Corner *a, const Corner *b)
{
    return a->x == b->x && a->y == b->y;
}

// An ear is a convex corner whose triangle contains no other corner. A corner that coincides with one of the
// triangle's own, as at the ends of a doubled edge, does not count.
static bool is_ear(const Corner *tip)
{
    const Corner *a = tip->previous, *c = tip->next;
    if (orientation_at(tip) <= 0)
        return coincide(a, tip) || coincide(tip, c) || coincide(a, c);
    for (const Corner *other = c->next; other != a; other = other->next)
        if (orientation(c, a, other) >= 0 && orientation(a, tip, other) >= 0 && orientation(tip, c, other) >= 0 &&
            !coincide(other, a) && !coincide(other, tip) && !coincide(other, c))
            return false;
    return true;
}

// Clipping an ear changes only whether its two neighbours are ears. A polygon that crosses itself may run out of ears,
// and then the current corner is clipped anyway.
static void clip_ears(Corner *ring, uint32_t count, carom_triangle *triangles)
{
    bool *ears = heap_new(bool, count);
    for (uint32_t i = 0; i < count; i++)
        ears[i] = is_ear(&ring[i]);
    for (Corner *tip = ring; count > 2; count--) {
        for (uint32_t tried = 0; tried < count && !ears[tip - ring]; tried++)
            tip = tip->next;
        Corner *before = tip->previous, *after = tip->next;
        *triangles++ = (carom_triangle){{before->vertex, tip->vertex, after->vertex}};
        before->next = after;
        after->previous = before;
        ears[before - ring] = count > 3 && is_ear(before);
        ears[after - ring] = count > 3 && is_ear(after);
        tip = after->next;
    }
    free(ears);
}

// A fan is valid if none of its triangles is inverted, which holds for every convex polygon.
static bool fans_out(const Corner *ring, uint32_t count)
{
    for (uint32_t i = 2; i < count; i++)
        if (orientation(ring, &ring[i - 1], &ring[i]) < 0)
            return false;
    return true;
}

bool polygon_triangulate(const carom_vector *vertices, const uint32_t *corners, uint32_t count,
                         carom_triangle *triangles)
{
    assert(count >= 3);
    for (uint32_t i = 2; i < count; i++)
        triangles[i - 2] = (carom_triangle){{corners[0], corners[i - 1], corners[i]}};
    if (count == 3)
        return true;
    Corner *ring = heap_new(Corner, count);
    project(vertices, corners, count, ring);
    bool fan = fans_out(ring, count);
    if (!fan && count <= CONCAVE_CORNER_LIMIT)
        clip_ears(ring, count, triangles);
    free(ring);
    return fan || count <= CONCAVE_CORNER_LIMIT;
}
