#include "shapes/cooking/probes.h"

#include "base/bitset.h"
#include "bvh/hierarchy.h"

// The second bounds the time that a mesh of long slivers takes.
enum { LEAF_PROBES = 8, MOST_CANDIDATES = 1 << 24 };

// Probes are some way apart, so the one nearest to a contact may face 25° away from it.
static const float slack_cosine = 0.906f, slack_sine = 0.423f;

typedef struct {
    const carom_mesh *mesh;
    const active_features *features;
    dvec3 middle;
    double cell;
    uint32_t sizes[3], most_steps;
    bitset taken;
    probe_tree tree;
} sampler;

static float sine_from(float cosine)
{
    return sqrtf(maxf(1 - cosine * cosine, 0));
}

// `cosine` is that of the angle between the normal and the faces around the point.
static void offer(sampler *job, dvec3 point, vec3 normal, float cosine)
{
    dvec3 place = dvec3_scale(dvec3_sub(point, job->mesh->low), 1 / job->cell);
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell = cell * job->sizes[axis] + (uint32_t)clampd(dvec3_at(place, axis), 0, job->sizes[axis] - 1);
    if (bitset_has(&job->taken, cell))
        return;
    bitset_add(&job->taken, cell);
    float facing = cosine * slack_cosine - sine_from(cosine) * slack_sine;
    array_push(&job->tree.probes, (probe){narrow(dvec3_sub(point, job->middle)), normal, facing});
}

static uint32_t steps_over(const sampler *job, double length)
{
    return (uint32_t)mind(1.6 * length / job->cell + 1, job->most_steps);
}

static void offer_line(sampler *job, dvec3 start, dvec3 end, vec3 normal, float cosine)
{
    uint32_t steps = steps_over(job, dvec3_distance(start, end));
    for (uint32_t i = 0; i < steps; i++)
        offer(job, dvec3_lerp(start, end, (i + 0.5) / steps), normal, cosine);
}

static void offer_vertices(sampler *job, float least_bend)
{
    for (uint32_t i = 0; i < job->mesh->vertex_count; i++) {
        const feature_vertex *vertex = &job->features->vertices[i];
        if (vertex->bend >= least_bend)
            offer(job, job->mesh->vertices[i], vertex->normal, sine_from(0.9f * vertex->bend));
    }
}

static void offer_ridges(sampler *job)
{
    const carom_mesh *mesh = job->mesh;
    const facet *facets = job->features->facets;
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        uint32_t twin = mesh->twins[half_edge];
        if (job->features->bends[half_edge] < SHARP_BEND || twin < half_edge)
            continue;
        vec3 own = facets[half_edge / 3].normal;
        vec3 normal = twin == NONE ? own : vec3_unit_or(vec3_add(own, facets[twin / 3].normal), own);
        offer_line(job, mesh->vertices[half_edge_start(mesh, half_edge)],
                   mesh->vertices[half_edge_end(mesh, half_edge)], normal, twin == NONE ? 0 : vec3_dot(normal, own));
    }
}

// In rows along the longest edge.
static void offer_face(sampler *job, uint32_t index)
{
    triangle face = mesh_triangle(job->mesh, index);
    dvec3 lengths = {dvec3_distance(face.corners[0], face.corners[1]), dvec3_distance(face.corners[1], face.corners[2]),
                     dvec3_distance(face.corners[2], face.corners[0])};
    int base = dvec3_largest_axis(lengths);
    dvec3 apex = face.corners[(base + 2) % 3];
    uint32_t rows = steps_over(job, dvec3_length(triangle_cross(&face)) / dvec3_largest(lengths));
    for (uint32_t row = 0; row < rows; row++) {
        double up = (row + 1.0 / 3) / rows;
        offer_line(job, dvec3_lerp(face.corners[base], apex, up), dvec3_lerp(face.corners[(base + 1) % 3], apex, up),
                   job->features->facets[index].normal, 1);
    }
}

static void set_lanes(vec3x4 *lanes, uint32_t lane, vec3 value)
{
    lanes->x[lane] = value.x;
    lanes->y[lane] = value.y;
    lanes->z[lane] = value.z;
}

static void fit_node(probe_tree *tree, uint32_t index, const cluster *group, float area_each)
{
    const probe *first = tree->probes.items + group->first, *end = first + group->count;
    vec3 center = aabb_center(group->box), sum = {0};
    float radius = 0, cone = 1;
    for (const probe *point = first; point < end; point++) {
        radius = maxf(radius, vec3_distance(point->position, center));
        sum = vec3_add(sum, point->normal);
    }
    vec3 axis = vec3_unit(sum);
    for (const probe *point = first; point < end; point++) {
        float cosine = vec3_dot(point->normal, axis);
        float widened = cosine * point->facing - sine_from(cosine) * sine_from(point->facing);
        cone = minf(cone, cosine < -point->facing ? -1 : widened);
    }
    tree->nodes.items[index] =
        (probe_node){group->first, group->count, .area = vec3_scale(sum, area_each), .work = group->work};
    probe_bounds *bounds = &tree->bounds.items[index / 4];
    set_lanes(&bounds->centers, index % 4, center);
    set_lanes(&bounds->axes, index % 4, axis);
    bounds->radii[index % 4] = radius;
    bounds->cone_cosines[index % 4] = cone;
    bounds->cone_sines[index % 4] = sine_from(cone);
}

// Makes room for some siblings, from a multiple of four.
static void add_nodes(probe_tree *tree, index_array *clusters, uint32_t first_cluster, uint32_t count)
{
    for (uint32_t i = 0; i < count || i % 4; i++) {
        array_push(clusters, i < count ? first_cluster + i : NONE);
        array_push(&tree->nodes, (probe_node){0});
        if (i % 4 == 0)
            array_push(&tree->bounds, (probe_bounds){0});
    }
}

// Sorts the probes into the order of the hierarchy, and keeps its clusters down to those of a few probes.
static void arrange(probe_tree *tree, float cell, float area)
{
    hierarchy shape = {0};
    for (uint32_t i = 0; i < tree->probes.count; i++)
        array_push(&shape.items,
                   (hierarchy_item){aabb_around(tree->probes.items[i].position, vec3_splat(cell / 2)), i});
    hierarchy_begin(&shape);
    hierarchy_divide(&shape);
    hierarchy_measure(&shape);
    probe *unsorted = duplicate(probe, tree->probes.items, tree->probes.count);
    for (uint32_t i = 0; i < tree->probes.count; i++)
        tree->probes.items[i] = unsorted[shape.items.items[i].index];
    memory_free(unsorted);

    index_array kept = {0};
    add_nodes(tree, &kept, 0, 1);
    for (uint32_t i = 0; i < kept.count; i++) {
        if (kept.items[i] == NONE)
            continue;
        const cluster *group = &shape.clusters.items[kept.items[i]];
        fit_node(tree, i, group, area / (float)tree->probes.count);
        if (group->count > LEAF_PROBES) {
            tree->nodes.items[i].first_child = kept.count;
            tree->nodes.items[i].child_count = group->child_count;
            add_nodes(tree, &kept, group->first_child, group->child_count);
        }
    }
    array_free(&kept);
    hierarchy_free(&shape);
}

probe_tree probe_tree_build(const active_features *features, float cell)
{
    const carom_mesh *mesh = features->mesh;
    sampler job = {mesh, features, mesh_middle(mesh), cell, .most_steps = 1 + MOST_CANDIDATES / mesh->triangle_count};
    for (int axis = 0; axis < 3; axis++)
        job.sizes[axis] = (uint32_t)(dvec3_at(dvec3_sub(mesh->high, mesh->low), axis) / cell) + 1;
    bitset_cover(&job.taken, job.sizes[0] * job.sizes[1] * job.sizes[2]);
    offer_vertices(&job, SHARP_BEND);
    offer_ridges(&job);
    offer_vertices(&job, 0);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        offer_face(&job, i);
    array_free(&job.taken);
    arrange(&job.tree, cell, (float)mesh->surface.amount);
    return job.tree;
}

void probe_tree_free(probe_tree *tree)
{
    array_free(&tree->probes);
    array_free(&tree->nodes);
    array_free(&tree->bounds);
}
