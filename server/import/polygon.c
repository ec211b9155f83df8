// A convex polygon becomes a fan; any other has its ears clipped, as seen along the axis nearest to its normal.
#include "server/import/polygon.h"

#include <math.h>
#include <stdlib.h>

#include "protocol/base/heap.h"

typedef struct Corner {
    double x, y;
    uint32_t vertex;
    struct Corner *previous, *next;
} Corner;

// Positive if the three run anticlockwise.
static double turn(const Corner *a, const Corner *b, const Corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const Corner *tip)
{
    return turn(tip->previous, tip, tip->next);
}

static void offset_of(const carom_vector *vertices, const uint32_t *corners, uint32_t index, double *offset)
{
    carom_vector at = vertices[corners[index]], origin = vertices[corners[0]];
    offset[0] = at.x - origin.x;
    offset[1] = at.y - origin.y;
    offset[2] = at.z - origin.z;
}

// Links the corners in a ring that runs anticlockwise.
static void flatten(const carom_vector *vertices, const uint32_t *corners, uint32_t count, Corner *ring)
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

// The two ends of a doubled edge lie on the ear's own corners, and do not spoil it.
static bool is_ear(const Corner *tip)
{
    const Corner *a = tip->previous, *c = tip->next;
    if (turn_at(tip) <= 0)
        return coincide(a, tip) || coincide(tip, c) || coincide(a, c);
    for (const Corner *other = c->next; other != a; other = other->next)
        if (turn(c, a, other) >= 0 && turn(a, tip, other) >= 0 && turn(tip, c, other) >= 0 && !coincide(other, a) &&
            !coincide(other, tip) && !coincide(other, c))
            return false;
    return true;
}

// Clipping an ear changes only whether its two neighbours are ears. A polygon that crosses itself may run out of them,
// and then any corner has to do.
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

// A fan is right whenever none of its triangles is turned over, which holds for every convex polygon.
static bool fans_out(const Corner *ring, uint32_t count)
{
    for (uint32_t i = 2; i < count; i++)
        if (turn(ring, &ring[i - 1], &ring[i]) < 0)
            return false;
    return true;
}

bool polygon_cut(const carom_vector *vertices, const uint32_t *corners, uint32_t count, carom_triangle *triangles)
{
    for (uint32_t i = 2; i < count; i++)
        triangles[i - 2] = (carom_triangle){{corners[0], corners[i - 1], corners[i]}};
    if (count == 3)
        return true;
    Corner *ring = heap_new(Corner, count);
    flatten(vertices, corners, count, ring);
    bool fan = fans_out(ring, count);
    if (!fan && count <= CONCAVE_CORNER_LIMIT)
        clip_ears(ring, count, triangles);
    free(ring);
    return fan || count <= CONCAVE_CORNER_LIMIT;
}
