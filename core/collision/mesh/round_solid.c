// Spheres and capsules, against four triangles at a time. A capsule is two balls, and a shaft between them that only
// ridges and tips can meet.
#include "collision/mesh/solid_and_mesh.h"

typedef struct {
    Vec3x4 corners[3], edges[3];
    Vec3x4 cross; // the normal, at twice the area
    uint32_t indices[4], present;
} FourTriangles;

// Lanes past the end repeat the last triangle.
static inline void place_four(const SolidAndMesh *pair, uint32_t first, FourTriangles *batch)
{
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

// Lists the nearest point of each triangle that is near a ball on the y axis, and returns the distances.
static inline Float4 meet_ball(const SolidAndMesh *pair, const FourTriangles *batch, float y, uint32_t end)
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
    uint32_t near = mask4_bits(distances <= pair->solid->radius + pair->search->margin) & batch->present;
    while (near) {
        int lane = take_lane(&near);
        scratch->nearest.items[scratch->nearest.count++] =
            (NearPoint){vec3x4_lane(normals, lane), distances[lane], end, height[lane] < 0};
    }
    return distances;
}

static bool shaft_pierces(const FourTriangles *batch, float half)
{
    Float4 turns[3];
    for (int i = 0; i < 3; i++)
        turns[i] = batch->corners[i].x * batch->edges[i].z - batch->corners[i].z * batch->edges[i].x;
    Mask4 around = (float4_min(float4_min(turns[0], turns[1]), turns[2]) >= 0) |
                   (float4_max(float4_max(turns[0], turns[1]), turns[2]) <= 0);
    return mask4_bits(around &
                      (float4_abs(vec3x4_dot(batch->corners[0], batch->cross)) < float4_abs(batch->cross.y) * half));
}

// `points` are on one corner or one edge of each triangle. Returns the distances of those beside the shaft.
static inline Float4 meet_shaft(const SolidAndMesh *pair, const FourTriangles *batch, Vec3x4 points, Mask4 valid,
                                int which, bool on_edge)
{
    const ActiveFeatures *features = &pair->mesh.model->active_features;
    float radius = pair->solid->radius;
    Float4 distances = float4_select(valid & (float4_abs(points.y) <= pair->solid->half.y),
                                     float4_root(points.x * points.x + points.z * points.z), float4_splat(FLT_MAX));
    for (uint32_t near = mask4_bits(distances <= radius + pair->search->margin) & batch->present; near;) {
        int lane = take_lane(&near);
        uint32_t index = batch->indices[lane];
        if (!((on_edge ? features->facets[index].ridges : features->facets[index].tips) >> which & 1))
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

static Float4 meet_capsule(const SolidAndMesh *pair, const FourTriangles *batch)
{
    float half = pair->solid->half.y;
    // Each call appends to a list, so they are separate statements: C leaves the order of arguments open.
    Float4 to_top = meet_ball(pair, batch, half, 1);
    Float4 to_bottom = meet_ball(pair, batch, -half, 0);
    Float4 least = float4_min(to_bottom, to_top);
    for (int i = 0; i < 3; i++) {
        Vec3x4 corner = batch->corners[i], edge = batch->edges[i];
        Float4 along = -(corner.x * edge.x + corner.z * edge.z) / (edge.x * edge.x + edge.z * edge.z + FLT_MIN);
        Vec3x4 crossing_point = vec3x4_add_scaled(corner, edge, float4_clamp(along, 0, 1));
        least = float4_min(least, meet_shaft(pair, batch, crossing_point, (along > 0) & (along < 1), i, true));
        least = float4_min(least, meet_shaft(pair, batch, corner, ~(Mask4){0}, i, false));
    }
    return least;
}

static bool hides(const NearPoint *front, const NearPoint *other, float epsilon)
{
    return front->end == other->end &&
           front->distance - other->distance * vec3_dot(front->normal, other->normal) <= epsilon &&
           (front->distance < other->distance || (front->distance == other->distance && front < other));
}

// A ball touches only where the surface is nearest: not at a point behind the tangent plane of a nearer one.
static void touch_balls(SolidAndMesh *pair)
{
    ContactSearch *search = pair->search;
    const NearPoint *points = search->scratch->nearest.items, *end = points + search->scratch->nearest.count;
    const NearPoint *nearest[2] = {points, points};
    for (const NearPoint *point = points; point < end; point++)
        if (nearest[point->end]->end != point->end || point->distance < nearest[point->end]->distance)
            nearest[point->end] = point;
    float epsilon = 0.01f * search->tolerance;
    pair->in_the_open = points < end && !nearest[0]->behind && !nearest[1]->behind;
    for (const NearPoint *point = points; point < end; point++) {
        bool hidden = hides(nearest[point->end], point, epsilon);
        work_charge_loop(hidden ? 0 : search->scratch->nearest.count);
        for (const NearPoint *other = points; point != nearest[point->end] && !hidden && other < end; other++)
            hidden = hides(other, point, epsilon);
        if (hidden)
            continue;
        float separation = point->distance - pair->solid->radius;
        Vec3 center = {0, point->end ? pair->solid->half.y : -pair->solid->half.y, 0};
        search_add_point(search, vec3_add_scaled(center, point->normal, separation / 2 - point->distance),
                         point->normal, separation);
    }
}

bool collide_round_solid(SolidAndMesh *pair)
{
    ConcaveScratch *scratch = pair->search->scratch;
    scratch->nearest.count = 0;
    array_reserve(&scratch->nearest, 2 * scratch->candidates.count);
    Float4 distances = float4_splat(FLT_MAX);
    for (uint32_t first = 0; first < scratch->candidates.count; first += 4) {
        FourTriangles batch;
        place_four(pair, first, &batch);
        if (pair->solid->kind == CONVEX_POINT)
            distances = float4_min(distances, meet_ball(pair, &batch, 0, 0));
        else if (shaft_pierces(&batch, pair->solid->half.y))
            return false;
        else
            distances = float4_min(distances, meet_capsule(pair, &batch));
    }
    float least = float4_smallest(distances);
    if (least < 0.01f * pair->solid->radius)
        return false; // the core is on the surface, and gives no direction
    search_saw(pair->search, least - pair->solid->radius);
    touch_balls(pair);
    return true;
}
