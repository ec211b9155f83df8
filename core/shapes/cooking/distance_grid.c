// Nodes near the surface ask the mesh for its closest point. The rest take the best of their neighbours' in a few
// sweeps (Danielsson 1980).
#include "shapes/cooking/distance_grid.h"

enum { PADDING = 3, SWEEPS = 2 };

// In cells: every corner of a cell that the surface crosses is this near to it.
static const float band = 1.75f;

typedef struct {
    vec3 away;      // from the closest point of the surface, in cells
    float distance; // in cells, with its sign; FLT_MAX until known
} draft_node;

typedef struct {
    draft_node *nodes;
    uint32_t sizes[3], count;
} draft_grid;

static draft_node measure_node(const mesh_index *index, dvec3 point, float cell)
{
    mesh_point nearest = mesh_index_closest(index, point, band * cell);
    if (nearest.triangle == NONE)
        return (draft_node){.distance = FLT_MAX};
    dvec3 away = dvec3_scale(dvec3_sub(point, nearest.closest.point), 1.0 / cell);
    if (nearest.distance > 1e-4 * cell)
        return (draft_node){narrow(away), (float)(-mesh_index_depth(index, point, &nearest) / cell)};
    triangle face = mesh_triangle(index->mesh, nearest.triangle);
    return (draft_node){narrow(dvec3_scale(dvec3_unit(triangle_cross(&face)), 1e-4)), 1e-4f};
}

// A node outside the band is on the same side as its neighbours.
static void inherit(draft_node *node, const draft_node *neighbour, vec3 step)
{
    if (fabsf(node->distance) <= band || neighbour->distance == FLT_MAX)
        return;
    vec3 away = vec3_add(neighbour->away, step);
    float distance = vec3_length(away);
    if (distance < fabsf(node->distance))
        *node = (draft_node){away, copysignf(distance, neighbour->distance)};
}

static void sweep(draft_grid *draft, int axis, uint32_t stride)
{
    uint32_t span = stride * draft->sizes[axis];
    vec3 step = vec3_axis(axis);
    for (draft_node *slab = draft->nodes; slab < draft->nodes + draft->count; slab += span) {
        for (uint32_t i = stride; i < span; i++)
            inherit(&slab[i], &slab[i - stride], step);
        for (uint32_t i = span - stride; i-- > 0;)
            inherit(&slab[i], &slab[i + stride], vec3_negate(step));
    }
}

static grid_node quantise(draft_node node, float cells_per_unit)
{
    vec3 gradient = vec3_scale(vec3_unit(node.away), copysignf(INT16_MAX - 1, node.distance));
    float distance = clampf(floorf(node.distance / cells_per_unit + 0.5f), -INT16_MAX, INT16_MAX);
    return (grid_node){(int16_t)gradient.x, (int16_t)gradient.y, (int16_t)gradient.z, (int16_t)distance};
}

distance_grid distance_grid_build(const mesh_index *index, float cell)
{
    vec3 extent = narrow(dvec3_sub(index->mesh->high, index->mesh->low));
    draft_grid draft;
    for (int axis = 0; axis < 3; axis++)
        draft.sizes[axis] = (uint32_t)(vec3_at(extent, axis) / cell) + 2 * PADDING + 2;
    vec3 cells = {(float)draft.sizes[0] - 1, (float)draft.sizes[1] - 1, (float)draft.sizes[2] - 1};
    distance_grid grid = {.row = draft.sizes[0],
                          .layer = draft.sizes[0] * draft.sizes[1],
                          .low = vec3_scale(cells, -cell / 2),
                          .last = float4_of(vec3_sub(cells, vec3_splat(1e-3f))),
                          .cell = cell,
                          .unit = vec3_length(cells) * cell / INT16_MAX};
    draft.count = grid.layer * draft.sizes[2];
    draft.nodes = allocate(draft_node, draft.count);
    for (uint32_t i = 0; i < draft.count; i++) {
        uint32_t x = i % grid.row, y = i % grid.layer / grid.row, z = i / grid.layer;
        dvec3 place = dvec3_add_scaled(widen(grid.low), (dvec3){x, y, z}, cell);
        draft.nodes[i] = measure_node(index, dvec3_add(index->origin, place), cell);
    }
    for (int round = 0; round < SWEEPS; round++) {
        sweep(&draft, 0, 1);
        sweep(&draft, 1, grid.row);
        sweep(&draft, 2, grid.layer);
    }
    grid.nodes = allocate(grid_node, draft.count);
    for (uint32_t i = 0; i < draft.count; i++)
        grid.nodes[i] = quantise(draft.nodes[i], grid.unit / cell);
    memory_free(draft.nodes);
    return grid;
}

void distance_grid_free(distance_grid *grid)
{
    memory_free(grid->nodes);
    *grid = (distance_grid){0};
}
