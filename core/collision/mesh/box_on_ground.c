// A box on gentle ground. Only its underside can touch: the corners on faces, the edges across ridges, and the face
// itself on tips. The underside's four corners or edges take a lane each.
#include "collision/mesh/solid_and_mesh.h"

static const float gentle = 0.96f; // the cosine of 16°, within which every triangle must face
static const float leeway = 0.3f;

// In coordinates (u, v, w), with w the way up through the box.
typedef struct {
    SolidAndMesh *pair;
    Mat3 axes;
    Vec3 half;
    Vec3x4 corners; // in the box's own frame
} Underside;

static void touch_corners(const Underside *box, const PlacedTriangle *face)
{
    ContactSearch *search = box->pair->search;
    Float4 heights = vec3x4_dot(vec3x4_sub(box->corners, vec3x4_splat(face->corners[0])), vec3x4_splat(face->normal));
    // Above a ridge, and under a crease, a corner is over neither face.
    Float4 slack = 0.15f * float4_abs(heights) + 0.01f * search->tolerance;
    Mask4 over = heights <= search->margin;
#pragma GCC unroll 3
    for (int edge = 0; edge < 3; edge++) {
        Vec3 outwards = edge_outwards(face, edge);
        Float4 outside =
            vec3x4_dot(vec3x4_sub(box->corners, vec3x4_splat(face->corners[edge])), vec3x4_splat(outwards));
        over &= outside * float4_abs(outside) <= slack * slack * vec3_length_squared(outwards);
    }
    for (uint32_t lanes = mask4_bits(over); lanes;) {
        int lane = take_lane(&lanes);
        search_add_point(search, vec3_add_scaled(vec3x4_lane(box->corners, lane), face->normal, -heights[lane] / 2),
                         face->normal, heights[lane]);
    }
}

// Seen along each edge of the underside, that edge is a point, and the ridge a line `across` and up.
static void touch_ridge(const Underside *box, const PlacedTriangle *face, int edge)
{
    ContactSearch *search = box->pair->search;
    Vec3 start = mat3_apply_transposed(box->axes, face->corners[edge]), half = box->half;
    Vec3 ridge = mat3_apply_transposed(box->axes, triangle_edge(face, edge));
    Float4 sides = {half.x, -half.x, half.y, -half.y}, run = {ridge.x, ridge.x, ridge.y, ridge.y};
    Float4 across = sides - (Float4){start.x, start.x, start.y, start.y};
    float up = -half.z - start.z;
    Float4 inverse = 1 / float4_root(run * run + ridge.z * ridge.z + FLT_MIN);
    Float4 fractions = (across * run + up * ridge.z) * inverse * inverse;
    Float4 along =
        (Float4){start.y, start.y, start.x, start.x} + fractions * (Float4){ridge.y, ridge.y, ridge.x, ridge.x};
    Float4 normal_up = float4_abs(run) * inverse, normal_across = float4_select(run < 0, inverse, -inverse) * ridge.z;
    Float4 gaps = across * normal_across + up * normal_up;
    Mask4 meets = (float4_abs(fractions - 0.5f) <= 0.501f) &
                  (float4_abs(along) <= (Float4){half.y, half.y, half.x, half.x}) & (gaps <= search->margin) &
                  (normal_across * sides <= 0.2f * float4_abs(sides)) & (normal_up > 0.3f);
    for (uint32_t lanes = mask4_bits(meets); lanes;) {
        int lane = take_lane(&lanes);
        // Where the ridge draws nearer inside the edge, it is the face that it meets.
        bool on_edge = normal_across[lane] * sides[lane] < 0;
        Vec3 normal = on_edge ? vec3_add_scaled(vec3_scale(box->axes.z, normal_up[lane]),
                                                lane < 2 ? box->axes.x : box->axes.y, normal_across[lane])
                              : box->axes.z;
        Vec3 point = vec3_add_scaled(face->corners[edge], triangle_edge(face, edge), fractions[lane]);
        if (edge_is_active(&box->pair->mesh.model->active_features, 3 * face->index + edge,
                           direction_in_mesh(&box->pair->mesh, normal), leeway))
            search_add_point(search, vec3_add_scaled(point, normal, gaps[lane] / 2), normal, gaps[lane]);
    }
}

static void touch_tip(const Underside *box, const PlacedTriangle *face, int corner)
{
    const PlacedMesh *mesh = &box->pair->mesh;
    Vec3 tip = face->corners[corner], half = box->pair->solid->half;
    Vec3 towards = vec3_sub(vec3_min(vec3_max(tip, vec3_negate(half)), half), tip);
    float squared = vec3_length_squared(towards), margin = box->pair->search->margin;
    if (squared > margin * margin)
        return;
    Vec3 normal = vec3_unit_or(towards, box->axes.z);
    float gap = squared > 0 ? sqrtf(squared) : -box->half.z - vec3_dot(tip, box->axes.z);
    uint32_t vertex = mesh->model->mesh->triangles[face->index].corners[corner];
    if (vertex_is_active(&mesh->model->active_features, vertex, direction_in_mesh(mesh, normal), leeway))
        search_add_point(box->pair->search, vec3_add_scaled(tip, normal, gap / 2), normal, gap);
}

// Keeps the triangles whose planes the box is near, and finds their mean normal. Returns false if they are not gentle.
static bool survey_ground(const SolidAndMesh *pair, Vec3 *up)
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
        float height = fabsf(center) - vec3_dot(vec3_abs(face->normal), pair->solid->half);
        search_saw(search, height);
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
        if (vec3_dot(near->face.normal, *up) < gentle)
            return false;
    return true;
}

bool collide_box_on_ground(SolidAndMesh *pair)
{
    Vec3 up;
    if (!survey_ground(pair, &up))
        return false;
    int axis = vec3_largest_axis(vec3_abs(up));
    Underside box;
    box.pair = pair;
    box.axes = (Mat3){vec3_axis((axis + 1) % 3), vec3_axis((axis + 2) % 3),
                      vec3_scale(vec3_axis(axis), copysignf(1, vec3_at(up, axis)))};
    box.half = vec3_abs(mat3_apply_transposed(box.axes, pair->solid->half));
    box.corners = vec3x4_splat(vec3_scale(box.axes.z, -box.half.z));
    box.corners = vec3x4_add_scaled(box.corners, vec3x4_splat(box.axes.x), (Float4){1, -1, -1, 1} * box.half.x);
    box.corners = vec3x4_add_scaled(box.corners, vec3x4_splat(box.axes.y), (Float4){1, 1, -1, -1} * box.half.y);

    ConcaveScratch *scratch = pair->search->scratch;
    array_each (NearTriangle, near, &scratch->triangles) {
        Facet features = pair->mesh.model->active_features.facets[near->face.index];
        touch_corners(&box, &near->face);
        for (uint32_t ridges = features.ridges; ridges;)
            touch_ridge(&box, &near->face, take_lane(&ridges));
        for (uint32_t tips = features.tips; tips;)
            touch_tip(&box, &near->face, take_lane(&tips));
    }
    pair->in_the_open = scratch->triangles.count > 0;
    return true;
}
