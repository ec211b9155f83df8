#include "collision/mesh/swept_triangles.h"

#include "collision/mesh/triangle_axis.h"

typedef struct {
    TriangleSweep *sweep;
    Dvec3 start; // of the chord, in the mesh's coordinates
} TreeCast;

// Whether the shape stays above the level, on the side of the triangle's plane that its centre starts on.
static bool plane_separates(const TreeCast *cast, uint32_t triangle)
{
    const TriangleSweep *sweep = cast->sweep;
    const MeshModel *model = sweep->mesh->model;
    Vec3 normal = model->active_features.facets[triangle].normal;
    if (vec3_length_squared(normal) == 0)
        return true;
    Dvec3 corner = model->mesh->vertices[model->mesh->triangles[triangle].corners[0]];
    float center = (float)(dvec3_dot(dvec3_sub(cast->start, corner), widen(normal)) * sweep->mesh->scale);
    normal = center < 0 ? vec3_negate(normal) : normal;
    float lowest = sweep->level + sweep->chord.stray - fabsf(center);
    return chord_height(&sweep->chord, 1, normal) > lowest && chord_height(&sweep->chord, 0, normal) > lowest;
}

static float visit_triangle(void *context, uint32_t triangle, float reach)
{
    (void)reach;
    const TreeCast *cast = context;
    cast->sweep->counters->triangle_tests++;
    work_charge(2 * WORK_TRIANGLE);
    if (!plane_separates(cast, triangle))
        cast->sweep->visit(cast->sweep, triangle);
    return cast->sweep->limit;
}

void sweep_triangles(TriangleSweep *sweep)
{
    work_charge(2 * WORK_SHAPE); // one for each end of the chord
    const ConcaveShape *mesh = sweep->mesh;
    TreeCast cast = {sweep, concave_to_mesh(mesh, sweep->chord.start)};
    Aabb box = chord_box(&sweep->chord);
    double shrink = 1 / mesh->scale;
    Aabb region = mesh_index_region(&mesh->model->index, dvec3_add_scaled(cast.start, widen(box.low), shrink),
                                    dvec3_add_scaled(cast.start, widen(box.high), shrink));
    static_tree_cast(&mesh->model->index.boxes, region, vec3_scale(sweep->chord.travel, (float)shrink), sweep->limit,
                     visit_triangle, &cast);
}

float triangle_bounding_sphere(const ConcaveShape *mesh, uint32_t triangle, Vec3 *center)
{
    Triangle face = mesh_triangle(mesh->model->mesh, triangle);
    Dvec3 centroid = triangle_centroid(&face);
    double squared = 0;
    for (int i = 0; i < 3; i++)
        squared = maxd(squared, dvec3_length_squared(dvec3_sub(face.corners[i], centroid)));
    *center = narrow(dvec3_scale(dvec3_sub(centroid, mesh->center), mesh->scale));
    return (float)(sqrt(squared) * mesh->scale);
}

SeparatingAxis triangle_separation(const ShapePair *pair, uint32_t triangle, float tolerance)
{
    assert(pair->a->category == CATEGORY_CONCAVE && pair->b->category == CATEGORY_CONVEX);
    PlacedMesh mesh;
    place_mesh(&mesh, pair->a->concave, quat_multiply(quat_inverse(pair->rotation_b), pair->rotation_a),
               center_seen_from_a(pair), (Vec3){0});
    PlacedTriangle face;
    place_triangle(&mesh, triangle, &face);
    if (vec3_dot(face.normal, face.corners[0]) > 0)
        flip_triangle(&face);
    SeparatingAxis axis = triangle_axis(&face, &pair->b->solid, FLT_MAX, tolerance);
    return (SeparatingAxis){quat_rotate(pair->rotation_b, axis.normal), .separation = axis.separation};
}
