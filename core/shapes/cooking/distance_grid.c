// Nodes in a band around the surface search the mesh for their closest point. The others take the best of their
// neighbours' closest points, in a few sweeps along each axis (after Danielsson, 1980).
#include "shapes/cooking/distance_grid.h"

#include "base/work_meter.h"
#include "shapes/cooking/tuning.h"

typedef struct {
    Vec3 away;      // from the closest point of the surface, in cells
    float distance; // in cells, with its sign; FLT_MAX until known
} DraftNode;

typedef struct {
    DraftNode *nodes;
    uint32_t sizes[3], count;
} DraftGrid;

static DraftNode measure_node(const MeshIndex *index, Dvec3 point, float cell)
{
    MeshPoint nearest = mesh_index_closest(index, point, GRID_BAND * cell);
    if (nearest.triangle == NONE)
        return (DraftNode){.distance = FLT_MAX};
    Dvec3 away = dvec3_scale(dvec3_sub(point, nearest.closest.point), 1.0 / cell);
    if (nearest.distance > ON_SURFACE_CELLS * cell)
        return (DraftNode){narrow(away), (float)(-mesh_index_depth(index, point, &nearest) / cell)};
    Triangle face = mesh_triangle(index->mesh, nearest.triangle);
    return (DraftNode){narrow(dvec3_scale(dvec3_unit(triangle_cross(&face)), ON_SURFACE_CELLS)),
                       (float)ON_SURFACE_CELLS};
}

// A node outside the band is on the same side as its neighbours.
static void inherit(DraftNode *node, const DraftNode *neighbour, Vec3 step)
{
    if (fabsf(node->distance) <= GRID_BAND || neighbour->distance == FLT_MAX)
        return;
    Vec3 away = vec3_add(neighbour->away, step);
    float distance = vec3_length(away);
    if (distance < fabsf(node->distance))
        *node = (DraftNode){away, copysignf(distance, neighbour->distance)};
}

static void sweep(DraftGrid *draft, int axis, uint32_t stride)
{
    uint32_t span = stride * draft->sizes[axis];
    Vec3 step = vec3_axis(axis);
    for (DraftNode *slab = draft->nodes; slab < draft->nodes + draft->count; slab += span) {
        for (uint32_t i = stride; i < span; i++)
            inherit(&slab[i], &slab[i - stride], step);
        for (uint32_t i = span - stride; i-- > 0;)
            inherit(&slab[i], &slab[i + stride], vec3_negate(step));
    }
}

static GridNode quantise(DraftNode node, float cells_per_unit)
{
    Vec3 gradient = vec3_scale(vec3_unit(node.away), copysignf(INT16_MAX - 1, node.distance));
    float distance = clampf(floorf(node.distance / cells_per_unit + 0.5f), -INT16_MAX, INT16_MAX);
    return (GridNode){(int16_t)gradient.x, (int16_t)gradient.y, (int16_t)gradient.z, (int16_t)distance};
}

DistanceGrid distance_grid_build(const MeshIndex *index, float cell)
{
    assert(cell > 0);
    Vec3 extent = narrow(dvec3_sub(index->mesh->high, index->mesh->low));
    DraftGrid draft;
    for (int axis = 0; axis < 3; axis++)
        draft.sizes[axis] = (uint32_t)(vec3_at(extent, axis) / cell) + 2 * GRID_PADDING + 2;
    Vec3 cells = {(float)draft.sizes[0] - 1, (float)draft.sizes[1] - 1, (float)draft.sizes[2] - 1};
    DistanceGrid grid = {.row = draft.sizes[0],
                         .layer = draft.sizes[0] * draft.sizes[1],
                         .low = vec3_scale(cells, -cell / 2),
                         .last = float4_of(vec3_sub(cells, vec3_splat(1e-3f))),
                         .cell = cell,
                         .unit = vec3_length(cells) * cell / INT16_MAX};
    draft.count = grid.layer * draft.sizes[2];
    work_charge((uint64_t)WORK_GRID_NODE * draft.count);
    draft.nodes = allocate(DraftNode, draft.count);
    for (uint32_t i = 0; i < draft.count; i++) {
        uint32_t x = i % grid.row, y = i % grid.layer / grid.row, z = i / grid.layer;
        Dvec3 place = dvec3_add_scaled(widen(grid.low), (Dvec3){x, y, z}, cell);
        draft.nodes[i] = measure_node(index, dvec3_add(index->origin, place), cell);
    }
    for (int round = 0; round < GRID_SWEEPS; round++) {
        sweep(&draft, 0, 1);
        sweep(&draft, 1, grid.row);
        sweep(&draft, 2, grid.layer);
    }
    grid.nodes = allocate(GridNode, draft.count);
    for (uint32_t i = 0; i < draft.count; i++)
        grid.nodes[i] = quantise(draft.nodes[i], grid.unit / cell);
    memory_free(draft.nodes);
    return grid;
}

void distance_grid_free(DistanceGrid *grid)
{
    memory_free(grid->nodes);
    *grid = (DistanceGrid){0};
}
