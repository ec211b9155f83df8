// A mesh on a plane, or on one face of a large box. Only the mesh's vertices can be the deepest points.
#include "collision/mesh/convex_mesh.h"
#include "collision/mesh/tuning.h"

bool collide_flat_face(ConvexMeshPair *pair)
{
    assert(pair->convex->kind == CONVEX_HALF_SPACE || pair->convex->kind == CONVEX_BOX);
    ContactSearch *search = pair->search;
    Vec3 outwards = {0, 1, 0}, half = {INFINITY, 0, INFINITY};
    float deepest = -INFINITY;
    if (pair->convex->kind == CONVEX_BOX) {
        half = pair->convex->half;
        int axis = vec3_largest_axis(vec3_sub(vec3_abs(pair->mesh_center), half));
        outwards = vec3_scale(vec3_axis(axis), copysignf(1, vec3_at(pair->mesh_center, axis)));
        deepest = -minf(vec3_at(half, axis), FLAT_FACE_MAX_DEPTH * search->tolerance);
    }
    int axis = vec3_largest_axis(vec3_abs(outwards));
    float sign = vec3_at(outwards, axis), level = vec3_at(half, axis), least = FLT_MAX;
    Float4 outline = float4_of(half);
    outline[axis] = INFINITY;
    array_each (uint32_t, index, &search->scratch->candidates) {
        uint32_t owned = pair->mesh.model->active_features.facets[*index].vertices;
        for (int corner = 0; corner < 3; corner++) {
            Float4 point = placed_corner(&pair->mesh, *index, corner);
            float height = sign * point[axis] - level;
            if (mask4_bits(float4_abs(point) > outline) || height < deepest)
                return false;
            least = minf(least, height);
            if (height <= search->margin && owned >> corner & 1)
                search_add_point(search, vec3_add_scaled(vec3_of(point), outwards, -height / 2), vec3_negate(outwards),
                                 height);
        }
    }
    search_lower_bound(search, least);
    pair->center_is_outside = search->scratch->contact_points.count > 0;
    return true;
}
