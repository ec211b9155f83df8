#include "shapes/cooking/active_features.h"

#include "base/work_meter.h"

// A triangle with no area owns nothing, so its neighbours must.
static bool has_area(const Facet *face)
{
    return vec3_length_squared(face->normal) > 0;
}

// The corner that lies across a half-edge's triangle from it.
static uint32_t half_edge_opposite(const carom_mesh *mesh, uint32_t half_edge)
{
    return mesh->triangles[half_edge / 3].corners[(half_edge + 2) % 3];
}

static Dvec3 edge_vector(const carom_mesh *mesh, uint32_t half_edge)
{
    return dvec3_sub(mesh->vertices[half_edge_end(mesh, half_edge)], mesh->vertices[half_edge_start(mesh, half_edge)]);
}

// Whether other triangles go on level beyond an edge that they do not share, as at a T-junction or a crack. It probes
// at a tenth, a half and nine tenths of the edge.
static bool is_t_junction(const MeshIndex *index, uint32_t half_edge, Vec3 normal)
{
    Dvec3 start = index->mesh->vertices[half_edge_start(index->mesh, half_edge)];
    Dvec3 edge = edge_vector(index->mesh, half_edge),
          step = dvec3_scale(dvec3_cross(edge, widen(normal)), T_JUNCTION_STEP);
    for (int tenths = 1; tenths < 10; tenths += 4) {
        Dvec3 beyond = dvec3_add(dvec3_add_scaled(start, edge, 0.1 * tenths), step);
        if (mesh_index_closest(index, beyond, T_JUNCTION_TOLERANCE * dvec3_length(step)).triangle == NONE)
            return false;
    }
    return true;
}

// The bend of an edge as if the mesh were open, but negative if the edge is concave from the front.
static float edge_fold(const MeshIndex *index, const ActiveFeatures *features, uint32_t half_edge)
{
    const Facet *face = &features->facets[half_edge / 3];
    uint32_t twin = index->mesh->twins[half_edge];
    if (!has_area(face))
        return 0;
    if (twin == NONE || !has_area(&features->facets[twin / 3]))
        return is_t_junction(index, half_edge, face->normal) ? 0 : 1;
    Vec3 own = face->normal, other = features->facets[twin / 3].normal;
    float sine = vec3_dot(vec3_cross(own, other), narrow(dvec3_unit(edge_vector(index->mesh, half_edge))));
    if (vec3_dot(own, other) <= 0)
        return sine < -FLAT_BEND ? -1 : 1;
    return fabsf(sine) > FLAT_BEND ? sine : 0;
}

// Adds a face to its vertex's normal and bend. The weight is the chord of the face's angle there, so the normal hardly
// depends on the triangulation.
static void add_corner(const carom_mesh *mesh, ActiveFeatures *features, uint32_t half_edge)
{
    uint32_t start = half_edge_start(mesh, half_edge), end = half_edge_end(mesh, half_edge);
    Dvec3 here = mesh->vertices[start], next = dvec3_unit(dvec3_sub(mesh->vertices[end], here));
    Dvec3 before = dvec3_unit(dvec3_sub(mesh->vertices[half_edge_opposite(mesh, half_edge)], here));
    FeatureVertex *vertex = &features->vertices[start];
    vertex->normal =
        vec3_add_scaled(vertex->normal, features->facets[half_edge / 3].normal, (float)dvec3_distance(next, before));
    vertex->bend = maxf(vertex->bend, features->bends[half_edge]);
    features->vertices[end].bend = maxf(features->vertices[end].bend, features->bends[half_edge]);
}

// A counting sort: it counts each vertex's neighbours, and then fills each run from its end.
static void list_neighbours(const carom_mesh *mesh, ActiveFeatures *features)
{
    FeatureVertex *vertices = features->vertices;
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        vertices[half_edge_start(mesh, half_edge)].first_neighbour++;
        vertices[half_edge_end(mesh, half_edge)].first_neighbour += mesh->twins[half_edge] == NONE;
    }
    for (uint32_t i = 1; i <= mesh->vertex_count; i++)
        vertices[i].first_neighbour += vertices[i - 1].first_neighbour;
    features->neighbours = allocate(uint32_t, vertices[mesh->vertex_count].first_neighbour);
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        uint32_t start = half_edge_start(mesh, half_edge), end = half_edge_end(mesh, half_edge);
        features->neighbours[--vertices[start].first_neighbour] = end;
        if (mesh->twins[half_edge] == NONE)
            features->neighbours[--vertices[end].first_neighbour] = start;
    }
}

static void assign_owners(const carom_mesh *mesh, ActiveFeatures *features)
{
    bool *taken = allocate(bool, mesh->vertex_count);
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        Facet *face = &features->facets[half_edge / 3];
        if (!has_area(face))
            continue;
        uint32_t vertex = half_edge_start(mesh, half_edge), twin = mesh->twins[half_edge], bit = 1u << half_edge % 3;
        bool bends = features->bends[half_edge] > 0;
        face->active_edges |= bends && (twin > half_edge || !has_area(&features->facets[twin / 3])) ? bit : 0;
        face->vertices |= taken[vertex] ? 0 : bit;
        face->active_vertices |= !taken[vertex] && features->vertices[vertex].bend > 0 ? bit : 0;
        taken[vertex] = true;
    }
    memory_free(taken);
}

ActiveFeatures active_features_build(const MeshIndex *index, bool solid)
{
    const carom_mesh *mesh = index->mesh;
    ActiveFeatures features = {.mesh = mesh,
                               .solid = solid,
                               .facets = allocate(Facet, mesh->triangle_count),
                               .bends = allocate(float, 3 * (size_t)mesh->triangle_count),
                               .vertices = allocate(FeatureVertex, mesh->vertex_count + 1)};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Triangle face = mesh_triangle(mesh, i);
        features.facets[i].normal = narrow(dvec3_unit_or(triangle_cross(&face), (Dvec3){0}));
    }
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        float fold = edge_fold(index, &features, half_edge);
        features.bends[half_edge] = solid ? maxf(fold, 0) : fabsf(fold);
        features.facets[half_edge / 3].concave_edges |= (uint32_t)(fold < 0) << half_edge % 3;
        features.facets[half_edge / 3].sharp_edges |= (uint32_t)(fabsf(fold) > SHARP_BEND) << half_edge % 3;
        add_corner(mesh, &features, half_edge);
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        features.vertices[i].normal = vec3_unit(features.vertices[i].normal);
    list_neighbours(mesh, &features);
    assign_owners(mesh, &features);
    return features;
}

void active_features_free(ActiveFeatures *features)
{
    memory_free(features->facets);
    memory_free(features->bends);
    memory_free(features->vertices);
    memory_free(features->neighbours);
}

// Whether the sine of the offset's angle out of the plane across `direction` is over `allowance`.
static bool lies_ahead(Dvec3 offset, Vec3 direction, float allowance)
{
    double ahead = dvec3_dot(offset, widen(direction));
    return ahead > 0 && ahead * ahead > allowance * allowance * dvec3_length_squared(offset);
}

bool vertex_is_active(const ActiveFeatures *features, uint32_t vertex, Vec3 direction, float leeway)
{
    assert(vertex < features->mesh->vertex_count);
    assert(leeway >= 0 && leeway <= 1);
    const FeatureVertex *feature = &features->vertices[vertex];
    if (feature->bend == 0 || (features->solid && vec3_dot(feature->normal, direction) <= 0))
        return false;
    work_charge_loop(feature[1].first_neighbour - feature[0].first_neighbour);
    const Dvec3 *places = features->mesh->vertices;
    float allowance = allowed_sine(feature->bend, leeway);
    for (uint32_t i = feature[0].first_neighbour; i < feature[1].first_neighbour; i++)
        if (lies_ahead(dvec3_sub(places[features->neighbours[i]], places[vertex]), direction, allowance))
            return false;
    return true;
}

bool edge_is_active(const ActiveFeatures *features, uint32_t half_edge, Vec3 direction, float leeway)
{
    assert(half_edge < 3 * features->mesh->triangle_count);
    assert(leeway >= 0 && leeway <= 1);
    const carom_mesh *mesh = features->mesh;
    if (features->bends[half_edge] == 0)
        return false;
    uint32_t sides[2] = {half_edge, mesh->twins[half_edge]};
    Dvec3 edge = edge_vector(mesh, half_edge), start = mesh->vertices[half_edge_start(mesh, half_edge)];
    double inverse_squared = 1 / dvec3_length_squared(edge);
    float allowance = allowed_sine(features->bends[half_edge], leeway), outwards = 0;
    for (int i = 0; i < 2 && sides[i] != NONE; i++) {
        Dvec3 to_opposite = dvec3_sub(mesh->vertices[half_edge_opposite(mesh, sides[i])], start);
        if (lies_ahead(dvec3_add_scaled(to_opposite, edge, -dvec3_dot(to_opposite, edge) * inverse_squared), direction,
                       allowance))
            return false;
        outwards += vec3_dot(features->facets[sides[i] / 3].normal, direction);
    }
    return !features->solid || outwards > -BACKWARDS_TOLERANCE * features->bends[half_edge];
}
