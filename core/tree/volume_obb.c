// Oriented boxes (after Gottschalk, Lin and Manocha 1996), tested along the axes of both.
#include "tree/volume.h"

typedef struct {
    vec3_lanes center, half, x, y, z;
} obb_lanes;

// The turn in the plane of two axes that makes a symmetric matrix diagonal there: one step of Jacobi's method.
static void diagonalize_plane(dmat3 spread, dvec3 *u, dvec3 *v)
{
    double across = 2 * dvec3_dot(*u, dmat3_apply(spread, *v));
    double difference = dvec3_dot(*u, dmat3_apply(spread, *u)) - dvec3_dot(*v, dmat3_apply(spread, *v));
    double slope = across / (difference + copysign(sqrt(difference * difference + across * across), difference));
    if (!isfinite(slope))
        return;
    double factor = 1 / sqrt(1 + slope * slope);
    dvec3 turned = dvec3_scale(dvec3_add_scaled(*u, *v, slope), factor);
    *v = dvec3_scale(dvec3_add_scaled(*v, *u, -slope), factor);
    *u = turned;
}

static dmat3 spread_axes(const piece *pieces, uint32_t count)
{
    dvec3 sum = {0};
    dmat3 products = {0}, axes = dmat3_diagonal(dvec3_splat(1));
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            dvec3 offset = widen(vec3_sub(pieces[i].corners[k], pieces->corners[0]));
            sum = dvec3_add(sum, offset);
            products = dmat3_add(products, dmat3_outer(offset, offset));
        }
    }
    dmat3 spread = dmat3_add(products, dmat3_scale(dmat3_outer(sum, sum), -1 / (3.0 * count)));
    for (int sweep = 0; sweep < 3; sweep++) {
        diagonalize_plane(spread, &axes.x, &axes.y);
        diagonalize_plane(spread, &axes.y, &axes.z);
        diagonalize_plane(spread, &axes.z, &axes.x);
    }
    return axes;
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

static aabb extent_along(mat3 axes, const piece *pieces, uint32_t count)
{
    aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            box = aabb_include(box, mat3_apply_transposed(axes, pieces[i].corners[k]));
    return box;
}

static void fit(void *volumes, int lane, const piece *pieces, uint32_t count)
{
    dmat3 found = count == 1 ? triangle_axes(pieces) : spread_axes(pieces, count);
    mat3 axes = {narrow(found.x), narrow(found.y), narrow(found.z)};
    aabb box = extent_along(axes, pieces, count);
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

static void find_gaps(const void *volumes, const void *others, int other, const tree_view *view, float *restrict gaps)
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
