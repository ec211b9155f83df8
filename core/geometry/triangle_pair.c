#include "geometry/triangle_pair.h"

#include <stdlib.h>

#include "geometry/orientation.h"

static bool have_both_signs(int a, int b, int c)
{
    return (a < 0 || b < 0 || c < 0) && (a > 0 || b > 0 || c > 0);
}

// The orientation of three points as seen along an axis.
static int orientation_2d(Dvec3 a, Dvec3 b, Dvec3 c, int axis)
{
    Dvec3 up = dvec3_axis(axis), flatten = dvec3_sub(dvec3_splat(1), up), base = dvec3_multiply(a, flatten);
    return orientation(base, dvec3_multiply(b, flatten), dvec3_multiply(c, flatten), dvec3_add(base, up));
}

// Coplanar segments meet if their boxes do, and they cross as seen along every axis.
static bool segments_meet(Dvec3 p, Dvec3 q, Dvec3 a, Dvec3 b)
{
    Dvec3 low = dvec3_max(dvec3_min(p, q), dvec3_min(a, b)), high = dvec3_min(dvec3_max(p, q), dvec3_max(a, b));
    if (dvec3_largest(dvec3_sub(low, high)) > 0)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (orientation_2d(p, q, a, axis) * orientation_2d(p, q, b, axis) > 0 ||
            orientation_2d(a, b, p, axis) * orientation_2d(a, b, q, axis) > 0)
            return false;
    return orientation(p, q, a, b) == 0;
}

// For a segment in the triangle's plane, or a triangle with no plane.
static bool flat_segment_meets(Dvec3 p, Dvec3 q, const Dvec3 *corners)
{
    for (int k = 0; k < 3; k++)
        if (segments_meet(p, q, corners[k], corners[(k + 1) % 3]))
            return true;
    for (int axis = 0; axis < 3; axis++)
        if (orientation_2d(corners[0], corners[1], corners[2], axis))
            return !have_both_signs(orientation_2d(corners[0], corners[1], p, axis),
                                    orientation_2d(corners[1], corners[2], p, axis),
                                    orientation_2d(corners[2], corners[0], p, axis));
    return false;
}

// `sides` are those of the first triangle's corners, against the second's plane.
static bool an_edge_meets(const Dvec3 *ends, const int *sides, const Dvec3 *corners)
{
    for (int k = 0; k < 3; k++) {
        Dvec3 p = ends[k], q = ends[(k + 1) % 3];
        if (sides[k] != sides[(k + 1) % 3]) {
            if (!have_both_signs(orientation(p, q, corners[0], corners[1]), orientation(p, q, corners[1], corners[2]),
                                 orientation(p, q, corners[2], corners[0])))
                return true;
        } else if (sides[k] == 0 && flat_segment_meets(p, q, corners)) {
            return true;
        }
    }
    return false;
}

// Returns whether the points reach the plane.
__attribute__((flatten)) static bool find_sides(const Dvec3 *points, const Dvec3 *plane, int *sides)
{
    Dvec3 a = plane[0], b = plane[1], c = plane[2];
    for (int k = 0; k < 3; k++)
        sides[k] = orientation(a, b, c, points[k]);
    return abs(sides[0] + sides[1] + sides[2]) < 3;
}

// The corner that is alone on its side.
static int lone_corner(const int *sides)
{
    assert(sides[0] != sides[1] || sides[1] != sides[2]);
    return (sides[0] == sides[2]) + 2 * (sides[0] == sides[1]);
}

// With no corner in the other's plane, each triangle covers an interval of the line where the planes meet. Two
// orientations tell whether the intervals overlap (Guigue and Devillers, 2003).
__attribute__((flatten)) static bool intervals_overlap(const Dvec3 *a, const int *a_sides, const Dvec3 *b,
                                                       const int *b_sides)
{
    int p = lone_corner(a_sides), q = lone_corner(b_sides), a_step = 1 + (b_sides[q] < 0),
        b_step = 1 + (a_sides[p] < 0);
    return (orientation(a[p], a[(p + a_step) % 3], b[q], b[(q + b_step) % 3]) <= 0) &&
           (orientation(a[p], a[(p + 3 - a_step) % 3], b[(q + 3 - b_step) % 3], b[q]) <= 0);
}

bool triangles_meet(const Triangle *a, const Triangle *b)
{
    int a_sides[3], b_sides[3];
    if (!find_sides(a->corners, b->corners, a_sides) || !find_sides(b->corners, a->corners, b_sides))
        return false;
    if (a_sides[0] * a_sides[1] * a_sides[2] * b_sides[0] * b_sides[1] * b_sides[2] != 0)
        return intervals_overlap(a->corners, a_sides, b->corners, b_sides);
    // Two triangles meet only if an edge of one meets the other.
    return an_edge_meets(a->corners, a_sides, b->corners) || an_edge_meets(b->corners, b_sides, a->corners);
}

static void keep_shorter(Dvec3 *best, Dvec3 offset)
{
    if (dvec3_length_squared(offset) < dvec3_length_squared(*best))
        *best = offset;
}

// Whether the two are more than `distance` apart along a direction.
static bool separated_along(const Triangle *a, const Triangle *b, Dvec3 direction, double distance)
{
    double a_most = 0, b_least = DBL_MAX;
    for (int k = 0; k < 3; k++) {
        a_most = maxd(a_most, dvec3_dot(direction, dvec3_sub(a->corners[k], a->corners[0])));
        b_least = mind(b_least, dvec3_dot(direction, dvec3_sub(b->corners[k], a->corners[0])));
    }
    double gap = b_least - a_most;
    return gap > 0 && gap * gap > distance * distance * dvec3_length_squared(direction);
}

// The edge that leaves out the corner farthest along a direction, by its first corner.
static int trailing_edge(const Triangle *face, Dvec3 direction)
{
    Dmat3 corners = {face->corners[0], face->corners[1], face->corners[2]};
    return dvec3_largest_axis(dmat3_apply_transposed(corners, direction)) + 1;
}

// Returns the shortest offset, or any offset once the triangles prove to be beyond `reach`. It tries the edges that
// face each other first, which usually ends the search.
static Dvec3 search_offset(const Triangle *a, const Triangle *b, Dvec3 toward, double reach)
{
    Dvec3 best = dvec3_sub(b->corners[0], a->corners[0]);
    int a_first = trailing_edge(a, dvec3_negate(toward)), b_first = trailing_edge(b, toward);
    for (int pair = 0; pair < 9; pair++) {
        int i = a_first + pair / 3, j = b_first + pair % 3;
        keep_shorter(&best, segments_closest(a->corners[i % 3], a->corners[(i + 1) % 3], b->corners[j % 3],
                                             b->corners[(j + 1) % 3])
                                .offset);
        if (pair % 4 == 0 && separated_along(a, b, best, mind(reach, (1 - 1e-12) * dvec3_length(best))))
            return best;
    }
    for (int k = 0; k < 3; k++) {
        keep_shorter(&best, dvec3_sub(triangle_closest(b, a->corners[k]).point, a->corners[k]));
        keep_shorter(&best, dvec3_sub(b->corners[k], triangle_closest(a, b->corners[k]).point));
    }
    return best;
}

Dvec3 triangles_offset(const Triangle *a, const Triangle *b)
{
    return search_offset(a, b, dvec3_sub(triangle_centroid(b), triangle_centroid(a)), INFINITY);
}

double triangles_distance(const Triangle *a, const Triangle *b, double reach)
{
    Dvec3 toward = dvec3_sub(triangle_centroid(b), triangle_centroid(a));
    if (separated_along(a, b, toward, reach))
        return reach;
    if (!separated_along(a, b, toward, 1e-6 * dvec3_length(toward)) && triangles_meet(a, b))
        return 0;
    return clampd(dvec3_length(search_offset(a, b, toward, reach)), DBL_MIN, reach);
}
