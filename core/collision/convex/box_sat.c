// The separating axis test for two boxes (Gottschalk, Lin and Manocha, "OBBTree", 1996). The candidates are the 3 + 3
// face normals and the 9 cross products of edges. Along a unit axis L, the separation is
//
//   |L·d| - Σ half_a[i] |L·a_i| - Σ half_b[j] |L·b_j|
//
// for the offset d between the centres and the boxes' axes a_i and b_j.
#include "collision/convex/axis.h"
#include "collision/convex/tuning.h"
#include "math/four.h"

// The fourth lane repeats the third, so it never wins by itself.
static Float4 spread(Vec3 v)
{
    return (Float4){v.x, v.y, v.z, v.z};
}

static Float4 rotate_lanes(Float4 v)
{
    return (Float4){v[1], v[2], v[0], v[0]};
}

typedef struct {
    float separation;
    int of_a, of_b;
} EdgePair;

// Each lane crosses one of a's axes with b's axis j. Lane i of a name that ends in _1 or _2 holds component i + 1 or i
// + 2, modulo 3.
static EdgePair best_edges(const ConvexPair *pair)
{
    Float4 columns[3] = {spread(pair->axes.x), spread(pair->axes.y), spread(pair->axes.z)};
    Float4 half_1 = rotate_lanes(spread(pair->a->half)), half_2 = rotate_lanes(half_1);
    Float4 offset_1 = rotate_lanes(spread(pair->position)), offset_2 = rotate_lanes(offset_1);
    EdgePair best = {-FLT_MAX, 0, 0};
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        Float4 edge_1 = rotate_lanes(columns[j]), edge_2 = rotate_lanes(edge_1);
        Float4 reach = half_1 * float4_abs(edge_2) + half_2 * float4_abs(edge_1) +
                       vec3_at(pair->b->half, (j + 1) % 3) * float4_abs(columns[(j + 2) % 3]) +
                       vec3_at(pair->b->half, (j + 2) % 3) * float4_abs(columns[(j + 1) % 3]);
        Float4 squared = edge_1 * edge_1 + edge_2 * edge_2;
        Float4 separations =
            (float4_abs(offset_2 * edge_1 - offset_1 * edge_2) - reach) / float4_root(squared + FLT_MIN);
        // Parallel edges give no axis. The face normals cover that case.
        separations = (Float4)mask4_select(squared > PARALLEL_BOX_EDGES_SINE_SQUARED, (Mask4)separations,
                                           (Mask4)spread(vec3_splat(-FLT_MAX)));
        int lane = largest_lane(separations);
        if (separations[lane] > best.separation)
            best = (EdgePair){separations[lane], lane, j};
    }
    return best;
}

static Vec3 towards_b(const ConvexPair *pair, Vec3 axis)
{
    return vec3_scale(axis, copysignf(1, vec3_dot(axis, pair->position)));
}

// The middle of the box's edge that runs along `axis` and lies farthest in a direction.
static Vec3 edge_middle(const Convex *box, int axis, Vec3 direction)
{
    return vec3_multiply(convex_support(box, direction), vec3_sub(vec3_splat(1), vec3_axis(axis)));
}

static SeparatingAxis edge_axis(const ConvexPair *pair, EdgePair edges)
{
    assert(edges.of_a >= 0 && edges.of_a < 3 && edges.of_b >= 0 && edges.of_b < 3);
    Segment a = {.direction = vec3_axis(edges.of_a), .half = vec3_at(pair->a->half, edges.of_a)};
    Segment b = {.direction = mat3_column(pair->axes, edges.of_b), .half = vec3_at(pair->b->half, edges.of_b)};
    Vec3 normal = towards_b(pair, vec3_unit(vec3_cross(a.direction, b.direction)));
    a.middle = edge_middle(pair->a, edges.of_a, normal);
    b.middle =
        point_of_b(pair, edge_middle(pair->b, edges.of_b, mat3_apply_transposed(pair->axes, vec3_negate(normal))));
    Vec3 on_a, on_b;
    nearest_on_segments(a, b, &on_a, &on_b);
    return axis_between(pair, normal, on_a, on_b);
}

SeparatingAxis box_sat_axis(const ConvexPair *pair, float limit)
{
    assert(pair->a->kind == CONVEX_BOX && pair->b->kind == CONVEX_BOX);
    Mat3 reach = {vec3_abs(pair->axes.x), vec3_abs(pair->axes.y), vec3_abs(pair->axes.z)};
    Vec3 half_a = pair->a->half, half_b = pair->b->half;
    Vec3 faces_a = vec3_sub(vec3_abs(pair->position), vec3_add(half_a, mat3_apply(reach, half_b)));
    Vec3 faces_b = vec3_sub(vec3_abs(mat3_apply_transposed(pair->axes, pair->position)),
                            vec3_add(half_b, mat3_apply_transposed(reach, half_a)));
    // A near tie goes to a's face, then to b's face, then to the edges.
    float bias = BOX_AXIS_BIAS * minf(pair->a->size, pair->b->size);
    bool of_b = vec3_largest(faces_b) > vec3_largest(faces_a) + bias;
    Vec3 faces = of_b ? faces_b : faces_a;
    int axis = largest_lane(spread(faces));
    SeparatingAxis face = {.normal = towards_b(pair, of_b ? mat3_column(pair->axes, axis) : vec3_axis(axis)),
                           .separation = vec3_largest(faces)};
    if (face.separation > limit)
        return face;
    EdgePair edges = best_edges(pair);
    return edges.separation > face.separation + 2 * bias ? edge_axis(pair, edges) : face;
}
