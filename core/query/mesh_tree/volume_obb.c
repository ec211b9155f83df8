// Oriented boxes (after Gottschalk, Lin and Manocha 1996), tested along the axes of both.
#include "geometry/mass.h"
#include "query/mesh_tree/volume.h"

enum { SAMPLED_PIECES = 256, TURN_SIZES = 4 };

typedef struct {
    vec3_lanes center, half, x, y, z;
} obb_lanes;

// The principal axes of the corners.
static dmat3 spread_axes(const piece *pieces, uint32_t count)
{
    dvec3 sum = {0};
    dmat3 products = {0};
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            dvec3 offset = widen(vec3_sub(pieces[i].corners[k], pieces->corners[0]));
            sum = dvec3_add(sum, offset);
            products = dmat3_add(products, dmat3_outer(offset, offset));
        }
    }
    dquat axes;
    principal_axes(dmat3_add(products, dmat3_scale(dmat3_outer(sum, sum), -1 / (3.0 * count))), &axes);
    return dmat3_from_rotation(axes);
}

// Along its longest edge and its normal, which gives a triangle's smallest box.
static dmat3 triangle_axes(const piece *part)
{
    int start = piece_longest_edge(part);
    dvec3 corner = widen(part->corners[start]);
    dvec3 along = dvec3_unit(dvec3_sub(widen(part->corners[(start + 1) % 3]), corner));
    dvec3 normal = dvec3_cross(along, dvec3_sub(widen(part->corners[(start + 2) % 3]), corner));
    dvec3 across = dvec3_unit_or(dvec3_cross(normal, along), dvec3_perpendicular(along));
    return (dmat3){along, across, dvec3_cross(along, across)};
}

static aabb extent_along(mat3 axes, const piece *pieces, uint32_t count, uint32_t stride)
{
    aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i += stride)
        for (int k = 0; k < 3; k++)
            box = aabb_include(box, mat3_apply_transposed(axes, pieces[i].corners[k]));
    return box;
}

// The volume in which another box's centre makes the two overlap, roughly, so that a flat box counts for something.
static float bulk(mat3 axes, const piece *pieces, uint32_t count, float padding)
{
    vec3 half = aabb_half(aabb_inflate(extent_along(axes, pieces, count, 1 + count / SAMPLED_PIECES), padding));
    return (half.x / padding) * (half.y / padding) * (half.z / padding);
}

// Principal axes are arbitrary for a round or square patch, so smaller and smaller turns about each are tried.
static mat3 tighten(mat3 axes, const piece *pieces, uint32_t count)
{
    aabb start = extent_along(axes, pieces, count, 1 + count / SAMPLED_PIECES);
    float padding = 0.1f * vec3_length(aabb_half(start)) + FLT_MIN, least = bulk(axes, pieces, count, padding);
    mat3 turned = axes;
    quat total = quat_identity();
    for (int trial = 0; trial < 6 * TURN_SIZES; trial++) {
        vec3 about = vec3_scale(vec3_axis(trial / 2 % 3), (trial % 2 ? 0.25f : -0.25f) / (float)(1 << trial / 6));
        quat turn = quat_unit(quat_multiply(total, (quat){about.x, about.y, about.z, 1}));
        mat3 candidate = mat3_multiply(axes, mat3_from_rotation(turn));
        float found = bulk(candidate, pieces, count, padding);
        if (found < least) {
            least = found;
            total = turn;
            turned = candidate;
        }
    }
    return turned;
}

static void fit(void *volumes, int lane, const piece *pieces, uint32_t count)
{
    dmat3 found = count == 1 ? triangle_axes(pieces) : spread_axes(pieces, count);
    mat3 axes = {narrow(found.x), narrow(found.y), narrow(found.z)};
    if (count > TREE_WIDTH)
        axes = tighten(axes, pieces, count);
    aabb box = extent_along(axes, pieces, count, 1);
    obb_lanes *boxes = volumes;
    set_lane(&boxes->center, lane, mat3_apply(axes, aabb_center(box)));
    set_lane(&boxes->half, lane, aabb_half(box));
    set_lane(&boxes->x, lane, axes.x);
    set_lane(&boxes->y, lane, axes.y);
    set_lane(&boxes->z, lane, axes.z);
}

static inline mat3 axes_of(const obb_lanes *boxes, int lane)
{
    return (mat3){lane_of(&boxes->x, lane), lane_of(&boxes->y, lane), lane_of(&boxes->z, lane)};
}

WIDE_CLONES static void find_gaps(const void *volumes, const void *others, int other, const tree_view *view,
                                  float *restrict gaps)
{
    const obb_lanes *boxes = volumes, *theirs = others;
    mat3 their_axes = mat3_multiply(view->rotation, axes_of(theirs, other));
    vec3 center = view_point(view, lane_of(&theirs->center, other)), their_half = lane_of(&theirs->half, other);
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        vec3 offset = vec3_sub(center, lane_of(&boxes->center, lane)), half = lane_of(&boxes->half, lane);
        mat3 axes = axes_of(boxes, lane), reach = mat3_absolute(mat3_multiply(mat3_transpose(axes), their_axes));
        gaps[lane] = box_gap(
            vec3_sub(vec3_abs(mat3_apply_transposed(axes, offset)), vec3_add(half, mat3_apply(reach, their_half))),
            vec3_sub(vec3_abs(mat3_apply_transposed(their_axes, offset)),
                     vec3_add(their_half, mat3_apply_transposed(reach, half))));
    }
}

static carom_tree_volume describe(const void *volumes, int lane)
{
    const obb_lanes *boxes = volumes;
    mat3 axes = mat3_multiply(axes_of(boxes, lane), mat3_diagonal(lane_of(&boxes->half, lane)));
    return (carom_tree_volume){.center = widen(lane_of(&boxes->center, lane)),
                               .half_axes = {widen(axes.x), widen(axes.y), widen(axes.z)}};
}

const volume_kind obb_volume = {sizeof(obb_lanes), fit, NULL, find_gaps, describe};
