#include "bvh/cover.h"

#include "base/random.h"
#include "base/work_meter.h"

static const double depth_error = 0.01; // as a share; it costs fit, never cover

// Even steps through the area, and a low-discrepancy sequence (by the plastic number) within the triangles.
static void sample_faces(Cover *all, const carom_mesh *mesh, uint32_t count)
{
    double due = 0.5, u = 0, v = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Triangle face = mesh_triangle(mesh, i);
        due += count * dvec3_length(triangle_cross(&face)) / (2 * mesh->surface.amount);
        while (due >= 1) {
            due -= 1;
            u += 0.7548776662466927 - floor(u + 0.7548776662466927);
            v += 0.5698402909980532 - floor(v + 0.5698402909980532);
            Dvec3 point =
                dvec3_lerp(face.corners[0], dvec3_lerp(face.corners[1], face.corners[2], v), sqrt(maxd(u, 0)));
            array_push(&all->samples, narrow(dvec3_sub(point, mesh_middle(mesh))));
        }
    }
}

Cover cover_sample(const MeshIndex *index, uint32_t count)
{
    const carom_mesh *mesh = index->mesh;
    Cover all = {.index = index};
    sample_faces(&all, mesh, count);
    for (uint32_t i = 0; i < mesh->vertex_count;
         i += 1 + 4 * mesh->vertex_count / count) // corners are hardest to cover
        array_push(&all.samples, narrow(dvec3_sub(mesh->vertices[i], mesh_middle(mesh))));
    all.owners = allocate(uint32_t, all.samples.count);
    all.members = allocate(Vec3, all.samples.count);
    for (uint32_t i = 0; i < all.samples.count; i++) {
        all.owners[i] = i;
        array_push(&all.spheres, (CoverSphere){.center = all.samples.items[i]});
    }
    return all;
}

void cover_free(Cover *all)
{
    array_free(&all->samples);
    array_free(&all->spheres);
    memory_free(all->owners);
    memory_free(all->members);
}

// Also finds the closest point of the surface.
static float measure_depth(const Cover *all, Vec3 point, Vec3 *closest)
{
    if (!all->index->mesh->solid)
        return 0;
    Dvec3 at = dvec3_add(widen(point), all->index->origin);
    MeshPoint nearest = mesh_index_nearly_closest(all->index, at, depth_error);
    *closest = narrow(dvec3_sub(nearest.closest.point, all->index->origin));
    return (float)maxd(mesh_index_depth(all->index, at, &nearest), 0);
}

float cover_depth(const Cover *all, Vec3 point)
{
    Vec3 closest;
    return measure_depth(all, point, &closest);
}

float cover_reach(const Cover *all, const CoverSphere *sphere, Vec3 point)
{
    work_charge_loop(sphere->count);
    float squared = 0;
    for (uint32_t i = sphere->first; i < sphere->first + sphere->count; i++)
        squared = maxf(squared, vec3_length_squared(vec3_sub(all->members[i], point)));
    return sqrtf(squared);
}

void cover_regroup(Cover *all)
{
    CoverSphere *spheres = all->spheres.items;
    uint32_t *numbers = allocate(uint32_t, all->spheres.count), kept = 0, first = 0;
    for (uint32_t i = 0; i < all->samples.count; i++)
        numbers[all->owners[i]]++;
    for (uint32_t i = 0; i < all->spheres.count; i++) {
        uint32_t count = numbers[i];
        numbers[i] = kept;
        if (count)
            spheres[kept++] = (CoverSphere){spheres[i].center, .depth = spheres[i].depth, .first = first};
        first += count;
    }
    all->spheres.count = kept;
    for (uint32_t i = 0; i < all->samples.count; i++) {
        CoverSphere *owner = &spheres[all->owners[i] = numbers[all->owners[i]]];
        all->members[owner->first + owner->count++] = all->samples.items[i];
        owner->radius = maxf(owner->radius, vec3_distance(owner->center, all->samples.items[i]));
    }
    memory_free(numbers);
}

static Vec3 random_offset(uint64_t *seed, float size)
{
    float x = (float)random_between(seed, -size, size), y = (float)random_between(seed, -size, size);
    return (Vec3){x, y, (float)random_between(seed, -size, size)};
}

// A random search that repeats a move while it works. The surface points that it has met bound a trial's depth, which
// spares most searches of the mesh.
static void recenter(Cover *all, CoverSphere *sphere, int trials)
{
    enum { REMEMBERED = 8 };
    Vec3 known[REMEMBERED], move = {0};
    for (int i = 0; i < REMEMBERED; i++)
        known[i] = all->members[sphere->first + i * sphere->count / REMEMBERED];
    float step = sphere->radius - sphere->depth;
    for (int trial = 0, searches = 0; trial < trials; trial++) {
        move = vec3_add(vec3_scale(move, 1.5f), random_offset(&all->seed, step));
        Vec3 center = vec3_add(sphere->center, move);
        float radius = cover_reach(all, sphere, center), needed = radius - (sphere->radius - sphere->depth);
        float depth = FLT_MAX;
        for (int i = 0; i < REMEMBERED; i++)
            depth = minf(depth, vec3_distance(center, known[i]));
        if (depth > needed)
            depth = measure_depth(all, center, &known[searches++ % REMEMBERED]);
        step *= depth > needed ? 1.3f : 0.96f;
        if (depth > needed)
            *sphere = (CoverSphere){center, radius, depth, sphere->first, sphere->count};
        else
            move = (Vec3){0};
    }
}

void cover_recenter(Cover *all, int trials)
{
    array_each (CoverSphere, sphere, &all->spheres)
        recenter(all, sphere, trials);
}

static float size_by(CoverRule rule, const CoverSphere *sphere)
{
    return rule == BY_DEPTH ? sphere->depth : sphere->radius;
}

FixedTree cover_tree(const Cover *all, CoverRule rule)
{
    Aabb *boxes = allocate(Aabb, all->spheres.count);
    for (uint32_t i = 0; i < all->spheres.count; i++)
        boxes[i] = aabb_around(all->spheres.items[i].center, vec3_splat(size_by(rule, &all->spheres.items[i])));
    FixedTree tree = fixed_tree_build(boxes, all->spheres.count);
    memory_free(boxes);
    return tree;
}

typedef struct {
    const CoverSphere *spheres;
    CoverRule rule;
    const Piece *part;
    uint32_t best;
    float excess;
} SphereSearch;

static float try_sphere(void *context, uint32_t index, float reach)
{
    SphereSearch *search = context;
    const CoverSphere *sphere = &search->spheres[index];
    float excess = piece_reach(search->part, sphere->center) - size_by(search->rule, sphere);
    if (excess >= search->excess)
        return reach;
    search->best = index;
    search->excess = excess;
    return maxf(excess, 0);
}

uint32_t cover_best_sphere(const Cover *all, const FixedTree *tree, CoverRule rule, const Piece *part)
{
    SphereSearch search = {all->spheres.items, rule, part, 0, FLT_MAX};
    fixed_tree_near(tree, (Aabb){part->corners[0], part->corners[0]}, FLT_MAX, try_sphere, &search);
    return search.best;
}

void cover_reassign(Cover *all, CoverRule rule)
{
    FixedTree tree = cover_tree(all, rule);
    for (uint32_t i = 0; i < all->samples.count; i++) {
        Vec3 at = all->samples.items[i];
        all->owners[i] = cover_best_sphere(all, &tree, rule, &(Piece){.corners = {at, at, at}});
    }
    array_free(&tree);
    cover_regroup(all);
}
