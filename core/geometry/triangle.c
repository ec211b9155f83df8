#include "geometry/triangle.h"

// A triangle has no reliable plane if sin² of its first angle is under this.
static const double SLIVER_SINE_SQUARED = 1e-22;

// The parameter of the segment's closest point, from 0 to 1.
static double segment_closest(Dvec3 start, Dvec3 end, Dvec3 point)
{
    Dvec3 along = dvec3_sub(end, start);
    double projection = dvec3_dot(dvec3_sub(point, start), along), squared = dvec3_length_squared(along);
    return projection <= 0 ? 0 : projection >= squared ? 1 : projection / squared;
}

// The closest point is the projection if all its barycentric coordinates are positive. Otherwise it is on an edge whose
// opposite corner's coordinate is not.
TrianglePoint triangle_closest(const Triangle *face, Dvec3 point)
{
    const Dvec3 *corners = face->corners;
    Dvec3 normal = triangle_cross(face), first = dvec3_sub(corners[1], corners[0]);
    Dvec3 second = dvec3_sub(corners[2], corners[0]), swept = dvec3_cross(normal, dvec3_sub(point, corners[0]));
    double total = dvec3_length_squared(normal);
    double shares[3] = {0, dvec3_dot(swept, second), -dvec3_dot(swept, first)};
    shares[0] = total - shares[1] - shares[2];
    bool sliver = total <= SLIVER_SINE_SQUARED * dvec3_length_squared(first) * dvec3_length_squared(second);
    if (!sliver && shares[0] > 0 && shares[1] > 0 && shares[2] > 0) {
        double u = shares[1] / total, v = shares[2] / total;
        return (TrianglePoint){dvec3_add_scaled(dvec3_add_scaled(corners[0], first, u), second, v),
                               {shares[0] / total, u, v}};
    }
    TrianglePoint best = {corners[0], {1, 0, 0}};
    double least = DBL_MAX;
    for (int opposite = 0; opposite < 3; opposite++) {
        if (!sliver && shares[opposite] > 0)
            continue;
        int start = (opposite + 1) % 3, end = (opposite + 2) % 3;
        double along = segment_closest(corners[start], corners[end], point);
        Dvec3 on_edge = along < 1 ? dvec3_lerp(corners[start], corners[end], along) : corners[end];
        double squared = dvec3_length_squared(dvec3_sub(on_edge, point));
        if (squared < least) {
            least = squared;
            best = (TrianglePoint){.point = on_edge};
            best.weights[start] = 1 - along;
            best.weights[end] = along;
        }
    }
    return best;
}

// Starts from the lines' closest points, found by cross products as these keep their digits when the lines are
// nearly parallel, then projects each segment's point on the other.
SegmentPair segments_closest(Dvec3 a_start, Dvec3 a_end, Dvec3 b_start, Dvec3 b_end)
{
    Dvec3 b = dvec3_sub(b_end, b_start), normal = dvec3_cross(dvec3_sub(a_end, a_start), b);
    double squared = dvec3_length_squared(normal);
    double projection = dvec3_dot(dvec3_cross(dvec3_sub(b_start, a_start), b), normal);
    double along_a = projection <= 0 ? 0 : projection >= squared ? 1 : projection / squared;
    double along_b = segment_closest(b_start, b_end, dvec3_lerp(a_start, a_end, along_a));
    Dvec3 on_b = dvec3_add_scaled(b_start, b, along_b);
    along_a = segment_closest(a_start, a_end, on_b);
    return (SegmentPair){along_a, along_b, dvec3_sub(on_b, dvec3_lerp(a_start, a_end, along_a))};
}

TriangleRay triangle_ray_from(Dvec3 origin, Dvec3 direction)
{
    int along = dvec3_largest_axis(dvec3_abs(direction)), first = (along + 1) % 3, second = (along + 2) % 3;
    Dvec3 depth = dvec3_scale(dvec3_axis(along), 1 / dvec3_at(direction, along));
    return (TriangleRay){origin,
                         {dvec3_add_scaled(dvec3_axis(first), depth, -dvec3_at(direction, first)),
                          dvec3_add_scaled(dvec3_axis(second), depth, -dvec3_at(direction, second)), depth}};
}

// Two triangles compute the side of a shared edge from the same products, so they cannot both reject the ray.
bool triangle_ray_hit(const Triangle *face, const TriangleRay *ray, double reach, double *distance)
{
    Dvec3 a = dmat3_apply_transposed(ray->shear, dvec3_sub(face->corners[0], ray->origin));
    Dvec3 b = dmat3_apply_transposed(ray->shear, dvec3_sub(face->corners[1], ray->origin));
    Dvec3 c = dmat3_apply_transposed(ray->shear, dvec3_sub(face->corners[2], ray->origin));
    Dvec3 sides = {b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x};
    double total = sides.x + sides.y + sides.z;
    if ((dvec3_smallest(sides) < 0 && dvec3_largest(sides) > 0) || total == 0)
        return false;
    double found = dvec3_dot(sides, (Dvec3){a.z, b.z, c.z}) / total;
    if (found < 0 || found > reach)
        return false;
    *distance = found;
    return true;
}
