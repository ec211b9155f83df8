#include "geometry/hull_faces.h"

#include <stdio.h>

#include "base/array.h"
#include "geometry/qhull.h"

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
        if (dvec3_dot(polygon_area_vector(hull->surface.vertices, corners.items + face.first, face.count), outwards) <
            0)
            reverse(corners.items + face.first, face.count);
        hull->faces[hull->face_count++] = face;
    }
    hull->corners = corners.items;
}

bool hull_find_faces(Hull *hull, const Dvec3 *points, Dvec3 *scaled, size_t count)
{
    QhullRun run;
    bool found = run_qhull(&run, &scaled->x, count);
    if (found) {
        uint32_t *renumbered = read_vertices(hull, &run.state, points, count);
        read_faces(hull, &run.state, renumbered);
        memory_free(renumbered);
    }
    qhull_end(&run);
    return found;
}
