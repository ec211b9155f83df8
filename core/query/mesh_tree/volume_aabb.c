// Boxes along their mesh's axes. Two are tested along the axes of both (van den Bergen 1997), and never refitted.
#include "query/mesh_tree/volume.h"

typedef struct {
    Vec3Lanes center, half;
} AabbLanes;

static void fit(void *volumes, int lane, const Piece *pieces, uint32_t count)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        box = aabb_union(box, piece_box(&pieces[i]));
    AabbLanes *boxes = volumes;
    set_lane(&boxes->center, lane, aabb_center(box));
    set_lane(&boxes->half, lane, aabb_half(box));
}

WIDE_CLONES static void find_gaps(const void *volumes, const void *others, int other, const TreeView *view,
                                  float *restrict gaps)
{
    const AabbLanes *boxes = volumes, *theirs = others;
    Mat3 axes = view->rotation, reach = mat3_absolute(axes);
    Vec3 center = view_point(view, lane_of(&theirs->center, other));
    Vec3 their_half = lane_of(&theirs->half, other), their_reach = mat3_apply(reach, their_half);
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        Vec3 offset = vec3_sub(center, lane_of(&boxes->center, lane)), half = lane_of(&boxes->half, lane);
        gaps[lane] = box_gap(vec3_sub(vec3_abs(offset), vec3_add(half, their_reach)),
                             vec3_sub(vec3_abs(mat3_apply_transposed(axes, offset)),
                                      vec3_add(their_half, mat3_apply_transposed(reach, half))));
    }
}

static carom_tree_volume describe(const void *volumes, int lane)
{
    const AabbLanes *boxes = volumes;
    Vec3 half = lane_of(&boxes->half, lane);
    return (carom_tree_volume){.center = widen(lane_of(&boxes->center, lane)),
                               .half_axes = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}};
}

const VolumeKind aabb_volume = {sizeof(AabbLanes), fit, NULL, find_gaps, describe};
