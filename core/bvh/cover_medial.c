// The finest level of a medial sphere tree (after Hubbard 1996, and Bradshaw and O'Sullivan 2004). Each sample starts
// in the largest Voronoi sphere that touches it from inside; then rounds of the cheapest merges, each followed by a
// little refitting, bring the number down.
#include "base/sort.h"
#include "bvh/cover.h"
#include "geometry/delaunay.h"

// Spheres are refitted between merges once there are at most this many times the final number.
enum { REFIT_WITHIN = 2 };

// Rounds of refitting after the last merge.
enum { FINAL_REFITS = 4 };

// Trial centres for a sphere in each refit.
enum { LEAF_TRIALS = 50 };

static void add_edges(KeyArray *edges, Tetrahedron cell)
{
    for (int i = 0; i < 3; i++)
        for (int j = i + 1; j < 4; j++)
            array_push(edges, make_key(cell.corners[i], cell.corners[j]));
}

static Vec3 *sample_normals(const Cover *cover)
{
    Vec3 *normals = allocate(Vec3, cover->samples.count);
    for (uint32_t i = 0; i < cover->samples.count; i++) {
        Dvec3 at = dvec3_add(widen(cover->samples.items[i]), cover->index->origin);
        Triangle face = mesh_triangle(cover->index->mesh, mesh_index_closest(cover->index, at, INFINITY).triangle);
        normals[i] = narrow(dvec3_unit(triangle_cross(&face)));
    }
    return normals;
}

// A sample's pole is the farthest Voronoi vertex of its cell on the inner side (Amenta and Bern 1999).
static void move_to_poles(Cover *cover, const TetrahedronArray *cells)
{
    const Vec3 *samples = cover->samples.items;
    Vec3 *normals = sample_normals(cover);
    Dvec3 half = dvec3_sub(cover->index->mesh->high, cover->index->origin);
    array_each (const Tetrahedron, cell, cells) {
        Dvec3 center = circumcenter(samples, *cell);
        if (!(fabs(center.x) < half.x && fabs(center.y) < half.y && fabs(center.z) < half.z))
            continue;
        for (const uint32_t *corner = cell->corners; corner < cell->corners + 4; corner++) {
            float inward = vec3_dot(normals[*corner], vec3_sub(samples[*corner], narrow(center)));
            if (inward > cover->spheres.items[*corner].depth)
                cover->spheres.items[*corner] = (CoverSphere){narrow(center), .depth = inward};
        }
    }
    array_each (CoverSphere, sphere, &cover->spheres)
        sphere->depth = cover_depth(cover, sphere->center);
    memory_free(normals);
}

// Returns the Delaunay edges, which join samples that one sphere may well cover.
static KeyArray start_from_diagram(Cover *cover)
{
    TetrahedronArray cells = delaunay_tetrahedra(cover->samples.items, cover->samples.count);
    KeyArray edges = {0};
    array_each (Tetrahedron, cell, &cells)
        add_edges(&edges, *cell);
    for (uint32_t i = 1; i < cover->samples.count; i++) // these keep the graph connected, even if Qhull failed
        array_push(&edges, make_key(i - 1, i));
    sort_distinct_keys(&edges);
    if (cover->index->mesh->solid)
        move_to_poles(cover, &cells);
    array_free(&cells);
    cover_regroup(cover);
    return edges;
}

// An estimate of the volume that a sphere adds outside the mesh: its share of the area, times its error.
static float waste(const CoverSphere *sphere)
{
    return (float)sphere->count * (sphere->radius - sphere->depth);
}

// The best sphere over both, centred on either or midway. `depth_between` is the depth of the midpoint.
static CoverSphere merged(const Cover *cover, const CoverSphere *a, const CoverSphere *b, float depth_between)
{
    CoverSphere options[3] = {*a, *b, {vec3_lerp(a->center, b->center, 0.5f), .depth = depth_between}};
    CoverSphere best = {.radius = FLT_MAX};
    for (CoverSphere *option = options; option < options + 3; option++) {
        option->radius = maxf(cover_reach(cover, a, option->center), cover_reach(cover, b, option->center));
        if (option->radius - option->depth < best.radius - best.depth)
            best = *option;
    }
    best.count = a->count + b->count;
    return best;
}

// Estimates that depth as if the solid were the union of the two spheres, which needs no search of the mesh.
static float guess_depth_between(const CoverSphere *a, const CoverSphere *b)
{
    float half_apart = vec3_distance(a->center, b->center) / 2, mean = (a->depth + b->depth) / 2;
    return sqrtf(maxf(mean * mean - half_apart * half_apart, 0));
}

// The pairs of spheres that an edge joins.
static KeyArray find_neighbours(const Cover *cover, const KeyArray *edges)
{
    KeyArray pairs = {0};
    array_each (uint64_t, edge, edges) {
        uint32_t a = cover->owners[*edge >> 32], b = cover->owners[(uint32_t)*edge];
        if (a != b)
            array_push(&pairs, make_key(minu(a, b), maxu(a, b)));
    }
    sort_distinct_keys(&pairs);
    return pairs;
}

// Merges up to `wanted` pairs, cheapest first, and no sphere twice.
static void merge_round(Cover *cover, const KeyArray *edges, uint32_t wanted)
{
    CoverSphere *spheres = cover->spheres.items;
    KeyArray pairs = find_neighbours(cover, edges);
    assert(pairs.items && pairs.count > 0); // the edges connect all the samples
    uint64_t *by_cost = allocate(uint64_t, pairs.count);
    for (uint32_t i = 0; i < pairs.count; i++) {
        const CoverSphere *a = &spheres[pairs.items[i] >> 32], *b = &spheres[(uint32_t)pairs.items[i]];
        CoverSphere both = merged(cover, a, b, guess_depth_between(a, b));
        by_cost[i] = make_key(float_key(waste(&both) - waste(a) - waste(b)), i);
    }
    sort_keys(by_cost, pairs.count);
    uint32_t *heirs = allocate(uint32_t, cover->spheres.count); // one more than the sphere that each has joined
    for (uint32_t i = 0; wanted && i <= pairs.count / 3; i++) {
        uint64_t pair = pairs.items[(uint32_t)by_cost[i]];
        uint32_t a = (uint32_t)(pair >> 32), b = (uint32_t)pair;
        if (heirs[a] || heirs[b])
            continue;
        float depth_between = cover_depth(cover, vec3_lerp(spheres[a].center, spheres[b].center, 0.5f));
        spheres[a] = merged(cover, &spheres[a], &spheres[b], depth_between);
        heirs[a] = heirs[b] = a + 1;
        wanted--;
    }
    for (uint32_t *owner = cover->owners; owner < cover->owners + cover->samples.count; owner++)
        *owner = heirs[*owner] ? heirs[*owner] - 1 : *owner;
    memory_free(heirs);
    memory_free(by_cost);
    array_free(&pairs);
    cover_regroup(cover);
}

void cover_from_medial_axis(Cover *cover, uint32_t count)
{
    assert(count > 0);
    KeyArray edges = start_from_diagram(cover);
    while (cover->spheres.count > count) {
        merge_round(cover, &edges, minu(cover->spheres.count - count, cover->spheres.count / 4 + 1));
        if (cover->spheres.count <= REFIT_WITHIN * count) {
            cover_recenter(cover, LEAF_TRIALS);
            cover_reassign(cover, BY_DEPTH);
        }
    }
    for (int polish = 0; polish < FINAL_REFITS; polish++) {
        cover_recenter(cover, LEAF_TRIALS);
        cover_reassign(cover, polish < FINAL_REFITS / 2 ? BY_DEPTH : BY_RADIUS);
    }
    array_free(&edges);
}
