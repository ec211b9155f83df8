#include "server/import/common/soup.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "carom/mesh.h"
#include "server/import/common/polygon.h"

// A file may expand to this many bytes for each triangle that it is allowed, and a fixed allowance besides. A triangle
// with three vertices of its own takes about 220 bytes of 3MF's XML, and 96 as decoded glTF accessors.
enum { EXPANSION_PER_TRIANGLE = 240, EXPANSION_ALLOWANCE = 64 << 20 };

bool soup_fail(Soup *soup, const char *format, ...)
{
    soup->error = (carom_error){.code = CAROM_ERROR_INVALID, .line = soup->line};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(soup->error.message, sizeof soup->error.message, format, arguments);
    va_end(arguments);
    return false;
}

bool soup_check_size(Soup *soup, double vertex_count, double triangle_count)
{
    if (triangle_count > (double)soup->triangle_limit)
        soup_fail(soup, "the mesh is over the limit of %zu triangles", soup->triangle_limit);
    else if (vertex_count > CAROM_MAX_MESH_VERTICES)
        soup_fail(soup, "the mesh is over the limit of %d vertices", CAROM_MAX_MESH_VERTICES);
    else
        return true;
    soup->error.code = CAROM_ERROR_LIMIT;
    return false;
}

bool soup_expand(Soup *soup, double size)
{
    assert(size >= 0);
    size_t limit = EXPANSION_ALLOWANCE + EXPANSION_PER_TRIANGLE * soup->triangle_limit;
    if ((double)soup->expanded + size <= (double)limit) {
        soup->expanded += (size_t)size;
        return true;
    }
    soup_fail(soup, "the file expands to more than the limit of %zu MiB", limit >> 20);
    soup->error.code = CAROM_ERROR_LIMIT;
    return false;
}

bool soup_add_vertex(Soup *soup, carom_vector vertex)
{
    const double coordinates[] = {vertex.x, vertex.y, vertex.z};
    for (size_t axis = 0; axis < 3; axis++)
        if (!(fabs(coordinates[axis]) <= CAROM_MAX_MESH_COORDINATE))
            return soup_fail(soup, "vertex %u has the coordinate %g, but each must be a number within ±%g",
                             soup->vertices.count + soup->first_index, coordinates[axis], CAROM_MAX_MESH_COORDINATE);
    array_push(&soup->vertices, vertex);
    return soup_check_size(soup, (double)soup->vertices.count, 0);
}

static size_t open_corners(const Soup *soup)
{
    return soup->corners.count - (soup->faces.count ? soup->faces.items[soup->faces.count - 1].end : 0);
}

bool soup_add_corner(Soup *soup, double index)
{
    if (!(index >= soup->first_index && index < UINT32_MAX && index == floor(index)))
        return soup_fail(soup, "face %u names vertex %.15g, but vertices are counted from %u", soup->faces.count + 1,
                         index, soup->first_index);
    array_push(&soup->corners, (uint32_t)index - soup->first_index);
    soup->triangle_count += open_corners(soup) > 2;
    return soup_check_size(soup, 0, (double)soup->triangle_count);
}

bool soup_end_face(Soup *soup)
{
    if (open_corners(soup) < 3)
        return soup_fail(soup, "face %u has %zu corners, but needs at least 3", soup->faces.count + 1,
                         open_corners(soup));
    array_push(&soup->faces, (SoupFace){(uint32_t)soup->corners.count, soup->line});
    return true;
}

bool soup_add_instance(Soup *soup, carom_surface surface, const Affine *transform)
{
    assert(soup->first_index == 0 && open_corners(soup) == 0);
    double base = soup->vertices.count;
    if (!soup_check_size(soup, base + (double)surface.vertex_count,
                         (double)(soup->triangle_count + surface.triangle_count)))
        return false;
    for (size_t i = 0; i < surface.vertex_count; i++)
        if (!soup_add_vertex(soup, affine_apply(transform, surface.vertices[i])))
            return false;
    size_t second = affine_mirrors(transform) ? 2 : 1;
    for (size_t i = 0; i < surface.triangle_count; i++) {
        const uint32_t *corners = surface.triangles[i].corners;
        assert(corners[0] < surface.vertex_count && corners[1] < surface.vertex_count &&
               corners[2] < surface.vertex_count);
        if (!soup_add_corner(soup, base + corners[0]) || !soup_add_corner(soup, base + corners[second]) ||
            !soup_add_corner(soup, base + corners[3 - second]) || !soup_end_face(soup))
            return false;
    }
    return true;
}

static bool triangulate_faces(Soup *soup, carom_triangle *triangles)
{
    uint32_t start = 0;
    for (size_t face = 0; face < soup->faces.count; start = soup->faces.items[face++].end) {
        const uint32_t *corners = soup->corners.items + start;
        uint32_t count = soup->faces.items[face].end - start;
        soup->line = soup->faces.items[face].line;
        for (uint32_t i = 0; i < count; i++)
            if (corners[i] >= soup->vertices.count)
                return soup_fail(soup, "face %zu names vertex %u, but there are only %u, counted from %u", face + 1,
                                 corners[i] + soup->first_index, soup->vertices.count, soup->first_index);
        if (!polygon_triangulate(soup->vertices.items, corners, count, triangles))
            return soup_fail(soup, "face %zu is concave with %u corners, over the limit of %d; save it as triangles",
                             face + 1, count, CONCAVE_CORNER_LIMIT);
        triangles += count - 2;
    }
    return true;
}

carom_mesh *soup_to_mesh(Soup *soup)
{
    assert(open_corners(soup) == 0);
    soup->line = 0;
    if (!soup->faces.count) {
        soup_fail(soup, soup->vertices.count ? "the file has points but no faces" : "the file holds no mesh");
        return NULL;
    }
    carom_triangle *triangles = heap_new(carom_triangle, soup->triangle_count);
    carom_surface surface = {soup->vertices.items, soup->vertices.count, triangles, soup->triangle_count};
    carom_mesh *mesh = NULL;
    carom_error error;
    if (triangulate_faces(soup, triangles) && !(mesh = carom_mesh_create(&surface, &error))) {
        soup->line = 0;
        soup_fail(soup, "%s%s", error.code == CAROM_ERROR_MEMORY ? "" : "the mesh ", error.message);
    }
    free(triangles);
    return mesh;
}

void soup_free(Soup *soup)
{
    array_free(&soup->vertices);
    array_free(&soup->corners);
    array_free(&soup->faces);
}
