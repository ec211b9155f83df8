// Oriented boxes (after Gottschalk, Lin and Manocha 1996), tested along the axes of both.
#include "math/eigen.h"
#include "query/mesh_tree/volume.h"

// A trial orientation is judged on about this many pieces.
enum { SAMPLED_PIECES = 256 };

// The sizes of trial rotation: 28°, and then each half the last.
enum { ROTATION_SIZES = 4 };

// A box is padded by this share of its half diagonal when volumes are compared.
static const float VOLUME_PADDING = 0.1f;

typedef struct {
    Vec3Lanes center, half, x, y, z;
} ObbLanes;

// The principal axes of the corners.
static Dmat3 spread_axes(const Piece *pieces, uint32_t count)
{
    Dvec3 sum = {0};
    Dmat3 products = {0};
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            Dvec3 offset = widen(vec3_sub(pieces[i].corners[k], pieces->corners[0]));
            sum = dvec3_add(sum, offset);
            products = dmat3_add(products, dmat3_outer(offset, offset));
        }
    }
    Dquat axes;
    principal_axes(dmat3_add(products, dmat3_scale(dmat3_outer(sum, sum), -1 / (3.0 * count))), &axes);
    return dmat3_from_rotation(axes);
}

// The axes along a triangle's longest edge and its normal, which give its smallest box.
static Dmat3 triangle_axes(const Piece *piece)
{
    int start = piece_longest_edge(piece);
    Dvec3 corner = widen(piece->corners[start]);
    Dvec3 along = dvec3_unit(dvec3_sub(widen(piece->corners[(start + 1) % 3]), corner));
    Dvec3 normal = dvec3_cross(along, dvec3_sub(widen(piece->corners[(start + 2) % 3]), corner));
    Dvec3 across = dvec3_unit_or(dvec3_cross(normal, along), dvec3_perpendicular(along));
    return (Dmat3){along, across, dvec3_cross(along, across)};
}

static Aabb extent_along(Mat3 axes, const Piece *pieces, uint32_t count, uint32_t stride)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i += stride)
        for (int k = 0; k < 3; k++)
            box = aabb_include(box, mat3_apply_transposed(axes, pieces[i].corners[k]));
    return box;
}

// The box's volume after padding, in units of the padding. The padding stands for the size of the boxes that it will be
// tested against, so that a flat box does not count as zero.
static float padded_volume(Mat3 axes, const Piece *pieces, uint32_t count, float padding)
{
    Vec3 half = aabb_half(aabb_inflate(extent_along(axes, pieces, count, 1 + count / SAMPLED_PIECES), padding));
    return (half.x / padding) * (half.y / padding) * (half.z / padding);
}

// The principal axes of a round or square patch are arbitrary, so ever smaller rotations about each axis are tried.
static Mat3 tighten(Mat3 axes, const Piece *pieces, uint32_t count)
{
    Aabb start = extent_along(axes, pieces, count, 1 + count / SAMPLED_PIECES);
    float padding = VOLUME_PADDING * vec3_length(aabb_half(start)) + FLT_MIN,
          least = padded_volume(axes, pieces, count, padding);
    Mat3 best = axes;
    Quat total = quat_identity();
    for (int trial = 0; trial < 6 * ROTATION_SIZES; trial++) {
        Vec3 about = vec3_scale(vec3_axis(trial / 2 % 3), (trial % 2 ? 0.25f : -0.25f) / (float)(1 << trial / 6));
        Quat rotation = quat_unit(quat_multiply(total, (Quat){about.x, about.y, about.z, 1}));
        Mat3 candidate = mat3_multiply(axes, mat3_from_rotation(rotation));
        float found = padded_volume(candidate, pieces, count, padding);
        if (found < least) {
            least = found;
            total = rotation;
            best = candidate;
        }
    }
    return best;
}

static void fit(void *volumes, int lane, const Piece *pieces, uint32_t count)
{
    assert(count > 0);
    Dmat3 found = count == 1 ? triangle_axes(pieces) : spread_axes(pieces, count);
    Mat3 axes = {narrow(found.x), narrow(found.y), narrow(found.z)};
    if (count > TREE_WIDTH)
        axes = tighten(axes, pieces, count);
    Aabb box = extent_along(axes, pieces, count, 1);
    ObbLanes *boxes = volumes;
    set_lane(&boxes->center, lane, mat3_apply(axes, aabb_center(box)));
    set_lane(&boxes->half, lane, aabb_half(box));
    set_lane(&boxes->x, lane, axes.x);
    set_lane(&boxes->y, lane, axes.y);
    set_lane(&boxes->z, lane, axes.z);
}

static inline Mat3 axes_of(const ObbLanes *boxes, int lane)
{
    return (Mat3){lane_of(&boxes->x, lane), lane_of(&boxes->y, lane), lane_of(&boxes->z, lane)};
}

WIDE_CLONES static void find_gaps(const void *volumes, const void *others, int other, const TreeView *view,
                                  float *restrict gaps)
{
    const ObbLanes *boxes = volumes, *theirs = others;
    Mat3 their_axes = mat3_multiply(view->rotation, axes_of(theirs, other));
    Vec3 center = view_point(view, lane_of(&theirs->center, other)), their_half = lane_of(&theirs->half, other);
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        Vec3 offset = vec3_sub(center, lane_of(&boxes->center, lane)), half = lane_of(&boxes->half, lane);
        Mat3 axes = axes_of(boxes, lane), reach = mat3_absolute(mat3_multiply(mat3_transpose(axes), their_axes));
        gaps[lane] = box_gap(
            vec3_sub(vec3_abs(mat3_apply_transposed(axes, offset)), vec3_add(half, mat3_apply(reach, their_half))),
            vec3_sub(vec3_abs(mat3_apply_transposed(their_axes, offset)),
                     vec3_add(their_half, mat3_apply_transposed(reach, half))));
    }
}

static carom_tree_volume describe(const void *volumes, int lane)
{
    const ObbLanes *boxes = volumes;
    Mat3 axes = mat3_multiply(axes_of(boxes, lane), mat3_diagonal(lane_of(&boxes->half, lane)));
    return (carom_tree_volume){.center = widen(lane_of(&boxes->center, lane)),
                               .half_axes = {widen(axes.x), widen(axes.y), widen(axes.z)}};
}

const VolumeKind obb_volume = {sizeof(ObbLanes), fit, NULL, find_gaps, describe};
