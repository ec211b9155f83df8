// Spheres, as the traversal tests them.
#include "query/mesh_tree/volume.h"

static void fit(void *volumes, int lane, const Piece *pieces, uint32_t count)
{
    set_sphere(volumes, lane, pieces_ball(pieces, count));
}

static void find_gaps(const void *volumes, const void *others, int other, const TreeView *view, float *restrict gaps)
{
    const SphereLanes *spheres = volumes, *theirs = others;
    Vec3 center = view_point(view, lane_of(&theirs->center, other));
    for (int lane = 0; lane < TREE_WIDTH; lane++)
        gaps[lane] =
            vec3_distance(lane_of(&spheres->center, lane), center) - spheres->radius[lane] - theirs->radius[other];
}

static carom_tree_volume describe(const void *volumes, int lane)
{
    const SphereLanes *spheres = volumes;
    return (carom_tree_volume){.center = widen(lane_of(&spheres->center, lane)), .radius = spheres->radius[lane]};
}

const VolumeKind sphere_volume = {sizeof(SphereLanes), fit, NULL, find_gaps, describe};
