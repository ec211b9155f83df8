// 26-DOPs: 13 slabs in fixed directions (Klosowski and others 1998). A turned one is enclosed anew from its own slabs,
// by weights that depend on the rotation alone (Zachmann 1998).
#include "query/mesh_tree/volume.h"

typedef struct {
    float middle[CAROM_KDOP_SLABS][TREE_WIDTH], half[CAROM_KDOP_SLABS][TREE_WIDTH];
} KdopLanes;

const Vec3 kdop_directions[CAROM_KDOP_SLABS] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},  {1, 1, 0},  {1, -1, 0},
                                                {0, 1, 1},  {0, 1, -1}, {1, 0, 1},  {-1, 0, 1}, {1, 1, 1},
                                                {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};

static void fit(void *volumes, int lane, const Piece *pieces, uint32_t count)
{
    KdopLanes *dops = volumes;
    for (int slab = 0; slab < CAROM_KDOP_SLABS; slab++) {
        float low = FLT_MAX, high = -FLT_MAX;
        for (const Piece *part = pieces; part < pieces + count; part++) {
            Vec3 along = mat3_apply_transposed((Mat3){part->corners[0], part->corners[1], part->corners[2]},
                                               kdop_directions[slab]);
            low = minf(low, vec3_smallest(along));
            high = maxf(high, vec3_largest(along));
        }
        dops->middle[slab][lane] = (low + high) / 2;
        dops->half[slab][lane] = (high - low) / 2;
    }
}

// Writes a direction as a sum of three slab directions: it subtracts the nearest corner direction, then the nearest
// edge direction, and then the nearest face direction, which leaves zero.
static SlabBlend blend_for(Vec3 direction)
{
    SlabBlend blend = {0};
    for (int term = 0; term < 3; term++) {
        Vec3 signs = {(float)((direction.x > 0) - (direction.x < 0)), (float)((direction.y > 0) - (direction.y < 0)),
                      (float)((direction.z > 0) - (direction.z < 0))};
        float weight = FLT_MAX, squared = vec3_length_squared(signs);
        for (int axis = 0; axis < 3; axis++)
            weight = vec3_at(signs, axis) != 0 ? minf(weight, fabsf(vec3_at(direction, axis))) : weight;
        for (int slab = 0; slab < CAROM_KDOP_SLABS; slab++) {
            float along = vec3_dot(signs, kdop_directions[slab]);
            if (fabsf(along) == squared && vec3_length_squared(kdop_directions[slab]) == squared) {
                blend.slabs[term] = slab;
                blend.weights[term] = copysignf(weight, along);
            }
        }
        direction = vec3_add_scaled(direction, signs, -weight);
    }
    return blend;
}

static void prepare(TreeView *view)
{
    for (int slab = 0; slab < CAROM_KDOP_SLABS; slab++) {
        view->blends[slab] = blend_for(mat3_apply_transposed(view->rotation, kdop_directions[slab]));
        view->blends[slab].offset = vec3_dot(view->translation, kdop_directions[slab]);
    }
}

WIDE_CLONES static void find_gaps(const void *volumes, const void *others, int other, const TreeView *view,
                                  float *restrict gaps)
{
    const KdopLanes *dops = volumes, *theirs = others;
    for (int lane = 0; lane < TREE_WIDTH; lane++)
        gaps[lane] = -FLT_MAX;
    for (int slab = 0; slab < CAROM_KDOP_SLABS; slab++) {
        const SlabBlend *blend = &view->blends[slab];
        float middle = blend->offset, half = 0, to_length = slab < 3 ? 1 : slab < 9 ? 0.70710678f : 0.57735026f;
        for (int term = 0; term < 3; term++) {
            middle += blend->weights[term] * theirs->middle[blend->slabs[term]][other];
            half += fabsf(blend->weights[term]) * theirs->half[blend->slabs[term]][other];
        }
        for (int lane = 0; lane < TREE_WIDTH; lane++) {
            float gap = fabsf(dops->middle[slab][lane] - middle) - dops->half[slab][lane] - half;
            gaps[lane] = maxf(gaps[lane], gap * to_length);
        }
    }
}

static carom_tree_volume describe(const void *volumes, int lane)
{
    const KdopLanes *dops = volumes;
    carom_tree_volume volume = {.center = {dops->middle[0][lane], dops->middle[1][lane], dops->middle[2][lane]}};
    for (int axis = 0; axis < 3; axis++)
        volume.half_axes[axis] = dvec3_scale(dvec3_axis(axis), dops->half[axis][lane]);
    for (int slab = 0; slab < CAROM_KDOP_SLABS; slab++) {
        volume.slabs[slab][0] = dops->middle[slab][lane] - dops->half[slab][lane];
        volume.slabs[slab][1] = dops->middle[slab][lane] + dops->half[slab][lane];
    }
    return volume;
}

const VolumeKind kdop_volume = {sizeof(KdopLanes), fit, prepare, find_gaps, describe};
