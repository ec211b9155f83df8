// Spheres, as the traversal tests them.
#include "query/mesh_tree/volume.h"

static void fit(void *volumes, int lane, const piece *pieces, uint32_t count)
{
    set_sphere(volumes, lane, pieces_ball(pieces, count));
}

static void find_gaps(const void *volumes, const void *others, int other, const tree_view *view, float *restrict gaps)
{
    const sphere_lanes *spheres = volumes, *theirs = others;
    vec3 center = view_point(view, lane_of(&theirs->center, other));
    for (int lane = 0; lane < TREE_WIDTH; lane++)
        gaps[lane] =
            vec3_distance(lane_of(&spheres->center, lane), center) - spheres->radius[lane] - theirs->radius[other];
}

static carom_tree_volume describe(const void *volumes, int lane)
{
    const sphere_lanes *spheres = volumes;
    return (carom_tree_volume){.center = widen(lane_of(&spheres->center, lane)), .radius = spheres->radius[lane]};
}

const volume_kind sphere_volume = {sizeof(sphere_lanes), fit, NULL, find_gaps, describe};
