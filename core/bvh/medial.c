// Sphere trees from the medial axis. The spheres are fitted to samples; then the triangles themselves are shared out
// among the finest, cut where they straddle two, and every sphere grows to hold all that is under it.
#include "bvh/cover.h"
#include "bvh/sphere_tree.h"

enum { SAMPLES_A_LEAF = 24, FEWEST_SAMPLES = 1500 };
static const float allowed_growth = 0.1f; // of how far a sphere stands out

typedef struct {
    const Cover *leaves;
    FixedTree tree;
    float shortest; // no piece is cut below this length
    PieceArray *pieces;
    IndexArray owners;
} Sharing;

static void place(Sharing *share, const Piece *part, uint32_t allowance)
{
    uint32_t best = cover_best_sphere(share->leaves, &share->tree, BY_RADIUS, part);
    const CoverSphere *sphere = &share->leaves->spheres.items[best];
    float growth = piece_reach(part, sphere->center) - sphere->radius;
    if (allowance < 2 || piece_length(part) < share->shortest ||
        growth <= allowed_growth * (sphere->radius - sphere->depth)) {
        array_push(share->pieces, *part);
        array_push(&share->owners, best);
        return;
    }
    Piece halves[2];
    piece_halve(part, halves);
    place(share, &halves[0], allowance / 2);
    place(share, &halves[1], allowance / 2);
}

// Returns the leaf of each piece.
static IndexArray share_out(const Cover *leaves, PieceArray *pieces)
{
    const carom_mesh *mesh = leaves->index->mesh;
    float spacing = (float)sqrt(mesh->surface.amount / leaves->samples.count);
    Sharing share = {leaves, cover_tree(leaves, BY_RADIUS), spacing, .pieces = pieces};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Piece whole = piece_of_triangle(mesh, i);
        place(&share, &whole, cutting_allowance(mesh));
    }
    array_free(&share.tree);
    return share.owners;
}

// Merges the cover up to the root. Returns the path to each of its spheres, and keeps each level's centres by path.
static uint32_t *merge_levels(Cover *all, uint32_t depth, Vec3 **centers)
{
    uint32_t count = all->spheres.count, *paths = allocate(uint32_t, count);
    CoverSphere *spheres = duplicate(CoverSphere, all->spheres.items, count);
    if (depth > 0) {
        cover_merge_level(all, paths);
        uint32_t *parent_paths = merge_levels(all, depth - 1, centers), *siblings = allocate(uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            paths[i] = TREE_WIDTH * parent_paths[paths[i]] + siblings[paths[i]]++;
        memory_free(siblings);
        memory_free(parent_paths);
    }
    centers[depth] = allocate(Vec3, 1u << 3 * depth);
    for (uint32_t i = 0; i < count; i++)
        centers[depth][paths[i]] = spheres[i].center;
    memory_free(spheres);
    return paths;
}

static void grow_spheres(SphereTree *tree, const uint32_t *paths, uint32_t depth, Vec3 *const *centers)
{
    for (uint32_t index = 0; index < tree->spheres.count; index++) {
        const Cluster *node = &tree->shape.clusters.items[index];
        const HierarchyItem *items = tree->shape.items.items + node->first;
        Ball sphere = {centers[node->depth][paths[items->index] >> 3 * (depth - node->depth)], 0};
        for (uint32_t i = 0; i < node->count; i++)
            sphere.radius = maxf(sphere.radius, piece_reach(&tree->pieces.items[items[i].index], sphere.center));
        tree->spheres.items[index] = sphere;
    }
}

SphereTree sphere_tree_from_medial_axis(const carom_mesh *mesh, uint32_t depth)
{
    depth = minu(depth, MEDIAL_DEPTH);
    MeshIndex index = mesh_index_build(mesh);
    Cover all = cover_sample(&index, maxu(SAMPLES_A_LEAF << 3 * depth, FEWEST_SAMPLES));
    cover_from_medial_axis(&all, 1u << 3 * depth);
    SphereTree tree = {0};
    IndexArray paths = share_out(&all, &tree.pieces);
    Vec3 *centers[MEDIAL_DEPTH + 1];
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
