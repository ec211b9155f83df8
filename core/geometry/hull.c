#include "geometry/hull.h"

#include <stdio.h>

#include "base/array.h"
#include "base/work_meter.h"
#include "geometry/mass.h"
#include "geometry/qhull.h"
#include "math/four.h"

// Scales the points to within a unit of the origin, so that Qhull's tolerances are shares of their size.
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

// C-1e-6 merges facets that are coplanar in single precision, Q12 allows wide facets, and Pp hides precision warnings.
// TA stops after that many added vertices, and Q9 adds the farthest point first, so stopping loses least.
static bool run_qhull(QhullRun *run, double *coordinates, size_t count)
{
    char command[64];
    (void)snprintf(command, sizeof command,
                   count > MAX_HULL_VERTICES ? "qhull C-1e-6 Q12 Pp Q9 TA%d" : "qhull C-1e-6 Q12 Pp",
                   MAX_HULL_VERTICES - 4);
    return qhull_begin(run, command, coordinates, count);
}

// Returns, for each of Qhull's points that is a vertex, its index in the hull.
static uint32_t *read_vertices(Hull *hull, qhT *qh, const Dvec3 *points, size_t count)
{
    uint32_t *renumbered = allocate(uint32_t, count);
    Dvec3 *vertices = allocate(Dvec3, (size_t)qh->num_vertices);
    for (vertexT *vertex = qh->vertex_list; vertex && vertex->next; vertex = vertex->next) {
        int point = qh_pointid(qh, vertex->point);
        renumbered[point] = hull->vertex_count;
        vertices[hull->vertex_count++] = points[point];
    }
    hull->surface.vertices = vertices;
    hull->surface.vertex_count = hull->vertex_count;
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

static void read_faces(Hull *hull, qhT *qh, const uint32_t *renumbered)
{
    IndexArray corners = {0};
    hull->faces = allocate(HullFace, (size_t)qh->num_facets);
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        setT *ring = qh_facet3vertex(qh, facet);
        Dvec3 outwards = {facet->normal[0], facet->normal[1], facet->normal[2]};
        HullFace face = {narrow(outwards), 0, corners.count, (uint32_t)qh_setsize(qh, ring)};
        assert(face.count >= 3);
        for (uint32_t i = 0; i < face.count; i++)
            array_push(&corners, renumbered[qh_pointid(qh, SETelemt_(ring, i, vertexT)->point)]);
        qh_settempfree(qh, &ring);
        assert(corners.items);
        if (dvec3_dot(area_vector(hull->surface.vertices, corners.items + face.first, face.count), outwards) < 0)
            reverse(corners.items + face.first, face.count);
        hull->faces[hull->face_count++] = face;
    }
    hull->corners = corners.items;
}

static void triangulate(Hull *hull)
{
    assert(hull->corners);
    ARRAY(carom_triangle) triangles = {0};
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const uint32_t *corners = hull->corners + face->first;
        for (uint32_t i = 2; i < face->count; i++)
            array_push(&triangles, (carom_triangle){{corners[0], corners[i - 1], corners[i]}});
    }
    hull->surface.triangles = triangles.items;
    hull->surface.triangle_count = triangles.count;
}

static void center_vertices(Hull *hull)
{
    assert(hull->corners);
    uint32_t count = hull->vertex_count, padded = (count + 3) / 4 * 4;
    hull->center = mass_of_surface(&hull->surface).center;
    hull->vertices = allocate(Vec3, count);
    hull->columns = allocate(float, 3 * (size_t)padded);
    for (uint32_t i = 0; i < padded; i++) {
        uint32_t vertex = minu(i, count - 1);
        hull->vertices[vertex] = narrow(dvec3_sub(hull->surface.vertices[vertex], hull->center));
        for (int axis = 0; axis < 3; axis++)
            hull->columns[i / 4 * 12 + axis * 4 + i % 4] = vec3_at(hull->vertices[vertex], axis);
    }
    for (HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        face->offset = vec3_dot(face->normal, hull->vertices[hull->corners[face->first]]);
}

static void list_faces_around(Hull *hull)
{
    assert(hull->face_count > 0);
    const HullFace *last = &hull->faces[hull->face_count - 1];
    uint32_t corner_count = last->first + last->count;
    uint32_t *first = hull->first_face = allocate(uint32_t, hull->vertex_count + 1);
    hull->faces_around = allocate(uint32_t, corner_count);
    for (uint32_t i = 0; i < corner_count; i++)
        first[hull->corners[i]]++;
    for (uint32_t vertex = 1; vertex <= hull->vertex_count; vertex++)
        first[vertex] += first[vertex - 1];
    for (uint32_t face = 0; face < hull->face_count; face++)
        for (uint32_t i = 0; i < hull->faces[face].count; i++)
            hull->faces_around[--first[hull->corners[hull->faces[face].first + i]]] = face;
}

static Hull *read_hull(qhT *qh, const Dvec3 *points, size_t count)
{
    Hull *hull = allocate(Hull, 1);
    uint32_t *renumbered = read_vertices(hull, qh, points, count);
    read_faces(hull, qh, renumbered);
    memory_free(renumbered);
    triangulate(hull);
    center_vertices(hull);
    list_faces_around(hull);
    return hull;
}

Hull *hull_create(const Dvec3 *points, size_t count)
{
    if (count < 4 || count > INT32_MAX / 32 || work_is_exhausted())
        return NULL;
    double *coordinates = normalized(points, count);
    QhullRun run;
    Hull *hull = run_qhull(&run, coordinates, count) ? read_hull(&run.state, points, count) : NULL;
    qhull_end(&run);
    memory_free(coordinates);
    return hull;
}

void hull_destroy(Hull *hull)
{
    if (!hull)
        return;
    memory_free(hull->vertices);
    memory_free(hull->columns);
    memory_free(hull->faces);
    memory_free(hull->corners);
    memory_free(hull->first_face);
    memory_free(hull->faces_around);
    memory_free(hull->surface.vertices);
    memory_free(hull->surface.triangles);
    memory_free(hull);
}

uint32_t hull_support(const Hull *hull, Vec3 direction)
{
    assert(hull->vertex_count > 0);
    work_charge_loop(hull->vertex_count / 4);
    const Float4 *row = (const Float4 *)hull->columns;
    Float4 best = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
    Mask4 index = {0, 1, 2, 3}, best_index = {0};
    for (uint32_t i = 0; i < hull->vertex_count; i += 4, row += 3, index += 4) {
        Float4 along = row[0] * direction.x + row[1] * direction.y + row[2] * direction.z;
        best_index = mask4_select(along > best, index, best_index);
        best = float4_max(along, best);
    }
    // The fourth bit keeps the lane in range should the direction be NaN.
    int lane = __builtin_ctz(mask4_bits(best == float4_largest(best)) | 8);
    return minu((uint32_t)best_index[lane], hull->vertex_count - 1);
}
