#include "geometry/delaunay.h"

#include "base/random.h"
#include "geometry/qhull.h"
#include "math/aabb.h"

// Each point is moved by this share of the set's size, so that no five lie on one sphere.
static const double JITTER = 1e-6;

// Scaled to a size of 1.
static coordT *jittered_coordinates(const Vec3 *points, uint32_t count)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        box = aabb_include(box, points[i]);
    coordT *coordinates = allocate(coordT, 3 * (size_t)count);
    double size = vec3_distance(box.low, box.high);
    uint64_t seed = 0;
    for (int i = 0; i < 3 * (int)count; i++)
        coordinates[i] = vec3_at(points[i / 3], i % 3) / size + random_between(&seed, -JITTER, JITTER);
    return coordinates;
}

static Tetrahedron tetrahedron_of(qhT *qh, const facetT *facet)
{
    Tetrahedron cell;
    for (int i = 0; i < 4; i++) {
        uint32_t corner = (uint32_t)qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
        int place = i;
        for (; place > 0 && cell.corners[place - 1] > corner; place--)
            cell.corners[place] = cell.corners[place - 1];
        cell.corners[place] = corner;
    }
    return cell;
}

TetrahedronArray delaunay_tetrahedra(const Vec3 *points, uint32_t count)
{
    assert(count >= 5);
    TetrahedronArray cells = {0};
    coordT *coordinates = jittered_coordinates(points, count);
    QhullRun run;
    if (qhull_begin(&run, (char[]){"qhull d QJ Pp"}, coordinates, count))
        for (const facetT *facet = run.state.facet_list; facet && facet->next; facet = facet->next)
            if (!facet->upperdelaunay)
                array_push(&cells, tetrahedron_of(&run.state, facet));
    qhull_end(&run);
    memory_free(coordinates);
    return cells;
}
