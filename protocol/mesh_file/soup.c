#include "protocol/mesh_file/soup.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "carom/mesh.h"
#include "protocol/mesh_file/polygon.h"

bool soup_refuse(soup *found, const char *format, ...)
{
    found->why = (problem){.code = PROBLEM_INVALID, .line = found->line};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(found->why.message, sizeof found->why.message, format, arguments);
    va_end(arguments);
    return false;
}

bool soup_check_size(soup *found, double vertex_count, double triangle_count)
{
    if (triangle_count > CAROM_MAX_MESH_TRIANGLES)
        soup_refuse(found, "the mesh is over the limit of %d triangles", CAROM_MAX_MESH_TRIANGLES);
    else if (vertex_count > CAROM_MAX_MESH_VERTICES)
        soup_refuse(found, "the mesh is over the limit of %d vertices", CAROM_MAX_MESH_VERTICES);
    else
        return true;
    found->why.code = PROBLEM_LIMIT;
    return false;
}

bool soup_add_vertex(soup *found, carom_vector vertex)
{
    const double coordinates[] = {vertex.x, vertex.y, vertex.z};
    for (size_t axis = 0; axis < 3; axis++)
        if (!(fabs(coordinates[axis]) <= CAROM_MAX_MESH_COORDINATE))
            return soup_refuse(found, "vertex %zu has the coordinate %g, but each must be a number within ±%g",
                               found->vertices.count + found->first_index, coordinates[axis],
                               CAROM_MAX_MESH_COORDINATE);
    list_push(&found->vertices, vertex);
    return soup_check_size(found, (double)found->vertices.count, 0);
}

static size_t open_corners(const soup *found)
{
    return found->corners.count - (found->faces.count ? found->faces.items[found->faces.count - 1].end : 0);
}

bool soup_add_corner(soup *found, double index)
{
    if (!(index >= found->first_index && index < UINT32_MAX && index == floor(index)))
        return soup_refuse(found, "face %zu names vertex %.15g, but vertices are counted from %u",
                           found->faces.count + 1, index, found->first_index);
    list_push(&found->corners, (uint32_t)index - found->first_index);
    found->triangle_count += open_corners(found) > 2;
    return soup_check_size(found, 0, (double)found->triangle_count);
}

bool soup_end_face(soup *found)
{
    if (open_corners(found) < 3)
        return soup_refuse(found, "face %zu has %zu corners, but needs at least 3", found->faces.count + 1,
                           open_corners(found));
    list_push(&found->faces, (soup_face){(uint32_t)found->corners.count, found->line});
    return true;
}

static bool cut_faces(soup *found, carom_triangle *triangles)
{
    uint32_t start = 0;
    for (size_t face = 0; face < found->faces.count; start = found->faces.items[face++].end) {
        const uint32_t *corners = found->corners.items + start;
        uint32_t count = found->faces.items[face].end - start;
        found->line = found->faces.items[face].line;
        for (uint32_t i = 0; i < count; i++)
            if (corners[i] >= found->vertices.count)
                return soup_refuse(found, "face %zu names vertex %u, but there are only %zu, counted from %u", face + 1,
                                   corners[i] + found->first_index, found->vertices.count, found->first_index);
        if (!polygon_cut(found->vertices.items, corners, count, triangles))
            return soup_refuse(found, "face %zu is concave with %u corners, over the limit of %d; save it as triangles",
                               face + 1, count, CONCAVE_CORNER_LIMIT);
        triangles += count - 2;
    }
    return true;
}

carom_mesh *soup_to_mesh(soup *found)
{
    found->line = 0;
    if (!found->faces.count) {
        soup_refuse(found, found->vertices.count ? "the file has points but no faces" : "the file holds no mesh");
        return NULL;
    }
    carom_triangle *triangles = heap_new(carom_triangle, found->triangle_count);
    carom_surface surface = {found->vertices.items, found->vertices.count, triangles, found->triangle_count};
    carom_mesh *mesh = NULL;
    carom_error error;
    if (cut_faces(found, triangles) && !(mesh = carom_mesh_create(&surface, &error))) {
        found->line = 0;
        soup_refuse(found, "%s%s", error.code == CAROM_ERROR_MEMORY ? "" : "the mesh ", error.message);
    }
    free(triangles);
    return mesh;
}

void soup_free(soup *found)
{
    list_free(&found->vertices);
    list_free(&found->corners);
    list_free(&found->faces);
}
