#include "geometry/hull.h"

#include <stdio.h>

#include "base/array.h"
#include "base/work_meter.h"
#include "geometry/mass.h"
#include "geometry/qhull.h"
#include "math/four.h"

// Qhull sees the points within a unit of the origin, so that its tolerances are fractions of their size.
static double *normalized(const Dvec3 *points, size_t count)
{
    Dvec3 low = points[0], high = points[0];
    for (size_t i = 1; i < count; i++) {
        low = dvec3_min(low, points[i]);
        high = dvec3_max(high, points[i]);
    }
    double size = dvec3_largest(dvec3_sub(high, low));
    Dvec3 *scaled = allocate(Dvec3, count);
    for (size_t i = 0; i < count && size > 0; i++)
        scaled[i] = dvec3_scale(dvec3_sub(points[i], dvec3_lerp(low, high, 0.5)), 2 / size);
    return &scaled->x;
}

// Facets that are flat to single precision are merged; Q9 takes the farthest point first, so stopping early loses
// least.
static bool run_qhull(QhullRun *run, double *coordinates, size_t count)
{
    char command[64];
    (void)snprintf(command, sizeof command,
                   count > MAX_HULL_VERTICES ? "qhull C-1e-6 Q12 Pp Q9 TA%d" : "qhull C-1e-6 Q12 Pp",
                   MAX_HULL_VERTICES - 4);
    return qhull_begin(run, command, coordinates, count);
}

// Returns, for each of Qhull's points that is a vertex, its index in the hull.
static uint32_t *read_vertices(Hull *result, qhT *qh, const Dvec3 *points, size_t count)
{
    uint32_t *renumbered = allocate(uint32_t, count);
    Dvec3 *vertices = allocate(Dvec3, (size_t)qh->num_vertices);
    for (vertexT *vertex = qh->vertex_list; vertex && vertex->next; vertex = vertex->next) {
        int point = qh_pointid(qh, vertex->point);
        renumbered[point] = result->vertex_count;
        vertices[result->vertex_count++] = points[point];
    }
    result->surface.vertices = vertices;
    result->surface.vertex_count = result->vertex_count;
    return renumbered;
}

static Dvec3 area_vector(const Dvec3 *vertices, const uint32_t *corners, uint32_t count)
{
    Dvec3 sum = {0}, first = vertices[corners[0]];
    for (uint32_t i = 2; i < count; i++)
        sum = dvec3_add(
            sum, dvec3_cross(dvec3_sub(vertices[corners[i - 1]], first), dvec3_sub(vertices[corners[i]], first)));
    return sum;
}

static void reverse(uint32_t *corners, uint32_t count)
{
    for (uint32_t i = 0; i < count / 2; i++) {
        uint32_t kept = corners[i];
        corners[i] = corners[count - 1 - i];
        corners[count - 1 - i] = kept;
    }
}

static void read_faces(Hull *result, qhT *qh, const uint32_t *renumbered)
{
    IndexArray corners = {0};
    result->faces = allocate(HullFace, (size_t)qh->num_facets);
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        setT *ring = qh_facet3vertex(qh, facet);
        Dvec3 outwards = {facet->normal[0], facet->normal[1], facet->normal[2]};
        HullFace face = {narrow(outwards), 0, corners.count, (uint32_t)qh_setsize(qh, ring)};
        for (uint32_t i = 0; i < face.count; i++)
            array_push(&corners, renumbered[qh_pointid(qh, SETelemt_(ring, i, vertexT)->point)]);
        qh_settempfree(qh, &ring);
        if (dvec3_dot(area_vector(result->surface.vertices, corners.items + face.first, face.count), outwards) < 0)
            reverse(corners.items + face.first, face.count);
        result->faces[result->face_count++] = face;
    }
    result->corners = corners.items;
}

static void triangulate(Hull *result)
{
    ARRAY(carom_triangle) triangles = {0};
    for (const HullFace *face = result->faces; face < result->faces + result->face_count; face++) {
        const uint32_t *corners = result->corners + face->first;
        for (uint32_t i = 2; i < face->count; i++)
            array_push(&triangles, (carom_triangle){{corners[0], corners[i - 1], corners[i]}});
    }
    result->surface.triangles = triangles.items;
    result->surface.triangle_count = triangles.count;
}

static void center_vertices(Hull *result)
{
    uint32_t count = result->vertex_count, padded = (count + 3) / 4 * 4;
    result->center = mass_of_surface(&result->surface).center;
    result->vertices = allocate(Vec3, count);
    result->columns = allocate(float, 3 * (size_t)padded);
    for (uint32_t i = 0; i < padded; i++) {
        uint32_t vertex = minu(i, count - 1);
        result->vertices[vertex] = narrow(dvec3_sub(result->surface.vertices[vertex], result->center));
        for (int axis = 0; axis < 3; axis++)
            result->columns[i / 4 * 12 + axis * 4 + i % 4] = vec3_at(result->vertices[vertex], axis);
    }
    for (HullFace *face = result->faces; face < result->faces + result->face_count; face++)
        face->offset = vec3_dot(face->normal, result->vertices[result->corners[face->first]]);
}

static void list_faces_around(Hull *result)
{
    const HullFace *last = &result->faces[result->face_count - 1];
    uint32_t corner_count = last->first + last->count;
    uint32_t *first = result->first_face = allocate(uint32_t, result->vertex_count + 1);
    result->faces_around = allocate(uint32_t, corner_count);
    for (uint32_t i = 0; i < corner_count; i++)
        first[result->corners[i]]++;
    for (uint32_t vertex = 1; vertex <= result->vertex_count; vertex++)
        first[vertex] += first[vertex - 1];
    for (uint32_t face = 0; face < result->face_count; face++)
        for (uint32_t i = 0; i < result->faces[face].count; i++)
            result->faces_around[--first[result->corners[result->faces[face].first + i]]] = face;
}

static Hull *read_hull(qhT *qh, const Dvec3 *points, size_t count)
{
    Hull *result = allocate(Hull, 1);
    uint32_t *renumbered = read_vertices(result, qh, points, count);
    read_faces(result, qh, renumbered);
    memory_free(renumbered);
    triangulate(result);
    center_vertices(result);
    list_faces_around(result);
    return result;
}

Hull *hull_create(const Dvec3 *points, size_t count)
{
    if (count < 4 || count > INT32_MAX / 32 || work_is_exhausted())
        return NULL;
    double *coordinates = normalized(points, count);
    QhullRun run;
    Hull *result = run_qhull(&run, coordinates, count) ? read_hull(&run.state, points, count) : NULL;
    qhull_end(&run);
    memory_free(coordinates);
    return result;
}

void hull_destroy(Hull *polyhedron)
{
    if (!polyhedron)
        return;
    memory_free(polyhedron->vertices);
    memory_free(polyhedron->columns);
    memory_free(polyhedron->faces);
    memory_free(polyhedron->corners);
    memory_free(polyhedron->first_face);
    memory_free(polyhedron->faces_around);
    memory_free(polyhedron->surface.vertices);
    memory_free(polyhedron->surface.triangles);
    memory_free(polyhedron);
}

uint32_t hull_support(const Hull *polyhedron, Vec3 direction)
{
    work_charge_loop(polyhedron->vertex_count / 4);
    const Float4 *row = (const Float4 *)polyhedron->columns;
    Float4 best = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
    Mask4 index = {0, 1, 2, 3}, best_index = {0};
    for (uint32_t i = 0; i < polyhedron->vertex_count; i += 4, row += 3, index += 4) {
        Float4 along = row[0] * direction.x + row[1] * direction.y + row[2] * direction.z;
        best_index = mask4_select(along > best, index, best_index);
        best = float4_max(along, best);
    }
    // The fourth bit keeps the lane in range should the direction be NaN.
    int lane = __builtin_ctz(mask4_bits(best == float4_largest(best)) | 8);
    return minu((uint32_t)best_index[lane], polyhedron->vertex_count - 1);
}
