// Adjacency: which triangles meet along each edge, and the holes where too few do.
#include "geometry/mesh_build.h"

static uint32_t lower_vertex(const carom_mesh *mesh, uint32_t half_edge)
{
    return minu(half_edge_start(mesh, half_edge), half_edge_end(mesh, half_edge));
}

static uint32_t higher_vertex(const carom_mesh *mesh, uint32_t half_edge)
{
    return maxu(half_edge_start(mesh, half_edge), half_edge_end(mesh, half_edge));
}

static uint32_t *allocate_none(uint32_t count)
{
    return memset(memory_reserve(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

// Lists the half-edges by their lower vertex, then splits each list by the higher one.
uint32_t *mesh_edge_rings(const carom_mesh *mesh)
{
    uint32_t *next = allocate(uint32_t, 3 * (size_t)mesh->triangle_count);
    uint32_t *lists = allocate_none(mesh->vertex_count), *rings = allocate_none(mesh->vertex_count);
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        uint32_t *list = &lists[lower_vertex(mesh, half_edge)];
        next[half_edge] = *list;
        *list = half_edge;
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (uint32_t half_edge = lists[vertex], rest; half_edge != NONE; half_edge = rest) {
            rest = next[half_edge];
            uint32_t *ring = &rings[higher_vertex(mesh, half_edge)];
            if (*ring == NONE || lower_vertex(mesh, *ring) != vertex)
                *ring = next[half_edge] = half_edge;
            next[half_edge] = next[*ring];
            next[*ring] = half_edge;
        }
    }
    memory_free(lists);
    memory_free(rings);
    return next;
}

// Replaces one ring's links by its twins. Adds to `border` the half-edges that no opposite one cancels.
static void resolve_ring(const carom_mesh *mesh, uint32_t *rings, bool *resolved, uint32_t first, IndexArray *border)
{
    bool paired = rings[first] != first && rings[rings[first]] == first;
    uint32_t ring_start = border->count;
    for (uint32_t half_edge = first, next; !resolved[half_edge]; half_edge = next) {
        next = rings[half_edge];
        resolved[half_edge] = true;
        rings[half_edge] = paired ? next : NONE;
        if (border->count > ring_start &&
            half_edge_start(mesh, border->items[border->count - 1]) != half_edge_start(mesh, half_edge))
            border->count--;
        else
            array_push(border, half_edge);
    }
}

static uint32_t find_root(uint32_t *parents, uint32_t vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

typedef struct {
    Dvec3 sum, twice_area;
    uint32_t edge_count;
} Hole;

// For each border half-edge, which hole it bounds. Returns the number of holes.
static uint32_t number_holes(const carom_mesh *mesh, const IndexArray *border, uint32_t *hole_of)
{
    uint32_t *parents = allocate(uint32_t, mesh->vertex_count), *numbers = allocate_none(mesh->vertex_count);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        parents[vertex] = vertex;
    for (uint32_t i = 0; i < border->count; i++) {
        uint32_t start = find_root(parents, half_edge_start(mesh, border->items[i]));
        uint32_t end = find_root(parents, half_edge_end(mesh, border->items[i]));
        parents[maxu(start, end)] = minu(start, end);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < border->count; i++) {
        uint32_t *number = &numbers[find_root(parents, half_edge_start(mesh, border->items[i]))];
        if (*number == NONE)
            *number = count++;
        hole_of[i] = *number;
    }
    memory_free(parents);
    memory_free(numbers);
    return count;
}

// Closes each hole with a fan from its mean vertex, and returns the holes' area. A hole's area is the length of its
// vector area, so a long thin crack has almost none.
static double cap_holes(carom_mesh *mesh, const IndexArray *border)
{
    uint32_t *hole_of = allocate(uint32_t, border->count);
    uint32_t hole_count = number_holes(mesh, border, hole_of);
    Hole *holes = allocate(Hole, hole_count);
    for (uint32_t i = 0; i < border->count; i++) {
        Hole *hole = &holes[hole_of[i]];
        hole->sum = dvec3_add(hole->sum, mesh->vertices[half_edge_start(mesh, border->items[i])]);
        hole->edge_count++;
    }
    for (uint32_t i = 0; i < border->count; i++) {
        Hole *hole = &holes[hole_of[i]];
        Triangle cap = {{mesh->vertices[half_edge_end(mesh, border->items[i])],
                         mesh->vertices[half_edge_start(mesh, border->items[i])],
                         dvec3_scale(hole->sum, 1.0 / hole->edge_count)}};
        hole->twice_area = dvec3_add(hole->twice_area, triangle_cross(&cap));
        array_push(&mesh->caps, cap);
    }
    double area = 0;
    for (uint32_t i = 0; i < hole_count; i++)
        area += dvec3_length(holes[i].twice_area) / 2;
    memory_free(holes);
    memory_free(hole_of);
    return area;
}

double mesh_connect(carom_mesh *mesh)
{
    mesh->twins = mesh_edge_rings(mesh);
    bool *resolved = allocate(bool, 3 * (size_t)mesh->triangle_count);
    IndexArray border = {0};
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++)
        if (!resolved[half_edge])
            resolve_ring(mesh, mesh->twins, resolved, half_edge, &border);
    double area = border.count ? cap_holes(mesh, &border) : 0;
    array_free(&border);
    memory_free(resolved);
    return area;
}
