#include "bvh/cover.h"

#include "base/random.h"
#include "base/work_meter.h"

// The search for a centre repeats a move that worked, this much longer.
static const float MOVE_MOMENTUM = 1.5f;

// Its random step grows by this after a success,
static const float STEP_GROWTH = 1.3f;

// and shrinks by this after a failure, which balances at about one success in seven.
static const float STEP_DECAY = 0.96f;

static const double DEPTH_ERROR = 0.01; // as a share of a depth; it loosens the fit, but uncovers nothing

// Takes even steps through the area. Within a triangle, the points follow the additive low-discrepancy sequence of 1/p
// and 1/p², for the plastic number p.
static void sample_faces(Cover *cover, const carom_mesh *mesh, uint32_t count)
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
            array_push(&cover->samples, narrow(dvec3_sub(point, mesh_middle(mesh))));
        }
    }
}

Cover cover_sample(const MeshIndex *index, uint32_t count)
{
    const carom_mesh *mesh = index->mesh;
    Cover cover = {.index = index};
    sample_faces(&cover, mesh, count);
    for (uint32_t i = 0; i < mesh->vertex_count;
         i += 1 + 4 * mesh->vertex_count / count) // corners are hardest to cover
        array_push(&cover.samples, narrow(dvec3_sub(mesh->vertices[i], mesh_middle(mesh))));
    cover.owners = allocate(uint32_t, cover.samples.count);
    cover.members = allocate(Vec3, cover.samples.count);
    for (uint32_t i = 0; i < cover.samples.count; i++) {
        cover.owners[i] = i;
        array_push(&cover.spheres, (CoverSphere){.center = cover.samples.items[i]});
    }
    return cover;
}

void cover_free(Cover *cover)
{
    array_free(&cover->samples);
    array_free(&cover->spheres);
    memory_free(cover->owners);
    memory_free(cover->members);
}

// Returns cover_depth. For a solid, it also gives the closest point of the surface.
static float measure_depth(const Cover *cover, Vec3 point, Vec3 *closest)
{
    if (!cover->index->mesh->solid)
        return 0;
    Dvec3 at = dvec3_add(widen(point), cover->index->origin);
    MeshPoint nearest = mesh_index_nearly_closest(cover->index, at, DEPTH_ERROR);
    *closest = narrow(dvec3_sub(nearest.closest.point, cover->index->origin));
    return (float)maxd(mesh_index_depth(cover->index, at, &nearest), 0);
}

float cover_depth(const Cover *cover, Vec3 point)
{
    Vec3 closest;
    return measure_depth(cover, point, &closest);
}

float cover_reach(const Cover *cover, const CoverSphere *sphere, Vec3 point)
{
    work_charge_loop(sphere->count);
    float squared = 0;
    for (uint32_t i = sphere->first; i < sphere->first + sphere->count; i++)
        squared = maxf(squared, vec3_length_squared(vec3_sub(cover->members[i], point)));
    return sqrtf(squared);
}

void cover_regroup(Cover *cover)
{
    CoverSphere *spheres = cover->spheres.items;
    uint32_t *numbers = allocate(uint32_t, cover->spheres.count), kept = 0, first = 0;
    for (uint32_t i = 0; i < cover->samples.count; i++)
        numbers[cover->owners[i]]++;
    for (uint32_t i = 0; i < cover->spheres.count; i++) {
        uint32_t count = numbers[i];
        numbers[i] = kept;
        if (count)
            spheres[kept++] = (CoverSphere){spheres[i].center, .depth = spheres[i].depth, .first = first};
        first += count;
    }
    cover->spheres.count = kept;
    for (uint32_t i = 0; i < cover->samples.count; i++) {
        CoverSphere *owner = &spheres[cover->owners[i] = numbers[cover->owners[i]]];
        cover->members[owner->first + owner->count++] = cover->samples.items[i];
        owner->radius = maxf(owner->radius, vec3_distance(owner->center, cover->samples.items[i]));
    }
    memory_free(numbers);
}

static Vec3 random_offset(uint64_t *seed, float size)
{
    float x = (float)random_between(seed, -size, size), y = (float)random_between(seed, -size, size);
    return (Vec3){x, y, (float)random_between(seed, -size, size)};
}

// A random search for a centre of less error. The depth of a trial is at most its distance to any known point of the
// surface, which rejects most trials with no search of the mesh.
static void recenter(Cover *cover, CoverSphere *sphere, int trials)
{
    assert(sphere->count > 0);
    enum { REMEMBERED = 8 };
    Vec3 known[REMEMBERED], move = {0};
    for (int i = 0; i < REMEMBERED; i++)
        known[i] = cover->members[sphere->first + i * sphere->count / REMEMBERED];
    float step = sphere->radius - sphere->depth;
    for (int trial = 0, searches = 0; trial < trials; trial++) {
        move = vec3_add(vec3_scale(move, MOVE_MOMENTUM), random_offset(&cover->seed, step));
        Vec3 center = vec3_add(sphere->center, move);
        float radius = cover_reach(cover, sphere, center), needed = radius - (sphere->radius - sphere->depth);
        float depth = FLT_MAX;
        for (int i = 0; i < REMEMBERED; i++)
            depth = minf(depth, vec3_distance(center, known[i]));
        if (depth > needed)
            depth = measure_depth(cover, center, &known[searches++ % REMEMBERED]);
        step *= depth > needed ? STEP_GROWTH : STEP_DECAY;
        if (depth > needed)
            *sphere = (CoverSphere){center, radius, depth, sphere->first, sphere->count};
        else
            move = (Vec3){0};
    }
}

void cover_recenter(Cover *cover, int trials)
{
    array_each (CoverSphere, sphere, &cover->spheres)
        recenter(cover, sphere, trials);
}

static float size_by(CoverRule rule, const CoverSphere *sphere)
{
    return rule == BY_DEPTH ? sphere->depth : sphere->radius;
}

StaticTree cover_tree(const Cover *cover, CoverRule rule)
{
    Aabb *boxes = allocate(Aabb, cover->spheres.count);
    for (uint32_t i = 0; i < cover->spheres.count; i++)
        boxes[i] = aabb_around(cover->spheres.items[i].center, vec3_splat(size_by(rule, &cover->spheres.items[i])));
    StaticTree tree = static_tree_build(boxes, cover->spheres.count);
    memory_free(boxes);
    return tree;
}

typedef struct {
    const CoverSphere *spheres;
    CoverRule rule;
    const Piece *piece;
    uint32_t best;
    float excess;
} SphereSearch;

static float try_sphere(void *context, uint32_t index, float reach)
{
    SphereSearch *search = context;
    const CoverSphere *sphere = &search->spheres[index];
    float excess = piece_reach(search->piece, sphere->center) - size_by(search->rule, sphere);
    if (excess >= search->excess)
        return reach;
    search->best = index;
    search->excess = excess;
    return maxf(excess, 0);
}

uint32_t cover_best_sphere(const Cover *cover, const StaticTree *tree, CoverRule rule, const Piece *piece)
{
    SphereSearch search = {cover->spheres.items, rule, piece, 0, FLT_MAX};
    static_tree_near(tree, (Aabb){piece->corners[0], piece->corners[0]}, FLT_MAX, try_sphere, &search);
    return search.best;
}

void cover_reassign(Cover *cover, CoverRule rule)
{
    StaticTree tree = cover_tree(cover, rule);
    for (uint32_t i = 0; i < cover->samples.count; i++) {
        Vec3 at = cover->samples.items[i];
        cover->owners[i] = cover_best_sphere(cover, &tree, rule, &(Piece){.corners = {at, at, at}});
    }
    array_free(&tree);
    cover_regroup(cover);
}
