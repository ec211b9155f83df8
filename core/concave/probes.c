#include "concave/probes.h"

#include "base/bitset.h"
#include "tree/hierarchy.h"

// The second bounds the time that a mesh of long slivers takes.
enum { LEAF_PROBES = 8, MOST_CANDIDATES = 1 << 24 };

// Probes are some way apart, so the one nearest to a contact may face 25° away from it.
static const float slack_cosine = 0.906f, slack_sine = 0.423f;

typedef struct {
    const carom_mesh *mesh;
    const relief *features;
    dvec3 middle;
    double cell;
    uint32_t sizes[3], most_steps;
    bitset taken;
    probe_tree tree;
} sampler;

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
    float facing = cosine * slack_cosine - sqrtf(maxf(1 - cosine * cosine, 0)) * slack_sine;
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
        const relief_vertex *vertex = &job->features->vertices[i];
        if (vertex->bend >= least_bend)
            offer(job, job->mesh->vertices[i], vertex->normal, sqrtf(maxf(1 - 0.8f * vertex->bend * vertex->bend, 0)));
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

static probe_node fit_node(const probe_tree *tree, const cluster *group, float area_each)
{
    probe_node node = {
        .center = aabb_center(group->box), .work = group->work, .first = group->first, .count = group->count};
    for (const probe *point = tree->probes.items + node.first; point < tree->probes.items + node.first + node.count;
         point++) {
        node.radius = maxf(node.radius, vec3_distance(point->position, node.center));
        node.area = vec3_add_scaled(node.area, point->normal, area_each);
    }
    return node;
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
    array_push(&kept, 0);
    for (uint32_t i = 0; i < kept.count; i++) {
        const cluster *group = &shape.clusters.items[kept.items[i]];
        probe_node node = fit_node(tree, group, area / (float)tree->probes.count);
        node.first_child = kept.count;
        while (group->count > LEAF_PROBES && node.child_count < group->child_count)
            array_push(&kept, group->first_child + node.child_count++);
        array_push(&tree->nodes, node);
    }
    array_free(&kept);
    hierarchy_free(&shape);
}

probe_tree probe_tree_build(const relief *features, float cell)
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
}
