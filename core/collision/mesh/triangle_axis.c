// Spheres, capsules and boxes test a triangle's three edges at once, one to a lane. Hulls use GJK, and so
// do cylinders where their own method finds nothing.
#include "collision/mesh/triangle_axis.h"

#include "collision/convex/axis.h"
#include "collision/mesh/tuning.h"

void pair_with_triangle(TriangleConvexPair *both, const PlacedTriangle *face, const Convex *convex)
{
    assert(convex->kind < CONVEX_TRIANGLE);
    both->triangle = (Convex){.kind = CONVEX_TRIANGLE, .size = convex->size, .corners = face->corners};
    both->pair = (ConvexPair){&both->triangle, convex, {0, 0, 0}, mat3_diagonal(vec3_splat(1)), NULL};
}

Vec3 normal_towards(const Convex *convex, Vec3 point)
{
    ConvexPair pair = {convex, &(Convex){.kind = CONVEX_POINT}, point, mat3_diagonal(vec3_splat(1)), NULL};
    return convex_axis(&pair, (Vec3){0}, FLT_MAX).normal;
}

// The last lane repeats the first.
static inline Vec3x4 spread(Vec3 a, Vec3 b, Vec3 c)
{
    return (Vec3x4){{a.x, b.x, c.x, a.x}, {a.y, b.y, c.y, a.y}, {a.z, b.z, c.z, a.z}};
}

static inline Vec3x4 next_corners(Vec3x4 v)
{
    return (Vec3x4){
        {v.x[1], v.x[2], v.x[0], v.x[1]}, {v.y[1], v.y[2], v.y[0], v.y[1]}, {v.z[1], v.z[2], v.z[0], v.z[1]}};
}

// Whether the point projects inside the triangle.
static inline bool is_over(Vec3x4 corners, Vec3x4 edges, Vec3 normal, Vec3 point)
{
    Float4 x = point.x - corners.x, y = point.y - corners.y, z = point.z - corners.z;
    Float4 windings = (edges.y * z - edges.z * y) * normal.x + (edges.z * x - edges.x * z) * normal.y +
                      (edges.x * y - edges.y * x) * normal.z;
    return mask4_bits(windings < 0) == 0;
}

// The axis from the closest edge to a sphere's or capsule's core, which runs along y.
static SeparatingAxis rounded_axis(Vec3x4 corners, Vec3x4 edges, const Convex *convex, Vec3 fallback)
{
    assert(convex->kind == CONVEX_POINT || convex->kind == CONVEX_SEGMENT);
    float half = convex->half.y;
    Float4 across = edges.x * edges.x + edges.z * edges.z + FLT_MIN, level = corners.x * edges.x + corners.z * edges.z;
    Float4 y =
        half > 0 ? float4_clamp(corners.y + float4_clamp(-level / across, 0, 1) * edges.y, -half, half) : (Float4){0};
    Float4 along = float4_clamp(((y - corners.y) * edges.y - level) / (across + edges.y * edges.y), 0, 1);
    Vec3x4 on_edge = {corners.x + along * edges.x, corners.y + along * edges.y, corners.z + along * edges.z};
    Float4 rise = float4_clamp(on_edge.y, -half, half) - on_edge.y;
    Float4 squared = on_edge.x * on_edge.x + rise * rise + on_edge.z * on_edge.z;
    int lane = largest_lane(-squared);
    float distance = sqrtf(squared[lane]), separation = distance - convex->radius;
    Vec3 point = {on_edge.x[lane], on_edge.y[lane], on_edge.z[lane]};
    Vec3 normal = distance > CORE_ON_EDGE * convex->radius
                      ? vec3_scale((Vec3){-point.x, rise[lane], -point.z}, 1 / distance)
                      : fallback;
    return (SeparatingAxis){normal, separation, vec3_add_scaled(point, normal, separation / 2), true};
}

// Tests the cross product of each triangle edge with one axis of the box, in the plane (u, v) across that axis. `us`
// and `vs` hold the corners, the edges and the offsets to the third corners. Returns the lane of an axis that beats
// `best`, or -1.
static inline int try_box_edges(const Float4 *us, const Float4 *vs, float half_u, float half_v, float *best,
                                float *normal)
{
    Float4 u = us[0], v = vs[0], normal_u = vs[1], normal_v = -us[1];
    Float4 squared = normal_u * normal_u + normal_v * normal_v;
    Mask4 sign = (Mask4)(-(normal_u * us[2] + normal_v * vs[2])) & INT32_MIN; // away from the third corner
    Float4 inverse = (Float4)((Mask4)(1 / float4_root(squared + FLT_MIN)) ^ sign);
    normal_u *= inverse;
    normal_v *= inverse;
    Float4 gaps = -(u * normal_u + v * normal_v) - float4_abs(normal_u) * half_u - float4_abs(normal_v) * half_v;
    Mask4 usable = squared > PARALLEL_EDGE_SQUARED * (u * u + v * v + us[2] * us[2] + vs[2] * vs[2]);
    gaps = float4_select(usable, gaps, float4_splat(-FLT_MAX));
    int lane = largest_lane(gaps);
    if (gaps[lane] <= *best)
        return -1;
    *best = gaps[lane];
    normal[0] = normal_u[lane];
    normal[1] = normal_v[lane];
    return lane;
}

// The separating axis test, given the triangle's normal as `best`: the box's 3 faces, then the 9 edge pairs. A later
// kind of axis must win by `epsilon`, so ties go to the faces.
static SeparatingAxis box_axis_from(Vec3x4 corners, Vec3x4 edges, Vec3 half, SeparatingAxis best, float limit,
                                    float epsilon)
{
    Vec3x4 thirds = vec3x4_sub(next_corners(next_corners(corners)), corners);
    const Float4 lanes[3][3] = {
        {corners.x, edges.x, thirds.x}, {corners.y, edges.y, thirds.y}, {corners.z, edges.z, thirds.z}};
    const float halves[3] = {half.x, half.y, half.z};
    for (int axis = 0; axis < 3; axis++) {
        float above = float4_smallest(lanes[axis][0]), below = -float4_largest(lanes[axis][0])[0];
        float gap = maxf(above, below) - halves[axis];
        if (gap > best.separation + epsilon)
            best = (SeparatingAxis){vec3_scale(vec3_axis(axis), above > below ? -1 : 1), .separation = gap};
    }
    float bar = best.separation + epsilon, normal[2];
    for (int axis = 0; axis < 3 && best.separation <= limit; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        if (try_box_edges(lanes[u], lanes[v], halves[u], halves[v], &bar, normal) >= 0)
            best = (SeparatingAxis){vec3_add_scaled(vec3_scale(vec3_axis(u), normal[0]), vec3_axis(v), normal[1]),
                                    .separation = bar};
    }
    return best;
}

// Whether a capsule's core goes through the triangle itself.
static bool pierces(const PlacedTriangle *face, Vec3x4 corners, Vec3x4 edges, Vec3 lowest)
{
    float plane = vec3_dot(face->corners[0], face->normal), end = vec3_dot(lowest, face->normal);
    return end < plane && -end > plane &&
           is_over(corners, edges, vec3_scale(face->normal, face->side), vec3_scale(lowest, plane / end));
}

// Of 15 directions that fan out around an edge, returns the one of greatest separation.
static Vec3 best_across(const PlacedTriangle *face, int edge, const Convex *convex)
{
    Vec3 outwards = vec3_unit(edge_outwards(face, edge)), best = outwards;
    float most = -FLT_MAX;
    for (int step = -7; step <= 7; step++) {
        Vec3 axis = vec3_unit(vec3_add_scaled(vec3_scale(outwards, 8 - fabsf((float)step)), face->normal, (float)step));
        float gap = vec3_dot(vec3_sub(convex_support(convex, vec3_negate(axis)), face->corners[edge]), axis);
        best = gap > most ? axis : best;
        most = maxf(gap, most);
    }
    return best;
}

// gjk_axis finds only a local minimum of the penetration. So a deep result is tried again from six starts: the shape's
// normal nearest to each corner, and the best direction around each edge.
static SeparatingAxis general_axis(const PlacedTriangle *face, const Convex *convex, float limit, float tolerance)
{
    assert(convex->kind == CONVEX_HULL || convex->kind == CONVEX_CYLINDER);
    TriangleConvexPair both;
    pair_with_triangle(&both, face, convex);
    Vec3 start = face->normal;
    float span = vec3_length_squared(triangle_edge(face, 0)) + vec3_length_squared(triangle_edge(face, 1));
    if (span < convex->size * convex->size) {
        // For a triangle smaller than the shape, the shape's own normal is the better start.
        start = vec3_negate(normal_towards(convex, face->corners[0]));
        float gap =
            vec3_dot(convex_support(convex, vec3_negate(start)), start) - vec3_largest(corner_heights(face, start));
        if (gap > limit || (gap > tolerance && vec3_dot(start, face->normal) < SMALL_TRIANGLE_COSINE))
            return (SeparatingAxis){start, .separation = gap};
    }
    SeparatingAxis best = convex_axis(&both.pair, start, limit);
    for (int i = 0; i < 6 && best.separation < -tolerance / 2; i++) {
        Vec3 guess = i < 3 ? vec3_negate(normal_towards(convex, face->corners[i])) : best_across(face, i - 3, convex);
        SeparatingAxis other = convex_axis(&both.pair, guess, limit);
        best = other.separation > best.separation ? other : best;
    }
    return best;
}

// Starts from the axis of the capsule around the cylinder.
static SeparatingAxis cylinder_axis_from(const PlacedTriangle *face, Vec3x4 corners, Vec3x4 edges,
                                         const Convex *cylinder, float face_gap, float limit, float tolerance)
{
    Convex capsule = {CONVEX_SEGMENT, .half.y = cylinder->half.y, .radius = cylinder->half.x};
    TriangleConvexPair both;
    pair_with_triangle(&both, face, cylinder);
    ConvexPair reversed = {cylinder, &both.triangle, .axes = both.pair.axes};
    SeparatingAxis axis = rounded_axis(corners, edges, &capsule, face->normal);
    if (!find_cylinder_axis(&reversed, vec3_negate(axis.normal), limit, &axis) ||
        axis.separation < face_gap - tolerance)
        return general_axis(face, cylinder, limit, tolerance);
    axis.normal = vec3_negate(axis.normal);
    return axis;
}

SeparatingAxis triangle_face_axis(const PlacedTriangle *face, const Convex *convex)
{
    assert(convex->kind < CONVEX_TRIANGLE);
    assert(vec3_is_unit(face->normal));
    Vec3 lowest = convex_support(convex, vec3_negate(face->normal));
    float height = vec3_dot(vec3_sub(lowest, face->corners[0]), face->normal) - convex->radius;
    return (SeparatingAxis){face->normal, height, vec3_add_scaled(lowest, face->normal, -convex->radius - height / 2),
                            false};
}

SeparatingAxis triangle_axis_from(const PlacedTriangle *face, const Convex *convex, SeparatingAxis face_axis,
                                  float limit, float tolerance)
{
    float height = face_axis.separation;
    Vec3 lowest = vec3_add_scaled(face_axis.point, face->normal, convex->radius + height / 2);
    Vec3x4 corners = spread(face->corners[0], face->corners[1], face->corners[2]);
    Vec3x4 edges = vec3x4_sub(next_corners(corners), corners);
    face_axis.has_point = is_over(corners, edges, vec3_scale(face->normal, face->side), lowest);
    if (face_axis.has_point && height > -maxf(tolerance, convex->radius))
        return face_axis;
    if (convex->kind == CONVEX_POINT && face_axis.has_point)
        return face_axis;
    if (convex->kind == CONVEX_SEGMENT && pierces(face, corners, edges, lowest))
        return face_axis;
    if (convex->kind == CONVEX_POINT || convex->kind == CONVEX_SEGMENT)
        return rounded_axis(corners, edges, convex, face->normal);
    if (convex->kind == CONVEX_BOX)
        return box_axis_from(corners, edges, convex->half, face_axis, limit, FACE_AXIS_BIAS * tolerance);
    SeparatingAxis found = convex->kind == CONVEX_CYLINDER
                               ? cylinder_axis_from(face, corners, edges, convex, height, limit, tolerance)
                               : general_axis(face, convex, limit, tolerance);
    if (found.separation > height + FACE_AXIS_BIAS * tolerance)
        return found;
    if (!face_axis.has_point && found.has_point && found.separation > height - FACE_AXIS_BIAS * tolerance)
        return (SeparatingAxis){face->normal, height, found.point, true};
    return face_axis;
}
