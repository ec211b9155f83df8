// Two polyhedra can first touch only with a vertex on a face or an edge across an edge, and only where each feature is
// locally the farthest towards the other shape. These are Donald's applicability conditions (1987), and "active" here.
// An internal edge of a flat region is never active, so it gives no ghost collision.
#include "collision/mesh/triangle_pairs.h"

#include "collision/mesh/tuning.h"

// A vertex of one mesh, near a triangle of the other.
typedef struct {
    const PlacedMesh *own, *other;
    uint32_t vertex;
    Vec3 point;
    float sense; // 1 if the triangle is a's, so that its normal points from a to b; else -1
} VertexNear;

static void add_point(const MeshPair *pair, Vec3 position, Vec3 normal, float gap)
{
    search_add_point(pair->search, position, normal, gap - pair->skin);
}

// Nearly active features keep a body from rocking. But they may seem to overlap what they only pass by, so a deep point
// gets no leeway.
static float leeway_at(const MeshPair *pair, float gap)
{
    return gap > -pair->border_depth ? 1 : 0;
}

// The vertex is beside the triangle and not over it, so it can touch only this edge or one of its ends.
static void collide_vertex_edge(const MeshPair *pair, const VertexNear *near, const PlacedTriangle *face, int edge)
{
    Vec3 along = triangle_edge(face, edge), offset = vec3_sub(near->point, face->corners[edge]);
    float fraction = clampf(vec3_dot(offset, along) / vec3_length_squared(along), 0, 1);
    Vec3 away = vec3_add_scaled(offset, along, -fraction);
    float gap = vec3_length(away);
    if (gap > pair->reach || gap < pair->epsilon)
        return;
    Vec3 normal = vec3_scale(away, 1 / gap), local = direction_in_mesh(near->other, normal);
    const ActiveFeatures *features = &near->other->model->active_features;
    uint32_t end = features->mesh->triangles[face->index].corners[fraction == 0 ? edge : (edge + 1) % 3];
    bool active = fraction > 0 && fraction < 1 ? edge_is_active(features, 3 * face->index + edge, local, 0)
                                               : vertex_is_active(features, end, local, 0);
    if (active && vertex_is_active(&near->own->model->active_features, near->vertex,
                                   direction_in_mesh(near->own, vec3_negate(normal)), 0))
        add_point(pair, vec3_add_scaled(near->point, away, -0.5f), vec3_scale(normal, near->sense), gap);
}

static void collide_vertex_face(const MeshPair *pair, const VertexNear *near, PlacedTriangle face, float height)
{
    const ActiveFeatures *own = &near->own->model->active_features, *other = &near->other->model->active_features;
    if (fabsf(height) > maxf(pair->reach, pair->depth))
        return;
    Vec3 towards = direction_in_mesh(near->own, vec3_negate(face.normal));
    if (!other->solid && (own->solid ? vec3_dot(towards, own->vertices[near->vertex].normal) : height) < 0) {
        flip_triangle(&face);
        towards = vec3_negate(towards);
        height = -height;
    }
    bool over = height >= -pair->depth && height <= pair->reach;
    for (int edge = 0; edge < 3; edge++) {
        Vec3 outwards = edge_outwards(&face, edge);
        float outside = vec3_dot(vec3_sub(near->point, face.corners[edge]), outwards) / vec3_length(outwards);
        float bend = other->bends[3 * face.index + edge];
        if (outside > maxf(pair->reach, pair->depth))
            return;
        if (outside > pair->epsilon && bend > 0)
            collide_vertex_edge(pair, near, &face, edge);
        // Under a concave edge a vertex projects onto neither face, so the face is widened by half the depth. Near a
        // sharp edge, a deep vertex belongs to the neighbouring face.
        over &= outside <= pair->epsilon + (bend == 0 ? maxf(-height, 0) / 2 : 0);
        over &= bend < SHARP_BEND || -height <= pair->border_depth - outside;
    }
    if (over && vertex_is_active(own, near->vertex, towards, leeway_at(pair, height)))
        add_point(pair, vec3_add_scaled(near->point, face.normal, -height / 2), vec3_scale(face.normal, near->sense),
                  height);
}

static void collide_vertices(const MeshPair *pair, int side, const PlacedTriangle *own, const PlacedTriangle *other,
                             Vec3 heights)
{
    assert(side == 0 || side == 1);
    const ActiveFeatures *features = &pair->meshes[side].model->active_features;
    for (uint32_t active_vertices = features->facets[own->index].active_vertices; active_vertices;) {
        int corner = take_lane(&active_vertices);
        VertexNear near = {&pair->meshes[side], &pair->meshes[!side],
                           features->mesh->triangles[own->index].corners[corner], own->corners[corner], side ? 1 : -1};
        collide_vertex_face(pair, &near, *other, vec3_at(heights, corner));
    }
}

static bool edges_are_active(const MeshPair *pair, uint32_t edge_a, uint32_t edge_b, Vec3 normal, float gap)
{
    const PlacedMesh *a = &pair->meshes[0], *b = &pair->meshes[1];
    float leeway = leeway_at(pair, gap);
    return edge_is_active(&a->model->active_features, edge_a, direction_in_mesh(a, normal), leeway) &&
           edge_is_active(&b->model->active_features, edge_b, direction_in_mesh(b, vec3_negate(normal)), leeway);
}

// The lines a + s u and b + t v are closest at s = ((b - a) × v)·n / |n|² and t = ((b - a) × u)·n / |n|², where n = u ×
// v.
static void collide_edges(const MeshPair *pair, const PlacedTriangle *a, int edge_a, const PlacedTriangle *b,
                          int edge_b)
{
    assert(edge_a >= 0 && edge_a < 3 && edge_b >= 0 && edge_b < 3);
    Vec3 along_a = triangle_edge(a, edge_a), along_b = triangle_edge(b, edge_b), cross = vec3_cross(along_a, along_b);
    Vec3 offset = vec3_sub(b->corners[edge_b], a->corners[edge_a]);
    float squared = vec3_length_squared(cross);
    if (squared <= PARALLEL_MESH_EDGES_SINE_SQUARED * vec3_length_squared(along_a) * vec3_length_squared(along_b))
        return;
    float s = vec3_dot(vec3_cross(offset, along_b), cross) / squared;
    float t = vec3_dot(vec3_cross(offset, along_a), cross) / squared;
    if (minf(s, t) < -EDGE_END_TOLERANCE || maxf(s, t) > 1 + EDGE_END_TOLERANCE)
        return;
    Vec3 normal = vec3_scale(cross, copysignf(1 / sqrtf(squared), vec3_dot(offset, cross)));
    float gap = vec3_dot(offset, normal);
    Vec3 middle = vec3_add_scaled(vec3_add_scaled(a->corners[edge_a], along_a, s), normal, gap / 2);
    uint32_t half_edge_a = 3 * a->index + edge_a, half_edge_b = 3 * b->index + edge_b;
    if (gap <= pair->reach && edges_are_active(pair, half_edge_a, half_edge_b, normal, gap)) {
        add_point(pair, middle, normal, gap);
        return;
    }
    // Edges that have passed through each other near an end are separated sooner by sliding off that end.
    float clearance = minf(minf(s, 1 - s) * vec3_length(along_a), minf(t, 1 - t) * vec3_length(along_b));
    if (gap <= minf(pair->depth, pair->border_depth + clearance) &&
        edges_are_active(pair, half_edge_a, half_edge_b, vec3_negate(normal), -gap))
        add_point(pair, middle, vec3_negate(normal), -gap);
}

static Vec3 heights_over(const PlacedTriangle *face, const PlacedTriangle *ground)
{
    return vec3_sub(corner_heights(face, ground->normal), vec3_splat(vec3_dot(ground->corners[0], ground->normal)));
}

// The distance of a triangle from a plane, given its corners' heights; negative if the plane cuts it.
static float gap_of(Vec3 heights)
{
    return maxf(vec3_smallest(heights), -vec3_largest(heights));
}

void collide_triangle_pair(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b)
{
    Vec3 heights_a = heights_over(a, b), heights_b = heights_over(b, a);
    float gap = maxf(gap_of(heights_a), gap_of(heights_b));
    search_lower_bound(pair->search, maxf(gap, 0));
    if (gap > maxf(pair->reach, pair->depth) ||
        minf(vec3_length_squared(a->normal), vec3_length_squared(b->normal)) == 0)
        return;
    if (gap <= 0)
        add_crossing(pair, a, b, heights_a, heights_b);
    collide_vertices(pair, 0, a, b, heights_a);
    collide_vertices(pair, 1, b, a, heights_b);
    for (uint32_t ridges_a = pair->meshes[0].model->active_features.facets[a->index].active_edges; ridges_a;) {
        int edge_a = take_lane(&ridges_a);
        for (uint32_t ridges_b = pair->meshes[1].model->active_features.facets[b->index].active_edges; ridges_b;)
            collide_edges(pair, a, edge_a, b, take_lane(&ridges_b));
    }
}
