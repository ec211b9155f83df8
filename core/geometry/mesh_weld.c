// Welding. Only vertices on a border are joined, so a mesh that is closed as given keeps its topology and its detail.
#include "base/hash_table.h"
#include "base/random.h"
#include "geometry/mesh_build.h"

// As shares of the mesh's size: first copies of one point, then seams that single precision left ajar.
static const double tolerances[] = {1e-12, 1e-6};
enum { CELL_IN_TOLERANCES = 8 };

// The vertices that others may be joined to.
typedef struct {
    const carom_mesh *mesh;
    double tolerance, cells_per_length;
    HashTable by_cell;
} VertexGrid;

static carom_vector cell_of(const VertexGrid *grid, Dvec3 point, double shift)
{
    Dvec3 at = dvec3_scale(dvec3_add(dvec3_sub(point, grid->mesh->low), dvec3_splat(shift)), grid->cells_per_length);
    return (Dvec3){floor(at.x + 0.5), floor(at.y + 0.5), floor(at.z + 0.5)};
}

static uint64_t cell_key(Dvec3 cell)
{
    return mix_bits(mix_bits((uint64_t)cell.x) + (uint64_t)cell.y) + (uint64_t)cell.z;
}

// The earliest of the cell's vertices that is within the tolerance of the point, or NONE.
static uint32_t find_in_cell(const VertexGrid *grid, Dvec3 cell, Dvec3 point)
{
    uint64_t key = cell_key(cell);
    uint32_t earliest = NONE;
    hash_table_each (vertex, &grid->by_cell, key)
        if (vertex < earliest &&
            dvec3_largest(dvec3_abs(dvec3_sub(grid->mesh->vertices[vertex], point))) <= grid->tolerance)
            earliest = vertex;
    return earliest;
}

// An earlier vertex within the tolerance, or else this one, which is then added.
static uint32_t find_or_add(VertexGrid *grid, uint32_t vertex)
{
    Dvec3 point = grid->mesh->vertices[vertex];
    Dvec3 own_cell = cell_of(grid, point, 0);
    uint32_t own = find_in_cell(grid, own_cell, point);
    if (own != NONE)
        return own;
    Dvec3 low = cell_of(grid, point, -grid->tolerance), high = cell_of(grid, point, grid->tolerance);
    int straddled = (high.x > low.x) | (high.y > low.y) << 1 | (high.z > low.z) << 2;
    for (int corner = 0; straddled && corner < 8; corner++) {
        Dvec3 cell = {corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 4 ? high.z : low.z};
        uint32_t found = corner & ~straddled ? NONE : find_in_cell(grid, cell, point);
        if (found != NONE)
            return found;
    }
    hash_table_add(&grid->by_cell, cell_key(own_cell), vertex);
    return vertex;
}

// Marks the ends of every edge that has an odd number of triangles, and returns how many vertices that is.
static uint32_t mark_border(const carom_mesh *mesh, bool *on_border)
{
    uint32_t *rings = mesh_edge_rings(mesh), count = 0;
    for (uint32_t first = 0; first < 3 * mesh->triangle_count; first++) {
        bool odd = false;
        for (uint32_t half_edge = first, next; (next = rings[half_edge]) != NONE; half_edge = next) {
            rings[half_edge] = NONE;
            odd = !odd;
        }
        if (odd)
            on_border[half_edge_start(mesh, first)] = on_border[half_edge_end(mesh, first)] = true;
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        count += on_border[vertex];
    memory_free(rings);
    return count;
}

static void renumber(carom_mesh *mesh, const uint32_t *numbers)
{
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++)
            mesh->triangles[i].corners[k] = numbers[mesh->triangles[i].corners[k]];
}

static void drop_collapsed_triangles(carom_mesh *mesh)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            mesh->triangles[kept++] = mesh->triangles[i];
    }
    mesh->triangle_count = kept;
}

static void drop_unused_vertices(carom_mesh *mesh)
{
    uint32_t *numbers = allocate(uint32_t, mesh->vertex_count), kept = 0;
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++)
        numbers[half_edge_start(mesh, half_edge)] = 1;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (numbers[vertex]) {
            mesh->vertices[kept] = mesh->vertices[vertex];
            numbers[vertex] = kept++;
        }
    }
    if (kept < mesh->vertex_count) {
        renumber(mesh, numbers);
        Dvec3 *all = mesh->vertices;
        mesh->vertices = duplicate(Dvec3, all, kept);
        mesh->vertex_count = kept;
        memory_free(all);
    }
    memory_free(numbers);
}

static void tidy(carom_mesh *mesh)
{
    drop_collapsed_triangles(mesh);
    drop_unused_vertices(mesh);
    mesh->low = dvec3_splat(DBL_MAX);
    mesh->high = dvec3_splat(-DBL_MAX);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mesh->low = dvec3_min(mesh->low, mesh->vertices[vertex]);
        mesh->high = dvec3_max(mesh->high, mesh->vertices[vertex]);
    }
}

static void join_vertices(carom_mesh *mesh, const bool *on_border, double tolerance)
{
    VertexGrid grid = {mesh, tolerance, 1 / (CELL_IN_TOLERANCES * tolerance), {0}};
    uint32_t *numbers = allocate(uint32_t, mesh->vertex_count);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        numbers[vertex] = on_border[vertex] ? find_or_add(&grid, vertex) : vertex;
    renumber(mesh, numbers);
    memory_free(numbers);
    hash_table_free(&grid.by_cell);
    tidy(mesh);
}

static void close_seams(carom_mesh *mesh)
{
    tidy(mesh);
    uint32_t border_count = 1;
    for (size_t i = 0; i < count_of(tolerances) && border_count && mesh->triangle_count && mesh_size(mesh) > 0; i++) {
        bool *on_border = allocate(bool, mesh->vertex_count);
        border_count = mark_border(mesh, on_border);
        if (border_count)
            join_vertices(mesh, on_border, tolerances[i] * mesh_size(mesh));
        memory_free(on_border);
    }
}

// Whether every triangle is there twice, as when a model is saved with both sides of its faces. Their hashes cancel.
static bool is_doubled(const carom_mesh *mesh)
{
    uint64_t unmatched = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        unmatched ^= mix_bits(mix_bits(corners[0]) + mix_bits(corners[1]) + mix_bits(corners[2]));
    }
    return mesh->triangle_count && !unmatched;
}

// Copies meet in the ring of the edge between their two lower vertices. All but the first are collapsed.
static void collapse_copies(carom_mesh *mesh)
{
    uint32_t *rings = mesh_edge_rings(mesh), *last_ring = allocate(uint32_t, mesh->vertex_count); // plus one
    for (uint32_t first = 0; first < 3 * mesh->triangle_count; first++) {
        for (uint32_t half_edge = first, next; (next = rings[half_edge]) != NONE; half_edge = next) {
            rings[half_edge] = NONE;
            uint32_t *corners = mesh->triangles[half_edge / 3].corners, apex = corners[(half_edge + 2) % 3];
            if (apex <= maxu(half_edge_start(mesh, half_edge), half_edge_end(mesh, half_edge)))
                continue;
            if (last_ring[apex] == first + 1)
                corners[0] = corners[1] = corners[2];
            last_ring[apex] = first + 1;
        }
    }
    memory_free(last_ring);
    memory_free(rings);
}

void mesh_weld(carom_mesh *mesh)
{
    close_seams(mesh);
    for (uint32_t before = NONE; mesh->triangle_count < before && is_doubled(mesh); close_seams(mesh)) {
        before = mesh->triangle_count;
        collapse_copies(mesh);
    }
}
