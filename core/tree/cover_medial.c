// The finest level of a medial sphere tree (after Hubbard 1996, and Bradshaw and O'Sullivan 2004). Each sample starts
// in the largest Voronoi sphere that touches it from inside; then rounds of the cheapest merges, each followed by a
// little refitting, bring the number down.
#include "base/sort.h"
#include "geometry/delaunay.h"
#include "tree/cover.h"

enum { REFIT_WITHIN = 4, POLISHES = 6, TRIALS = 60 }; // refitting starts at 4 times the final number

static void add_edges(key_array *edges, tetrahedron cell)
{
    for (int i = 0; i < 3; i++)
        for (int j = i + 1; j < 4; j++)
            array_push(edges, make_key(cell.corners[i], cell.corners[j]));
}

// Returns the Delaunay edges, which join samples that one sphere may well cover.
static key_array start_at_poles(cover *all)
{
    const carom_mesh *mesh = all->index->mesh;
    tetrahedron_array cells = delaunay_tetrahedra(all->samples.items, all->samples.count);
    dvec3 half = dvec3_scale(dvec3_sub(mesh->high, mesh->low), 0.5);
    key_array edges = {0};
    array_each (tetrahedron, cell, &cells) {
        add_edges(&edges, *cell);
        dvec3 center = circumcenter(all->samples.items, *cell);
        if (!(fabs(center.x) < half.x && fabs(center.y) < half.y && fabs(center.z) < half.z))
            continue;
        float depth = cover_depth(all, narrow(center));
        for (int k = 0; k < 4; k++) {
            cover_sphere *sphere = &all->spheres.items[cell->corners[k]];
            if (depth > sphere->depth)
                *sphere = (cover_sphere){narrow(center), .depth = depth};
        }
    }
    for (uint32_t i = 1; !cells.count && i < all->samples.count; i++) // with no diagram, any chain will do
        array_push(&edges, make_key(i - 1, i));
    array_free(&cells);
    cover_regroup(all);
    return edges;
}

// About the volume that a sphere adds outside the mesh.
static float waste(const cover_sphere *sphere)
{
    return (float)sphere->count * (sphere->radius - sphere->depth);
}

// Centred on one of the two, or between them.
static cover_sphere merged(const cover *all, const cover_sphere *a, const cover_sphere *b)
{
    vec3 middle = vec3_lerp(a->center, b->center, 0.5f);
    cover_sphere best = {.radius = FLT_MAX}, options[3] = {*a, *b, {.center = middle}};
    for (cover_sphere *option = options; option < options + 3; option++) {
        option->radius = maxf(cover_reach(all, a, option->center), cover_reach(all, b, option->center));
        float deepest = minf(a->depth, b->depth) + vec3_distance(a->center, middle);
        if (option == options + 2 && option->radius - deepest < best.radius - best.depth)
            option->depth = cover_depth(all, middle);
        if (option->radius - option->depth < best.radius - best.depth)
            best = *option;
    }
    best.count = a->count + b->count;
    return best;
}

// The pairs of spheres that an edge joins.
static key_array find_neighbours(const cover *all, const key_array *edges)
{
    key_array pairs = {0};
    array_each (uint64_t, edge, edges) {
        uint32_t a = all->owners[*edge >> 32], b = all->owners[(uint32_t)*edge];
        if (a != b)
            array_push(&pairs, make_key(minu(a, b), maxu(a, b)));
    }
    sort_distinct_keys(&pairs);
    return pairs;
}

// Merges up to `wanted` pairs, cheapest first, and no sphere twice. Returns whether there was any.
static bool merge_round(cover *all, const key_array *edges, uint32_t wanted)
{
    cover_sphere *spheres = all->spheres.items;
    key_array pairs = find_neighbours(all, edges);
    uint64_t *by_cost = allocate(uint64_t, pairs.count);
    for (uint32_t i = 0; i < pairs.count; i++) {
        const cover_sphere *a = &spheres[pairs.items[i] >> 32], *b = &spheres[(uint32_t)pairs.items[i]];
        cover_sphere both = merged(all, a, b);
        by_cost[i] = make_key(float_key(waste(&both) - waste(a) - waste(b)), i);
    }
    sort_keys(by_cost, pairs.count);
    uint32_t *heirs = allocate(uint32_t, all->spheres.count); // one more than the sphere that each has joined
    for (uint32_t i = 0; wanted && i <= pairs.count / 3 && i < pairs.count; i++) {
        uint64_t pair = pairs.items[(uint32_t)by_cost[i]];
        uint32_t a = (uint32_t)(pair >> 32), b = (uint32_t)pair;
        if (heirs[a] || heirs[b])
            continue;
        spheres[a] = merged(all, &spheres[a], &spheres[b]);
        heirs[a] = heirs[b] = a + 1;
        wanted--;
    }
    for (uint32_t *owner = all->owners; owner < all->owners + all->samples.count; owner++)
        *owner = heirs[*owner] ? heirs[*owner] - 1 : *owner;
    bool any = pairs.count > 0;
    memory_free(heirs);
    memory_free(by_cost);
    array_free(&pairs);
    cover_regroup(all);
    return any;
}

void cover_from_medial_axis(cover *all, uint32_t count)
{
    key_array edges = start_at_poles(all);
    sort_distinct_keys(&edges);
    while (all->spheres.count > count) {
        if (!merge_round(all, &edges, minu(all->spheres.count - count, all->spheres.count / 4 + 1)))
            break;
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
