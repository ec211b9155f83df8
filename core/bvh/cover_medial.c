// The finest level of a medial sphere tree (after Hubbard 1996, and Bradshaw and O'Sullivan 2004). Each sample starts
// in the largest Voronoi sphere that touches it from inside; then rounds of the cheapest merges, each followed by a
// little refitting, bring the number down.
#include "base/sort.h"
#include "bvh/cover.h"
#include "geometry/delaunay.h"

enum { REFIT_WITHIN = 2, POLISHES = 4, TRIALS = 50 }; // refitting starts at twice the final number

static void add_edges(KeyArray *edges, Tetrahedron cell)
{
    for (int i = 0; i < 3; i++)
        for (int j = i + 1; j < 4; j++)
            array_push(edges, make_key(cell.corners[i], cell.corners[j]));
}

static Vec3 *sample_normals(const Cover *all)
{
    Vec3 *normals = allocate(Vec3, all->samples.count);
    for (uint32_t i = 0; i < all->samples.count; i++) {
        Dvec3 at = dvec3_add(widen(all->samples.items[i]), all->index->origin);
        Triangle face = mesh_triangle(all->index->mesh, mesh_index_closest(all->index, at, INFINITY).triangle);
        normals[i] = narrow(dvec3_unit(triangle_cross(&face)));
    }
    return normals;
}

// A sample's pole is the farthest Voronoi vertex of its cell on the inner side (Amenta and Bern 1999).
static void move_to_poles(Cover *all, const TetrahedronArray *cells)
{
    const Vec3 *samples = all->samples.items;
    Vec3 *normals = sample_normals(all);
    Dvec3 half = dvec3_sub(all->index->mesh->high, all->index->origin);
    array_each (const Tetrahedron, cell, cells) {
        Dvec3 center = circumcenter(samples, *cell);
        if (!(fabs(center.x) < half.x && fabs(center.y) < half.y && fabs(center.z) < half.z))
            continue;
        for (const uint32_t *corner = cell->corners; corner < cell->corners + 4; corner++) {
            float inward = vec3_dot(normals[*corner], vec3_sub(samples[*corner], narrow(center)));
            if (inward > all->spheres.items[*corner].depth)
                all->spheres.items[*corner] = (CoverSphere){narrow(center), .depth = inward};
        }
    }
    array_each (CoverSphere, sphere, &all->spheres)
        sphere->depth = cover_depth(all, sphere->center);
    memory_free(normals);
}

// Returns the Delaunay edges, which join samples that one sphere may well cover.
static KeyArray start_from_diagram(Cover *all)
{
    TetrahedronArray cells = delaunay_tetrahedra(all->samples.items, all->samples.count);
    KeyArray edges = {0};
    array_each (Tetrahedron, cell, &cells)
        add_edges(&edges, *cell);
    for (uint32_t i = 1; i < all->samples.count; i++) // so that all hang together, even with no diagram
        array_push(&edges, make_key(i - 1, i));
    sort_distinct_keys(&edges);
    if (all->index->mesh->solid)
        move_to_poles(all, &cells);
    array_free(&cells);
    cover_regroup(all);
    return edges;
}

// About the volume that a sphere adds outside the mesh.
static float waste(const CoverSphere *sphere)
{
    return (float)sphere->count * (sphere->radius - sphere->depth);
}

// Centred on one of the two, or between them, where it is given this depth.
static CoverSphere merged(const Cover *all, const CoverSphere *a, const CoverSphere *b, float depth_between)
{
    CoverSphere options[3] = {*a, *b, {vec3_lerp(a->center, b->center, 0.5f), .depth = depth_between}};
    CoverSphere best = {.radius = FLT_MAX};
    for (CoverSphere *option = options; option < options + 3; option++) {
        option->radius = maxf(cover_reach(all, a, option->center), cover_reach(all, b, option->center));
        if (option->radius - option->depth < best.radius - best.depth)
            best = *option;
    }
    best.count = a->count + b->count;
    return best;
}

// As if the surface were the two spheres' own, which spares a search of the mesh.
static float guess_depth_between(const CoverSphere *a, const CoverSphere *b)
{
    float half_apart = vec3_distance(a->center, b->center) / 2, mean = (a->depth + b->depth) / 2;
    return sqrtf(maxf(mean * mean - half_apart * half_apart, 0));
}

// The pairs of spheres that an edge joins.
static KeyArray find_neighbours(const Cover *all, const KeyArray *edges)
{
    KeyArray pairs = {0};
    array_each (uint64_t, edge, edges) {
        uint32_t a = all->owners[*edge >> 32], b = all->owners[(uint32_t)*edge];
        if (a != b)
            array_push(&pairs, make_key(minu(a, b), maxu(a, b)));
    }
    sort_distinct_keys(&pairs);
    return pairs;
}

// Merges up to `wanted` pairs, cheapest first, and no sphere twice.
static void merge_round(Cover *all, const KeyArray *edges, uint32_t wanted)
{
    CoverSphere *spheres = all->spheres.items;
    KeyArray pairs = find_neighbours(all, edges);
    uint64_t *by_cost = allocate(uint64_t, pairs.count);
    for (uint32_t i = 0; i < pairs.count; i++) {
        const CoverSphere *a = &spheres[pairs.items[i] >> 32], *b = &spheres[(uint32_t)pairs.items[i]];
        CoverSphere both = merged(all, a, b, guess_depth_between(a, b));
        by_cost[i] = make_key(float_key(waste(&both) - waste(a) - waste(b)), i);
    }
    sort_keys(by_cost, pairs.count);
    uint32_t *heirs = allocate(uint32_t, all->spheres.count); // one more than the sphere that each has joined
    for (uint32_t i = 0; wanted && i <= pairs.count / 3; i++) {
        uint64_t pair = pairs.items[(uint32_t)by_cost[i]];
        uint32_t a = (uint32_t)(pair >> 32), b = (uint32_t)pair;
        if (heirs[a] || heirs[b])
            continue;
        float depth_between = cover_depth(all, vec3_lerp(spheres[a].center, spheres[b].center, 0.5f));
        spheres[a] = merged(all, &spheres[a], &spheres[b], depth_between);
        heirs[a] = heirs[b] = a + 1;
        wanted--;
    }
    for (uint32_t *owner = all->owners; owner < all->owners + all->samples.count; owner++)
        *owner = heirs[*owner] ? heirs[*owner] - 1 : *owner;
    memory_free(heirs);
    memory_free(by_cost);
    array_free(&pairs);
    cover_regroup(all);
}

void cover_from_medial_axis(Cover *all, uint32_t count)
{
    KeyArray edges = start_from_diagram(all);
    while (all->spheres.count > count) {
        merge_round(all, &edges, minu(all->spheres.count - count, all->spheres.count / 4 + 1));
        if (all->spheres.count <= REFIT_WITHIN * count) {
            cover_recenter(all, TRIALS);
            cover_reassign(all, BY_DEPTH);
        }
    }
    for (int polish = 0; polish < POLISHES; polish++) {
        cover_recenter(all, TRIALS);
        cover_reassign(all, polish < POLISHES / 2 ? BY_DEPTH : BY_RADIUS);
    }
    array_free(&edges);
}
