#include "geometry/voxel_surface.h"

#include <stdlib.h>

#include "base/sort.h"

enum { INDEX_BITS = 20, INDEX_BIAS = 1 << (INDEX_BITS - 1) };

typedef ARRAY(Dvec3) CornerArray;

static uint64_t key_of(carom_cell cell)
{
    assert(abs(cell.i) <= MAX_VOXEL_INDEX && abs(cell.j) <= MAX_VOXEL_INDEX && abs(cell.k) <= MAX_VOXEL_INDEX);
    return (uint64_t)(cell.i + INDEX_BIAS) | (uint64_t)(cell.j + INDEX_BIAS) << INDEX_BITS |
           (uint64_t)(cell.k + INDEX_BIAS) << 2 * INDEX_BITS;
}

static double index_in(uint64_t key, int axis)
{
    return (double)(key >> axis * INDEX_BITS & ((1 << INDEX_BITS) - 1)) - INDEX_BIAS;
}

// Adds the four corners of each face that points one way along an axis and has no neighbour. The keys are sorted, and
// so are their neighbours' keys, so one merging pass finds them.
static void add_faces(CornerArray *corners, const uint64_t *keys, size_t count, int axis, bool forwards)
{
    Dvec3 u = dvec3_axis((axis + (forwards ? 1 : 2)) % 3), v = dvec3_axis((axis + (forwards ? 2 : 1)) % 3);
    uint64_t step = UINT64_C(1) << axis * INDEX_BITS;
    for (size_t i = 0, next = 0; i < count && corners->count <= 4 * MAX_VOXEL_FACES; i++) {
        uint64_t neighbour = forwards ? keys[i] + step : keys[i] - step;
        while (next < count && keys[next] < neighbour)
            next++;
        if ((next < count && keys[next] == neighbour) || (i > 0 && keys[i] == keys[i - 1]))
            continue;
        Dvec3 low = {index_in(keys[i], 0), index_in(keys[i], 1), index_in(keys[i], 2)};
        Dvec3 start = dvec3_add_scaled(low, dvec3_axis(axis), forwards);
        array_push(corners, start);
        array_push(corners, dvec3_add(start, u));
        array_push(corners, dvec3_add(dvec3_add(start, u), v));
        array_push(corners, dvec3_add(start, v));
    }
}

static carom_mesh *mesh_of_faces(CornerArray *corners, Dvec3 origin, double edge)
{
    array_each (Dvec3, corner, corners)
        *corner = dvec3_add_scaled(origin, *corner, edge);
    carom_triangle *triangles = allocate(carom_triangle, corners->count / 2);
    for (uint32_t first = 0; first < corners->count; first += 4) {
        triangles[first / 2] = (carom_triangle){{first, first + 1, first + 2}};
        triangles[first / 2 + 1] = (carom_triangle){{first, first + 2, first + 3}};
    }
    carom_mesh *mesh =
        mesh_create_as_wound(&(carom_surface){corners->items, corners->count, triangles, corners->count / 2});
    memory_free(triangles);
    return mesh;
}

carom_mesh *voxel_surface(const carom_cell *cells, size_t count, Dvec3 origin, double edge)
{
    uint64_t *keys = allocate(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(cells[i]);
    sort_keys(keys, count);
    CornerArray corners = {0};
    for (int side = 0; side < 6; side++)
        add_faces(&corners, keys, count, side / 2, side % 2);
    memory_free(keys);
    carom_mesh *mesh = corners.count <= 4 * MAX_VOXEL_FACES ? mesh_of_faces(&corners, origin, edge) : NULL;
    array_free(&corners);
    return mesh;
}
