// A sphere or a capsule against four triangles at a time. A capsule is taken as a sphere at each end and a shaft
// between them. The shaft can be first to touch only an active edge or vertex.
#include "collision/mesh/convex_mesh.h"
#include "collision/mesh/tuning.h"

typedef struct {
    Vec3x4 corners[3], edges[3];
    Vec3x4 cross; // the normal, at twice the area
    uint32_t indices[4], present;
} FourTriangles;

// Lanes past the last candidate repeat it.
static inline void place_four(const ConvexMeshPair *pair, uint32_t first, FourTriangles *batch)
{
    assert(first < pair->search->scratch->candidates.count);
    const IndexArray *candidates = &pair->search->scratch->candidates;
    const uint32_t *at = batch->indices;
    for (uint32_t lane = 0; lane < 4; lane++)
        batch->indices[lane] = candidates->items[minu(first + lane, candidates->count - 1)];
    batch->present = (1u << minu(candidates->count - first, 4)) - 1;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        batch->corners[i] = vec3x4_gather(placed_corner(&pair->mesh, at[0], i), placed_corner(&pair->mesh, at[1], i),
                                          placed_corner(&pair->mesh, at[2], i), placed_corner(&pair->mesh, at[3], i));
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        batch->edges[i] = vec3x4_sub(batch->corners[(i + 1) % 3], batch->corners[i]);
    batch->cross = vec3x4_cross(batch->edges[0], batch->edges[1]);
}

// For a sphere at (0, y, 0), lists each triangle's closest point if it is within the margin. Returns the distances from
// the centre. The closest point is the projection if that is inside the triangle, and else the best of the three
// edges'.
static inline Float4 collide_sphere(const ConvexMeshPair *pair, const FourTriangles *batch, float y, uint32_t end)
{
    Vec3x4 center = vec3x4_splat((Vec3){0, y, 0}), away = center;
    Float4 squared = float4_splat(FLT_MAX), area = vec3x4_dot(batch->cross, batch->cross);
    Mask4 over = area > 0;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        Vec3x4 offset = vec3x4_sub(center, batch->corners[i]), edge = batch->edges[i];
        over &= vec3x4_dot(vec3x4_cross(edge, offset), batch->cross) >= 0;
        Float4 along = float4_clamp(vec3x4_dot(offset, edge) / (vec3x4_dot(edge, edge) + FLT_MIN), 0, 1);
        Vec3x4 from_edge = vec3x4_add_scaled(offset, edge, -along);
        Float4 to_edge = vec3x4_dot(from_edge, from_edge);
        away = vec3x4_select(to_edge < squared, from_edge, away);
        squared = float4_min(to_edge, squared);
    }
    Float4 height = vec3x4_dot(vec3x4_sub(center, batch->corners[0]), batch->cross);
    away = vec3x4_select(over, vec3x4_scale(batch->cross, height / (area + FLT_MIN)), away);
    Float4 distances = float4_root(vec3x4_dot(away, away));
    Vec3x4 normals = vec3x4_scale(away, 1 / (distances + FLT_MIN));
    ConcaveScratch *scratch = pair->search->scratch;
    uint32_t near = mask4_bits(distances <= pair->convex->radius + pair->search->margin) & batch->present;
    while (near) {
        int lane = take_lane(&near);
        assert(scratch->nearest.count < scratch->nearest.capacity);
        scratch->nearest.items[scratch->nearest.count++] =
            (NearPoint){vec3x4_lane(normals, lane), distances[lane], end, height[lane] < 0};
    }
    return distances;
}

// Whether the core, from -half to half on the y axis, passes through any of the triangles.
static bool shaft_pierces(const FourTriangles *batch, float half)
{
    Float4 windings[3];
    for (int i = 0; i < 3; i++)
        windings[i] = batch->corners[i].x * batch->edges[i].z - batch->corners[i].z * batch->edges[i].x;
    Mask4 around = (float4_min(float4_min(windings[0], windings[1]), windings[2]) >= 0) |
                   (float4_max(float4_max(windings[0], windings[1]), windings[2]) <= 0);
    return mask4_bits(around &
                      (float4_abs(vec3x4_dot(batch->corners[0], batch->cross)) < float4_abs(batch->cross.y) * half));
}

// `points` are on corner or edge `which` of each triangle. Adds those that are beside the shaft and active, and returns
// their distances from the core.
static inline Float4 collide_shaft(const ConvexMeshPair *pair, const FourTriangles *batch, Vec3x4 points, Mask4 valid,
                                   int which, bool on_edge)
{
    assert(which >= 0 && which < 3);
    const ActiveFeatures *features = &pair->mesh.model->active_features;
    float radius = pair->convex->radius;
    Float4 distances = float4_select(valid & (float4_abs(points.y) <= pair->convex->half.y),
                                     float4_root(points.x * points.x + points.z * points.z), float4_splat(FLT_MAX));
    for (uint32_t near = mask4_bits(distances <= radius + pair->search->margin) & batch->present; near;) {
        int lane = take_lane(&near);
        uint32_t index = batch->indices[lane];
        if (!((on_edge ? features->facets[index].active_edges : features->facets[index].active_vertices) >> which & 1))
            continue;
        Vec3 point = vec3x4_lane(points, lane),
             normal = vec3_scale((Vec3){point.x, 0, point.z}, -1 / (distances[lane] + FLT_MIN));
        Vec3 local = direction_in_mesh(&pair->mesh, normal);
        float separation = distances[lane] - radius;
        if (on_edge ? edge_is_active(features, 3 * index + which, local, 0)
                    : vertex_is_active(features, features->mesh->triangles[index].corners[which], local, 0))
            search_add_point(pair->search, vec3_add_scaled(point, normal, separation / 2), normal, separation);
    }
    return distances;
}

static Float4 collide_capsule(const ConvexMeshPair *pair, const FourTriangles *batch)
{
    float half = pair->convex->half.y;
    // Each call appends to a list, so they are separate statements: C leaves the order of arguments open.
    Float4 to_top = collide_sphere(pair, batch, half, 1);
    Float4 to_bottom = collide_sphere(pair, batch, -half, 0);
    Float4 least = float4_min(to_bottom, to_top);
    for (int i = 0; i < 3; i++) {
        Vec3x4 corner = batch->corners[i], edge = batch->edges[i];
        Float4 along = -(corner.x * edge.x + corner.z * edge.z) / (edge.x * edge.x + edge.z * edge.z + FLT_MIN);
        Vec3x4 crossing_point = vec3x4_add_scaled(corner, edge, float4_clamp(along, 0, 1));
        least = float4_min(least, collide_shaft(pair, batch, crossing_point, (along > 0) & (along < 1), i, true));
        least = float4_min(least, collide_shaft(pair, batch, corner, ~(Mask4){0}, i, false));
    }
    return least;
}

// Whether `other` is behind the tangent plane at the nearer point `front`. A tie goes to the earlier of the two.
static bool hides(const NearPoint *front, const NearPoint *other, float epsilon)
{
    return front->end == other->end &&
           front->distance - other->distance * vec3_dot(front->normal, other->normal) <= epsilon &&
           (front->distance < other->distance || (front->distance == other->distance && front < other));
}

// Keeps only the local minima of the distance to the surface. This drops the internal edges of a flat floor.
static void add_sphere_points(ConvexMeshPair *pair)
{
    ContactSearch *search = pair->search;
    const NearPoint *points = search->scratch->nearest.items, *end = points + search->scratch->nearest.count;
    const NearPoint *nearest[2] = {points, points};
    for (const NearPoint *point = points; point < end; point++)
        if (nearest[point->end]->end != point->end || point->distance < nearest[point->end]->distance)
            nearest[point->end] = point;
    float epsilon = HIDDEN_POINT_TOLERANCE * search->tolerance;
    pair->center_is_outside = points < end && !nearest[0]->behind && !nearest[1]->behind;
    for (const NearPoint *point = points; point < end; point++) {
        bool hidden = hides(nearest[point->end], point, epsilon);
        work_charge_loop(hidden ? 0 : search->scratch->nearest.count);
        for (const NearPoint *other = points; point != nearest[point->end] && !hidden && other < end; other++)
            hidden = hides(other, point, epsilon);
        if (hidden)
            continue;
        float separation = point->distance - pair->convex->radius;
        Vec3 center = {0, point->end ? pair->convex->half.y : -pair->convex->half.y, 0};
        search_add_point(search, vec3_add_scaled(center, point->normal, separation / 2 - point->distance),
                         point->normal, separation);
    }
}

bool collide_sphere_or_capsule(ConvexMeshPair *pair)
{
    assert(pair->convex->kind == CONVEX_POINT || pair->convex->kind == CONVEX_SEGMENT);
    ConcaveScratch *scratch = pair->search->scratch;
    scratch->nearest.count = 0;
    array_reserve(&scratch->nearest, 2 * scratch->candidates.count);
    Float4 distances = float4_splat(FLT_MAX);
    for (uint32_t first = 0; first < scratch->candidates.count; first += 4) {
        FourTriangles batch;
        place_four(pair, first, &batch);
        if (pair->convex->kind == CONVEX_POINT)
            distances = float4_min(distances, collide_sphere(pair, &batch, 0, 0));
        else if (shaft_pierces(&batch, pair->convex->half.y))
            return false;
        else
            distances = float4_min(distances, collide_capsule(pair, &batch));
    }
    float least = float4_smallest(distances);
    if (least < CORE_ON_SURFACE * pair->convex->radius)
        return false; // the general path copes with that
    search_lower_bound(pair->search, least - pair->convex->radius);
    add_sphere_points(pair);
    return true;
}
