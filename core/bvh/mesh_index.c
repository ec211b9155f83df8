#include "bvh/mesh_index.h"

#include "base/work_meter.h"

// What single precision may lose, as a share of the largest coordinate.
static const float ROUNDING = 4 * FLT_EPSILON;

Aabb mesh_index_region(const MeshIndex *index, Dvec3 low, Dvec3 high)
{
    Aabb box = {narrow(dvec3_sub(low, index->origin)), narrow(dvec3_sub(high, index->origin))};
    return aabb_inflate(box, ROUNDING * vec3_largest(vec3_max(vec3_abs(box.low), vec3_abs(box.high))) + FLT_MIN);
}

MeshIndex mesh_index_build(const carom_mesh *mesh)
{
    MeshIndex index = {.mesh = mesh, .origin = mesh_middle(mesh)};
    Aabb *boxes = allocate(Aabb, mesh->triangle_count);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Triangle face = mesh_triangle(mesh, i);
        boxes[i] = mesh_index_region(&index, dvec3_min(dvec3_min(face.corners[0], face.corners[1]), face.corners[2]),
                                     dvec3_max(dvec3_max(face.corners[0], face.corners[1]), face.corners[2]));
    }
    index.boxes = static_tree_build(boxes, mesh->triangle_count);
    memory_free(boxes);
    return index;
}

void mesh_index_free(MeshIndex *index)
{
    array_free(&index->boxes);
}

static float rounded_up(double reach)
{
    return (float)mind(reach * (1 + ROUNDING), FLT_MAX);
}

// Where many triangles coincide, every search tests them all, and cooking the mesh would take quadratic time. So once
// the work budget is gone, a search stops at its first triangle. The shape that it was for is then discarded.
static float unless_exhausted(float reach)
{
    return work_is_exhausted() ? -1 : reach;
}

typedef struct {
    const carom_mesh *mesh;
    Dvec3 point;
    double share; // of the best distance, within which a triangle is still worth trying
    MeshPoint best;
} ClosestSearch;

static float try_closest(void *context, uint32_t index, float reach)
{
    ClosestSearch *search = context;
    work_charge(WORK_TRIANGLE);
    Triangle face = mesh_triangle(search->mesh, index);
    TrianglePoint closest = triangle_closest(&face, search->point);
    double distance = dvec3_distance(closest.point, search->point);
    if (distance > search->best.distance)
        return unless_exhausted(reach);
    search->best = (MeshPoint){index, distance, closest};
    return unless_exhausted(rounded_up(search->share * distance));
}

static MeshPoint find_closest(const MeshIndex *index, Dvec3 point, double reach, double share)
{
    assert(share > 0 && share <= 1);
    ClosestSearch search = {index->mesh, point, share, {.triangle = NONE, .distance = reach}};
    static_tree_near(&index->boxes, mesh_index_region(index, point, point), rounded_up(reach), try_closest, &search);
    return search.best;
}

MeshPoint mesh_index_closest(const MeshIndex *index, Dvec3 point, double reach)
{
    return find_closest(index, point, reach, 1);
}

MeshPoint mesh_index_nearly_closest(const MeshIndex *index, Dvec3 point, double error)
{
    return find_closest(index, point, INFINITY, 1 - error);
}

typedef struct {
    const carom_mesh *mesh;
    TriangleRay ray;
    MeshRayHit best;
} RaySearch;

static float try_ray(void *context, uint32_t index, float reach)
{
    RaySearch *search = context;
    work_charge(WORK_TRIANGLE);
    Triangle face = mesh_triangle(search->mesh, index);
    if (!triangle_ray_hit(&face, &search->ray, search->best.distance, &search->best.distance))
        return unless_exhausted(reach);
    search->best.triangle = index;
    return unless_exhausted(rounded_up(search->best.distance));
}

MeshRayHit mesh_index_ray(const MeshIndex *index, Dvec3 origin, Dvec3 direction, double reach)
{
    RaySearch search = {index->mesh, triangle_ray_from(origin, direction), {NONE, reach}};
    static_tree_cast(&index->boxes, mesh_index_region(index, origin, origin), narrow(direction), rounded_up(reach),
                     try_ray, &search);
    return search.best;
}

// If the closest point is on an edge or a vertex, its triangle may face either way. The first triangle that a ray meets
// has no such doubt, so a ray is cast at that triangle's interior.
double mesh_index_depth(const MeshIndex *index, Dvec3 point, const MeshPoint *nearest)
{
    assert(nearest->triangle < index->mesh->triangle_count);
    Triangle face = mesh_triangle(index->mesh, nearest->triangle);
    const double *weights = nearest->closest.weights;
    Dvec3 toward = dvec3_sub(nearest->closest.point, point);
    if (nearest->distance > 0 && weights[0] * weights[1] * weights[2] == 0) {
        toward = dvec3_sub(dvec3_lerp(nearest->closest.point, triangle_centroid(&face), 0.5), point);
        MeshRayHit hit = mesh_index_ray(index, point, dvec3_unit(toward), dvec3_length(toward));
        if (hit.triangle != NONE)
            face = mesh_triangle(index->mesh, hit.triangle);
    }
    return dvec3_dot(triangle_cross(&face), toward) > 0 ? nearest->distance : -nearest->distance;
}
