#include "shapes/cooking/probes.h"

#include "base/bitset.h"
#include "base/work_meter.h"
#include "bvh/hierarchy.h"
#include "shapes/cooking/tuning.h"

typedef struct {
    const carom_mesh *mesh;
    const ActiveFeatures *features;
    Dvec3 middle;
    double cell;
    uint32_t sizes[3], most_steps;
    Bitset taken;
    ProbeTree tree;
} Sampler;

static float sine_from(float cosine)
{
    return sqrtf(maxf(1 - cosine * cosine, 0));
}

// Adds a probe if its cell has none. `cosine` is that of the angle between the normal and the faces around the point;
// the cone is that angle plus the spread, by cos(a + b) = cos a cos b - sin a sin b.
static void offer(Sampler *sampler, Dvec3 point, Vec3 normal, float cosine)
{
    Dvec3 place = dvec3_scale(dvec3_sub(point, sampler->mesh->low), 1 / sampler->cell);
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell = cell * sampler->sizes[axis] + (uint32_t)clampd(dvec3_at(place, axis), 0, sampler->sizes[axis] - 1);
    if (bitset_has(&sampler->taken, cell))
        return;
    bitset_add(&sampler->taken, cell);
    float facing = cosine * PROBE_SPREAD_COSINE - sine_from(cosine) * PROBE_SPREAD_SINE;
    array_push(&sampler->tree.probes, (Probe){narrow(dvec3_sub(point, sampler->middle)), normal, facing});
}

static uint32_t steps_over(const Sampler *sampler, double length)
{
    return (uint32_t)mind(PROBE_STEPS_PER_CELL * length / sampler->cell + 1, sampler->most_steps);
}

static void offer_line(Sampler *sampler, Dvec3 start, Dvec3 end, Vec3 normal, float cosine)
{
    uint32_t steps = steps_over(sampler, dvec3_distance(start, end));
    work_charge(steps);
    for (uint32_t i = 0; i < steps; i++)
        offer(sampler, dvec3_lerp(start, end, (i + 0.5) / steps), normal, cosine);
}

static void offer_vertices(Sampler *sampler, float least_bend)
{
    for (uint32_t i = 0; i < sampler->mesh->vertex_count; i++) {
        const FeatureVertex *vertex = &sampler->features->vertices[i];
        if (vertex->bend >= least_bend)
            offer(sampler, sampler->mesh->vertices[i], vertex->normal, sine_from(VERTEX_CONE_SHARE * vertex->bend));
    }
}

static void offer_sharp_edges(Sampler *sampler)
{
    const carom_mesh *mesh = sampler->mesh;
    const Facet *facets = sampler->features->facets;
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        uint32_t twin = mesh->twins[half_edge];
        if (sampler->features->bends[half_edge] < SHARP_BEND || twin < half_edge)
            continue;
        Vec3 own = facets[half_edge / 3].normal;
        Vec3 normal = twin == NONE ? own : vec3_unit_or(vec3_add(own, facets[twin / 3].normal), own);
        offer_line(sampler, mesh->vertices[half_edge_start(mesh, half_edge)],
                   mesh->vertices[half_edge_end(mesh, half_edge)], normal, twin == NONE ? 0 : vec3_dot(normal, own));
    }
}

// Offers points in rows that are parallel to the longest edge.
static void offer_face(Sampler *sampler, uint32_t index)
{
    Triangle face = mesh_triangle(sampler->mesh, index);
    Dvec3 lengths = {dvec3_distance(face.corners[0], face.corners[1]), dvec3_distance(face.corners[1], face.corners[2]),
                     dvec3_distance(face.corners[2], face.corners[0])};
    int base = dvec3_largest_axis(lengths);
    Dvec3 apex = face.corners[(base + 2) % 3];
    uint32_t rows = steps_over(sampler, dvec3_length(triangle_cross(&face)) / dvec3_largest(lengths));
    for (uint32_t row = 0; row < rows; row++) {
        double up = (row + 1.0 / 3) / rows;
        offer_line(sampler, dvec3_lerp(face.corners[base], apex, up),
                   dvec3_lerp(face.corners[(base + 1) % 3], apex, up), sampler->features->facets[index].normal, 1);
    }
}

static void set_lanes(Vec3x4 *lanes, uint32_t lane, Vec3 value)
{
    assert(lane < 4);
    lanes->x[lane] = value.x;
    lanes->y[lane] = value.y;
    lanes->z[lane] = value.z;
}

static void fit_node(ProbeTree *tree, uint32_t index, const Cluster *cluster, float area_each)
{
    const Probe *first = tree->probes.items + cluster->first, *end = first + cluster->count;
    Vec3 center = aabb_center(cluster->box), sum = {0};
    float radius = 0, cone = 1;
    for (const Probe *point = first; point < end; point++) {
        radius = maxf(radius, vec3_distance(point->position, center));
        sum = vec3_add(sum, point->normal);
    }
    Vec3 axis = vec3_unit(sum);
    for (const Probe *point = first; point < end; point++) {
        float cosine = vec3_dot(point->normal, axis);
        float widened = cosine * point->facing - sine_from(cosine) * sine_from(point->facing);
        cone = minf(cone, cosine < -point->facing ? -1 : widened);
    }
    tree->nodes.items[index] =
        (ProbeNode){cluster->first, cluster->count, .area = vec3_scale(sum, area_each), .work = cluster->work};
    ProbeBounds *bounds = &tree->bounds.items[index / 4];
    set_lanes(&bounds->centers, index % 4, center);
    set_lanes(&bounds->axes, index % 4, axis);
    bounds->radii[index % 4] = radius;
    bounds->cone_cosines[index % 4] = cone;
    bounds->cone_sines[index % 4] = sine_from(cone);
}

// Appends some siblings, padded to a multiple of four.
static void add_nodes(ProbeTree *tree, IndexArray *clusters, uint32_t first_cluster, uint32_t count)
{
    for (uint32_t i = 0; i < count || i % 4; i++) {
        array_push(clusters, i < count ? first_cluster + i : NONE);
        array_push(&tree->nodes, (ProbeNode){0});
        if (i % 4 == 0)
            array_push(&tree->bounds, (ProbeBounds){0});
    }
}

// Sorts the probes into the order of a hierarchy, and keeps its clusters down to those of LEAF_PROBES.
static void build_tree(ProbeTree *tree, float cell, float area)
{
    assert(tree->probes.count > 0);
    Hierarchy hierarchy = {0};
    for (uint32_t i = 0; i < tree->probes.count; i++)
        array_push(&hierarchy.items,
                   (HierarchyItem){aabb_around(tree->probes.items[i].position, vec3_splat(cell / 2)), i});
    hierarchy_begin(&hierarchy);
    hierarchy_divide(&hierarchy);
    hierarchy_measure(&hierarchy);
    Probe *unsorted = duplicate(Probe, tree->probes.items, tree->probes.count);
    for (uint32_t i = 0; i < tree->probes.count; i++)
        tree->probes.items[i] = unsorted[hierarchy.items.items[i].index];
    memory_free(unsorted);

    IndexArray kept = {0};
    add_nodes(tree, &kept, 0, 1);
    for (uint32_t i = 0; i < kept.count; i++) {
        if (kept.items[i] == NONE)
            continue;
        const Cluster *cluster = &hierarchy.clusters.items[kept.items[i]];
        fit_node(tree, i, cluster, area / (float)tree->probes.count);
        if (cluster->count > LEAF_PROBES) {
            tree->nodes.items[i].first_child = kept.count;
            tree->nodes.items[i].child_count = cluster->child_count;
            add_nodes(tree, &kept, cluster->first_child, cluster->child_count);
        }
    }
    array_free(&kept);
    hierarchy_free(&hierarchy);
}

ProbeTree probe_tree_build(const ActiveFeatures *features, float cell)
{
    assert(cell > 0);
    const carom_mesh *mesh = features->mesh;
    Sampler sampler = {mesh, features, mesh_middle(mesh), cell,
                       .most_steps = 1 + MAX_PROBE_CANDIDATES / mesh->triangle_count};
    for (int axis = 0; axis < 3; axis++)
        sampler.sizes[axis] = (uint32_t)(dvec3_at(dvec3_sub(mesh->high, mesh->low), axis) / cell) + 1;
    bitset_cover(&sampler.taken, sampler.sizes[0] * sampler.sizes[1] * sampler.sizes[2]);
    offer_vertices(&sampler, SHARP_BEND);
    offer_sharp_edges(&sampler);
    offer_vertices(&sampler, 0);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        offer_face(&sampler, i);
    array_free(&sampler.taken);
    build_tree(&sampler.tree, cell, (float)mesh->surface.amount);
    return sampler.tree;
}

void probe_tree_free(ProbeTree *tree)
{
    array_free(&tree->probes);
    array_free(&tree->nodes);
    array_free(&tree->bounds);
}
