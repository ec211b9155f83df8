// The fast path for a box on gentle ground, where only its underside can touch: its corners on faces, its edges across
// active edges, and its face on active vertices. The underside's four corners or edges take a lane each.
#include "collision/mesh/convex_mesh.h"
#include "collision/mesh/tuning.h"

// `axes` and `half` are in coordinates (u, v, w), where w points up through the box.
typedef struct {
    ConvexMeshPair *pair;
    Mat3 axes;
    Vec3 half;
    Vec3x4 corners; // in the box's own frame
} Underside;

static void collide_corners(const Underside *box, const PlacedTriangle *face)
{
    ContactSearch *search = box->pair->search;
    Float4 heights = vec3x4_dot(vec3x4_sub(box->corners, vec3x4_splat(face->corners[0])), vec3x4_splat(face->normal));
    // Above a convex edge, and under a concave one, a corner projects onto neither face. The overhang closes that gap.
    Float4 overhang = CORNER_OVERHANG_SLOPE * float4_abs(heights) + CORNER_OVERHANG * search->tolerance;
    Mask4 over = heights <= search->margin;
#pragma GCC unroll 3
    for (int edge = 0; edge < 3; edge++) {
        Vec3 outwards = edge_outwards(face, edge);
        Float4 outside =
            vec3x4_dot(vec3x4_sub(box->corners, vec3x4_splat(face->corners[edge])), vec3x4_splat(outwards));
        over &= outside * float4_abs(outside) <= overhang * overhang * vec3_length_squared(outwards);
    }
    for (uint32_t lanes = mask4_bits(over); lanes;) {
        int lane = take_lane(&lanes);
        search_add_point(search, vec3_add_scaled(vec3x4_lane(box->corners, lane), face->normal, -heights[lane] / 2),
                         face->normal, heights[lane]);
    }
}

// Each lane looks along one edge of the underside. That edge is then a point, and the mesh's edge a line in the plane
// of `across` and `up`, so their distance is that from a point to a line.
static void collide_edge(const Underside *box, const PlacedTriangle *face, int edge)
{
    ContactSearch *search = box->pair->search;
    Vec3 start = mat3_apply_transposed(box->axes, face->corners[edge]), half = box->half;
    Vec3 mesh_edge = mat3_apply_transposed(box->axes, triangle_edge(face, edge));
    Float4 sides = {half.x, -half.x, half.y, -half.y}, run = {mesh_edge.x, mesh_edge.x, mesh_edge.y, mesh_edge.y};
    Float4 across = sides - (Float4){start.x, start.x, start.y, start.y};
    float up = -half.z - start.z;
    Float4 inverse = 1 / float4_root(run * run + mesh_edge.z * mesh_edge.z + FLT_MIN);
    Float4 fractions = (across * run + up * mesh_edge.z) * inverse * inverse;
    Float4 along = (Float4){start.y, start.y, start.x, start.x} +
                   fractions * (Float4){mesh_edge.y, mesh_edge.y, mesh_edge.x, mesh_edge.x};
    Float4 normal_up = float4_abs(run) * inverse,
           normal_across = float4_select(run < 0, inverse, -inverse) * mesh_edge.z;
    Float4 gaps = across * normal_across + up * normal_up;
    Mask4 meets = (float4_abs(fractions - 0.5f) <= EDGE_HALF_SPAN) &
                  (float4_abs(along) <= (Float4){half.y, half.y, half.x, half.x}) & (gaps <= search->margin) &
                  (normal_across * sides <= EDGE_INWARD_SINE * float4_abs(sides)) & (normal_up > EDGE_MIN_UPWARDS);
    for (uint32_t lanes = mask4_bits(meets); lanes;) {
        int lane = take_lane(&lanes);
        // If the mesh's edge comes nearer under the box than at its edge, the box's face gives the normal.
        bool on_edge = normal_across[lane] * sides[lane] < 0;
        Vec3 normal = on_edge ? vec3_add_scaled(vec3_scale(box->axes.z, normal_up[lane]),
                                                lane < 2 ? box->axes.x : box->axes.y, normal_across[lane])
                              : box->axes.z;
        Vec3 point = vec3_add_scaled(face->corners[edge], triangle_edge(face, edge), fractions[lane]);
        if (edge_is_active(&box->pair->mesh.model->active_features, 3 * face->index + edge,
                           direction_in_mesh(&box->pair->mesh, normal), GROUND_LEEWAY))
            search_add_point(search, vec3_add_scaled(point, normal, gaps[lane] / 2), normal, gaps[lane]);
    }
}

static void collide_vertex(const Underside *box, const PlacedTriangle *face, int corner)
{
    assert(corner >= 0 && corner < 3);
    const PlacedMesh *mesh = &box->pair->mesh;
    Vec3 tip = face->corners[corner], half = box->pair->convex->half;
    Vec3 towards = vec3_sub(vec3_min(vec3_max(tip, vec3_negate(half)), half), tip);
    float squared = vec3_length_squared(towards), margin = box->pair->search->margin;
    if (squared > margin * margin)
        return;
    Vec3 normal = vec3_unit_or(towards, box->axes.z);
    float gap = squared > 0 ? sqrtf(squared) : -box->half.z - vec3_dot(tip, box->axes.z);
    uint32_t vertex = mesh->model->mesh->triangles[face->index].corners[corner];
    if (vertex_is_active(&mesh->model->active_features, vertex, direction_in_mesh(mesh, normal), GROUND_LEEWAY))
        search_add_point(box->pair->search, vec3_add_scaled(tip, normal, gap / 2), normal, gap);
}

// Keeps the triangles whose planes are within the margin of the box, and finds their mean normal. Returns false if they
// are not gentle ground.
static bool find_ground_normal(const ConvexMeshPair *pair, Vec3 *up)
{
    ContactSearch *search = pair->search;
    ConcaveScratch *scratch = search->scratch;
    const MeshModel *model = pair->mesh.model;
    array_reserve(&scratch->triangles, scratch->candidates.count);
    uint32_t count = 0;
    Vec3 sum = {0};
    array_each (uint32_t, index, &scratch->candidates) {
        PlacedTriangle *face = &scratch->triangles.items[count].face;
        place_triangle(&pair->mesh, *index, face);
        float center = -vec3_dot(face->normal, face->corners[0]);
        float height = fabsf(center) - vec3_dot(vec3_abs(face->normal), pair->convex->half);
        search_lower_bound(search, height);
        if (height > search->margin)
            continue;
        if (model->active_features.facets[*index].sharp || (center < 0 && model->solid))
            return false;
        if (center < 0)
            flip_triangle(face);
        sum = vec3_add(sum, face->normal);
        count++;
    }
    scratch->triangles.count = count;
    *up = vec3_unit(sum);
    array_each (NearTriangle, near, &scratch->triangles)
        if (vec3_dot(near->face.normal, *up) < GENTLE_GROUND_COSINE)
            return false;
    return true;
}

bool collide_box_on_ground(ConvexMeshPair *pair)
{
    assert(pair->convex->kind == CONVEX_BOX);
    Vec3 up;
    if (!find_ground_normal(pair, &up))
        return false;
    int axis = vec3_largest_axis(vec3_abs(up));
    Underside box;
    box.pair = pair;
    box.axes = (Mat3){vec3_axis((axis + 1) % 3), vec3_axis((axis + 2) % 3),
                      vec3_scale(vec3_axis(axis), copysignf(1, vec3_at(up, axis)))};
    box.half = vec3_abs(mat3_apply_transposed(box.axes, pair->convex->half));
    box.corners = vec3x4_splat(vec3_scale(box.axes.z, -box.half.z));
    box.corners = vec3x4_add_scaled(box.corners, vec3x4_splat(box.axes.x), (Float4){1, -1, -1, 1} * box.half.x);
    box.corners = vec3x4_add_scaled(box.corners, vec3x4_splat(box.axes.y), (Float4){1, 1, -1, -1} * box.half.y);

    ConcaveScratch *scratch = pair->search->scratch;
    array_each (NearTriangle, near, &scratch->triangles) {
        Facet features = pair->mesh.model->active_features.facets[near->face.index];
        collide_corners(&box, &near->face);
        for (uint32_t active_edges = features.active_edges; active_edges;)
            collide_edge(&box, &near->face, take_lane(&active_edges));
        for (uint32_t active_vertices = features.active_vertices; active_vertices;)
            collide_vertex(&box, &near->face, take_lane(&active_vertices));
    }
    pair->center_is_outside = scratch->triangles.count > 0;
    return true;
}
