#include "bvh/cover.h"

#include "base/random.h"

static const double depth_error = 0.01; // as a share; it costs fit, never cover

// Even steps through the area, and a low-discrepancy sequence (by the plastic number) within the triangles.
static void sample_faces(cover *all, const carom_mesh *mesh, uint32_t count)
{
    double due = 0.5, u = 0, v = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        triangle face = mesh_triangle(mesh, i);
        due += count * dvec3_length(triangle_cross(&face)) / (2 * mesh->surface.amount);
        while (due >= 1) {
            due -= 1;
            u += 0.7548776662466927 - floor(u + 0.7548776662466927);
            v += 0.5698402909980532 - floor(v + 0.5698402909980532);
            dvec3 point =
                dvec3_lerp(face.corners[0], dvec3_lerp(face.corners[1], face.corners[2], v), sqrt(maxd(u, 0)));
            array_push(&all->samples, narrow(dvec3_sub(point, mesh_middle(mesh))));
        }
    }
}

cover cover_sample(const mesh_index *index, uint32_t count)
{
    const carom_mesh *mesh = index->mesh;
    cover all = {.index = index};
    sample_faces(&all, mesh, count);
    for (uint32_t i = 0; i < mesh->vertex_count;
         i += 1 + 4 * mesh->vertex_count / count) // corners are hardest to cover
        array_push(&all.samples, narrow(dvec3_sub(mesh->vertices[i], mesh_middle(mesh))));
    all.owners = allocate(uint32_t, all.samples.count);
    all.members = allocate(vec3, all.samples.count);
    for (uint32_t i = 0; i < all.samples.count; i++) {
        all.owners[i] = i;
        array_push(&all.spheres, (cover_sphere){.center = all.samples.items[i]});
    }
    return all;
}

void cover_free(cover *all)
{
    array_free(&all->samples);
    array_free(&all->spheres);
    memory_free(all->owners);
    memory_free(all->members);
}

// Also finds the closest point of the surface.
static float measure_depth(const cover *all, vec3 point, vec3 *closest)
{
    if (!all->index->mesh->solid)
        return 0;
    dvec3 at = dvec3_add(widen(point), all->index->origin);
    mesh_point nearest = mesh_index_nearly_closest(all->index, at, depth_error);
    *closest = narrow(dvec3_sub(nearest.closest.point, all->index->origin));
    return (float)maxd(mesh_index_depth(all->index, at, &nearest), 0);
}

float cover_depth(const cover *all, vec3 point)
{
    vec3 closest;
    return measure_depth(all, point, &closest);
}

float cover_reach(const cover *all, const cover_sphere *sphere, vec3 point)
{
    float squared = 0;
    for (uint32_t i = sphere->first; i < sphere->first + sphere->count; i++)
        squared = maxf(squared, vec3_length_squared(vec3_sub(all->members[i], point)));
    return sqrtf(squared);
}

void cover_regroup(cover *all)
{
    cover_sphere *spheres = all->spheres.items;
    uint32_t *numbers = allocate(uint32_t, all->spheres.count), kept = 0, first = 0;
    for (uint32_t i = 0; i < all->samples.count; i++)
        numbers[all->owners[i]]++;
    for (uint32_t i = 0; i < all->spheres.count; i++) {
        uint32_t count = numbers[i];
        numbers[i] = kept;
        if (count)
            spheres[kept++] = (cover_sphere){spheres[i].center, .depth = spheres[i].depth, .first = first};
        first += count;
    }
    all->spheres.count = kept;
    for (uint32_t i = 0; i < all->samples.count; i++) {
        cover_sphere *owner = &spheres[all->owners[i] = numbers[all->owners[i]]];
        all->members[owner->first + owner->count++] = all->samples.items[i];
        owner->radius = maxf(owner->radius, vec3_distance(owner->center, all->samples.items[i]));
    }
    memory_free(numbers);
}

static vec3 random_offset(uint64_t *seed, float size)
{
    float x = (float)random_between(seed, -size, size), y = (float)random_between(seed, -size, size);
    return (vec3){x, y, (float)random_between(seed, -size, size)};
}

// A random search that repeats a move while it works. The surface points that it has met bound a trial's depth, which
// spares most searches of the mesh.
static void recenter(cover *all, cover_sphere *sphere, int trials)
{
    enum { REMEMBERED = 8 };
    vec3 known[REMEMBERED], move = {0};
    for (int i = 0; i < REMEMBERED; i++)
        known[i] = all->members[sphere->first + i * sphere->count / REMEMBERED];
    float step = sphere->radius - sphere->depth;
    for (int trial = 0, searches = 0; trial < trials; trial++) {
        move = vec3_add(vec3_scale(move, 1.5f), random_offset(&all->seed, step));
        vec3 center = vec3_add(sphere->center, move);
        float radius = cover_reach(all, sphere, center), needed = radius - (sphere->radius - sphere->depth);
        float depth = FLT_MAX;
        for (int i = 0; i < REMEMBERED; i++)
            depth = minf(depth, vec3_distance(center, known[i]));
        if (depth > needed)
            depth = measure_depth(all, center, &known[searches++ % REMEMBERED]);
        step *= depth > needed ? 1.3f : 0.96f;
        if (depth > needed)
            *sphere = (cover_sphere){center, radius, depth, sphere->first, sphere->count};
        else
            move = (vec3){0};
    }
}

void cover_recenter(cover *all, int trials)
{
    array_each (cover_sphere, sphere, &all->spheres)
        recenter(all, sphere, trials);
}

static float size_by(cover_rule rule, const cover_sphere *sphere)
{
    return rule == BY_DEPTH ? sphere->depth : sphere->radius;
}

fixed_tree cover_tree(const cover *all, cover_rule rule)
{
    aabb *boxes = allocate(aabb, all->spheres.count);
    for (uint32_t i = 0; i < all->spheres.count; i++)
        boxes[i] = aabb_around(all->spheres.items[i].center, vec3_splat(size_by(rule, &all->spheres.items[i])));
    fixed_tree tree = fixed_tree_build(boxes, all->spheres.count);
    memory_free(boxes);
    return tree;
}

typedef struct {
    const cover_sphere *spheres;
    cover_rule rule;
    const piece *part;
    uint32_t best;
    float excess;
} sphere_search;

static float try_sphere(void *context, uint32_t index, float reach)
{
    sphere_search *search = context;
    const cover_sphere *sphere = &search->spheres[index];
    float excess = piece_reach(search->part, sphere->center) - size_by(search->rule, sphere);
    if (excess >= search->excess)
        return reach;
    search->best = index;
    search->excess = excess;
    return maxf(excess, 0);
}

uint32_t cover_best_sphere(const cover *all, const fixed_tree *tree, cover_rule rule, const piece *part)
{
    sphere_search search = {all->spheres.items, rule, part, 0, FLT_MAX};
    fixed_tree_near(tree, (aabb){part->corners[0], part->corners[0]}, FLT_MAX, try_sphere, &search);
    return search.best;
}

void cover_reassign(cover *all, cover_rule rule)
{
    fixed_tree tree = cover_tree(all, rule);
    for (uint32_t i = 0; i < all->samples.count; i++) {
        vec3 at = all->samples.items[i];
        all->owners[i] = cover_best_sphere(all, &tree, rule, &(piece){.corners = {at, at, at}});
    }
    array_free(&tree);
    cover_regroup(all);
}
