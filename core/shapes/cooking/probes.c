#include "shapes/cooking/probes.h"

#include "base/bitset.h"
#include "base/work_meter.h"
#include "bvh/hierarchy.h"

// The second bounds the time that a mesh of long slivers takes.
enum { LEAF_PROBES = 8, MOST_CANDIDATES = 1 << 24 };

// Probes are some way apart, so the one nearest to a contact may face 25° away from it.
static const float slack_cosine = 0.906f, slack_sine = 0.423f;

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

// `cosine` is that of the angle between the normal and the faces around the point.
static void offer(Sampler *job, Dvec3 point, Vec3 normal, float cosine)
{
    Dvec3 place = dvec3_scale(dvec3_sub(point, job->mesh->low), 1 / job->cell);
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell = cell * job->sizes[axis] + (uint32_t)clampd(dvec3_at(place, axis), 0, job->sizes[axis] - 1);
    if (bitset_has(&job->taken, cell))
        return;
    bitset_add(&job->taken, cell);
    float facing = cosine * slack_cosine - sine_from(cosine) * slack_sine;
    array_push(&job->tree.probes, (Probe){narrow(dvec3_sub(point, job->middle)), normal, facing});
}

static uint32_t steps_over(const Sampler *job, double length)
{
    return (uint32_t)mind(1.6 * length / job->cell + 1, job->most_steps);
}

static void offer_line(Sampler *job, Dvec3 start, Dvec3 end, Vec3 normal, float cosine)
{
    uint32_t steps = steps_over(job, dvec3_distance(start, end));
    work_charge(steps);
    for (uint32_t i = 0; i < steps; i++)
        offer(job, dvec3_lerp(start, end, (i + 0.5) / steps), normal, cosine);
}

static void offer_vertices(Sampler *job, float least_bend)
{
    for (uint32_t i = 0; i < job->mesh->vertex_count; i++) {
        const FeatureVertex *vertex = &job->features->vertices[i];
        if (vertex->bend >= least_bend)
            offer(job, job->mesh->vertices[i], vertex->normal, sine_from(0.9f * vertex->bend));
    }
}

static void offer_ridges(Sampler *job)
{
    const carom_mesh *mesh = job->mesh;
    const Facet *facets = job->features->facets;
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        uint32_t twin = mesh->twins[half_edge];
        if (job->features->bends[half_edge] < SHARP_BEND || twin < half_edge)
            continue;
        Vec3 own = facets[half_edge / 3].normal;
        Vec3 normal = twin == NONE ? own : vec3_unit_or(vec3_add(own, facets[twin / 3].normal), own);
        offer_line(job, mesh->vertices[half_edge_start(mesh, half_edge)],
                   mesh->vertices[half_edge_end(mesh, half_edge)], normal, twin == NONE ? 0 : vec3_dot(normal, own));
    }
}

// In rows along the longest edge.
static void offer_face(Sampler *job, uint32_t index)
{
    Triangle face = mesh_triangle(job->mesh, index);
    Dvec3 lengths = {dvec3_distance(face.corners[0], face.corners[1]), dvec3_distance(face.corners[1], face.corners[2]),
                     dvec3_distance(face.corners[2], face.corners[0])};
    int base = dvec3_largest_axis(lengths);
    Dvec3 apex = face.corners[(base + 2) % 3];
    uint32_t rows = steps_over(job, dvec3_length(triangle_cross(&face)) / dvec3_largest(lengths));
    for (uint32_t row = 0; row < rows; row++) {
        double up = (row + 1.0 / 3) / rows;
        offer_line(job, dvec3_lerp(face.corners[base], apex, up), dvec3_lerp(face.corners[(base + 1) % 3], apex, up),
                   job->features->facets[index].normal, 1);
    }
}

static void set_lanes(Vec3x4 *lanes, uint32_t lane, Vec3 value)
{
    lanes->x[lane] = value.x;
    lanes->y[lane] = value.y;
    lanes->z[lane] = value.z;
}

static void fit_node(ProbeTree *tree, uint32_t index, const Cluster *group, float area_each)
{
    const Probe *first = tree->probes.items + group->first, *end = first + group->count;
    Vec3 center = aabb_center(group->box), sum = {0};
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
        (ProbeNode){group->first, group->count, .area = vec3_scale(sum, area_each), .work = group->work};
    ProbeBounds *bounds = &tree->bounds.items[index / 4];
    set_lanes(&bounds->centers, index % 4, center);
    set_lanes(&bounds->axes, index % 4, axis);
    bounds->radii[index % 4] = radius;
    bounds->cone_cosines[index % 4] = cone;
    bounds->cone_sines[index % 4] = sine_from(cone);
}

// Makes room for some siblings, from a multiple of four.
static void add_nodes(ProbeTree *tree, IndexArray *clusters, uint32_t first_cluster, uint32_t count)
{
    for (uint32_t i = 0; i < count || i % 4; i++) {
        array_push(clusters, i < count ? first_cluster + i : NONE);
        array_push(&tree->nodes, (ProbeNode){0});
        if (i % 4 == 0)
            array_push(&tree->bounds, (ProbeBounds){0});
    }
}

// Sorts the probes into the order of the hierarchy, and keeps its clusters down to those of a few probes.
static void arrange(ProbeTree *tree, float cell, float area)
{
    Hierarchy shape = {0};
    for (uint32_t i = 0; i < tree->probes.count; i++)
        array_push(&shape.items, (HierarchyItem){aabb_around(tree->probes.items[i].position, vec3_splat(cell / 2)), i});
    hierarchy_begin(&shape);
    hierarchy_divide(&shape);
    hierarchy_measure(&shape);
    Probe *unsorted = duplicate(Probe, tree->probes.items, tree->probes.count);
    for (uint32_t i = 0; i < tree->probes.count; i++)
        tree->probes.items[i] = unsorted[shape.items.items[i].index];
    memory_free(unsorted);

    IndexArray kept = {0};
    add_nodes(tree, &kept, 0, 1);
    for (uint32_t i = 0; i < kept.count; i++) {
        if (kept.items[i] == NONE)
            continue;
        const Cluster *group = &shape.clusters.items[kept.items[i]];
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

ProbeTree probe_tree_build(const ActiveFeatures *features, float cell)
{
    const carom_mesh *mesh = features->mesh;
    Sampler job = {mesh, features, mesh_middle(mesh), cell, .most_steps = 1 + MOST_CANDIDATES / mesh->triangle_count};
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

void probe_tree_free(ProbeTree *tree)
{
    array_free(&tree->probes);
    array_free(&tree->nodes);
    array_free(&tree->bounds);
}
