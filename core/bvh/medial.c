// Sphere trees from the medial axis. The spheres are fitted to samples; then the triangles themselves are shared out
// among the finest, cut where they straddle two, and every sphere grows to hold all that is under it.
#include "bvh/cover.h"
#include "bvh/sphere_tree.h"

enum { SAMPLES_A_LEAF = 24, FEWEST_SAMPLES = 1500 };
static const float allowed_growth = 0.1f; // of how far a sphere stands out

typedef struct {
    const cover *leaves;
    fixed_tree tree;
    float shortest; // no piece is cut below this length
    piece_array *pieces;
    index_array owners;
} sharing;

static void place(sharing *share, const piece *part, uint32_t allowance)
{
    uint32_t best = cover_best_sphere(share->leaves, &share->tree, BY_RADIUS, part);
    const cover_sphere *sphere = &share->leaves->spheres.items[best];
    float growth = piece_reach(part, sphere->center) - sphere->radius;
    if (allowance < 2 || piece_length(part) < share->shortest ||
        growth <= allowed_growth * (sphere->radius - sphere->depth)) {
        array_push(share->pieces, *part);
        array_push(&share->owners, best);
        return;
    }
    piece halves[2];
    piece_halve(part, halves);
    place(share, &halves[0], allowance / 2);
    place(share, &halves[1], allowance / 2);
}

// Returns the leaf of each piece.
static index_array share_out(const cover *leaves, piece_array *pieces)
{
    const carom_mesh *mesh = leaves->index->mesh;
    float spacing = (float)sqrt(mesh->surface.amount / leaves->samples.count);
    sharing share = {leaves, cover_tree(leaves, BY_RADIUS), spacing, .pieces = pieces};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        piece whole = piece_of_triangle(mesh, i);
        place(&share, &whole, cutting_allowance(mesh));
    }
    array_free(&share.tree);
    return share.owners;
}

// Merges the cover up to the root. Returns the path to each of its spheres, and keeps each level's centres by path.
static uint32_t *merge_levels(cover *all, uint32_t depth, vec3 **centers)
{
    uint32_t count = all->spheres.count, *paths = allocate(uint32_t, count);
    cover_sphere *spheres = duplicate(cover_sphere, all->spheres.items, count);
    if (depth > 0) {
        cover_merge_level(all, paths);
        uint32_t *parent_paths = merge_levels(all, depth - 1, centers), *siblings = allocate(uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            paths[i] = TREE_WIDTH * parent_paths[paths[i]] + siblings[paths[i]]++;
        memory_free(siblings);
        memory_free(parent_paths);
    }
    centers[depth] = allocate(vec3, 1u << 3 * depth);
    for (uint32_t i = 0; i < count; i++)
        centers[depth][paths[i]] = spheres[i].center;
    memory_free(spheres);
    return paths;
}

static void grow_spheres(sphere_tree *tree, const uint32_t *paths, uint32_t depth, vec3 *const *centers)
{
    for (uint32_t index = 0; index < tree->spheres.count; index++) {
        const cluster *node = &tree->shape.clusters.items[index];
        const hierarchy_item *items = tree->shape.items.items + node->first;
        ball sphere = {centers[node->depth][paths[items->index] >> 3 * (depth - node->depth)], 0};
        for (uint32_t i = 0; i < node->count; i++)
            sphere.radius = maxf(sphere.radius, piece_reach(&tree->pieces.items[items[i].index], sphere.center));
        tree->spheres.items[index] = sphere;
    }
}

sphere_tree sphere_tree_from_medial_axis(const carom_mesh *mesh, uint32_t depth)
{
    depth = minu(depth, MEDIAL_DEPTH);
    mesh_index index = mesh_index_build(mesh);
    cover all = cover_sample(&index, maxu(SAMPLES_A_LEAF << 3 * depth, FEWEST_SAMPLES));
    cover_from_medial_axis(&all, 1u << 3 * depth);
    sphere_tree tree = {0};
    index_array paths = share_out(&all, &tree.pieces);
    vec3 *centers[MEDIAL_DEPTH + 1];
    uint32_t *leaf_paths = merge_levels(&all, depth, centers);
    array_each (uint32_t, path, &paths)
        *path = leaf_paths[*path];
    sphere_tree_arrange(&tree, paths.items, depth);
    grow_spheres(&tree, paths.items, depth, centers);
    pieces_follow(&tree.pieces, &tree.shape);
    for (uint32_t level = 0; level <= depth; level++)
        memory_free(centers[level]);
    memory_free(leaf_paths);
    array_free(&paths);
    cover_free(&all);
    mesh_index_free(&index);
    return tree;
}
