// Sphere trees from the medial axis. The spheres are first fitted to samples of the surface. Then each triangle is
// assigned to a leaf, and cut if it straddles two. Last, every sphere grows to hold all that is under it.
#include "bvh/cover.h"
#include "bvh/sphere_tree.h"

// The samples of the surface that each leaf is fitted to, on average.
enum { SAMPLES_PER_LEAF = 24 };

// A shallow tree still takes this many, to find the medial axis.
enum { MIN_SAMPLES = 1500 };

// A piece is not cut if it adds no more than this share to how far its sphere stands out of the solid.
static const float ALLOWED_GROWTH = 0.1f;

typedef struct {
    const Cover *leaves;
    StaticTree tree;
    float shortest; // no piece is cut below this length
    PieceArray *pieces;
    IndexArray owners;
} PieceAssignment;

static void place(PieceAssignment *assignment, const Piece *piece, uint32_t allowance)
{
    uint32_t best = cover_best_sphere(assignment->leaves, &assignment->tree, BY_RADIUS, piece);
    const CoverSphere *sphere = &assignment->leaves->spheres.items[best];
    float growth = piece_reach(piece, sphere->center) - sphere->radius;
    if (allowance < 2 || piece_length(piece) < assignment->shortest ||
        growth <= ALLOWED_GROWTH * (sphere->radius - sphere->depth)) {
        array_push(assignment->pieces, *piece);
        array_push(&assignment->owners, best);
        return;
    }
    Piece halves[2];
    piece_halve(piece, halves);
    place(assignment, &halves[0], allowance / 2);
    place(assignment, &halves[1], allowance / 2);
}

// Returns the leaf of each piece.
static IndexArray assign_pieces(const Cover *leaves, PieceArray *pieces)
{
    const carom_mesh *mesh = leaves->index->mesh;
    float spacing = (float)sqrt(mesh->surface.amount / leaves->samples.count);
    PieceAssignment assignment = {leaves, cover_tree(leaves, BY_RADIUS), spacing, .pieces = pieces};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Piece whole = piece_of_triangle(mesh, i);
        place(&assignment, &whole, max_pieces_per_triangle(mesh));
    }
    array_free(&assignment.tree);
    return assignment.owners;
}

// Merges the cover up to the root. Returns the path to each of its spheres, and keeps each level's centres by path.
static uint32_t *merge_levels(Cover *all, uint32_t depth, Vec3 **centers)
{
    assert(depth <= MEDIAL_DEPTH);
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
    assert(paths);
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
    Cover all = cover_sample(&index, maxu(SAMPLES_PER_LEAF << 3 * depth, MIN_SAMPLES));
    cover_from_medial_axis(&all, 1u << 3 * depth);
    SphereTree tree = {0};
    IndexArray paths = assign_pieces(&all, &tree.pieces);
    Vec3 *centers[MEDIAL_DEPTH + 1];
    uint32_t *leaf_paths = merge_levels(&all, depth, centers);
    array_each (uint32_t, path, &paths)
        *path = leaf_paths[*path];
    sphere_tree_arrange(&tree, paths.items, depth);
    grow_spheres(&tree, paths.items, depth, centers);
    pieces_reorder(&tree.pieces, &tree.shape);
    for (uint32_t level = 0; level <= depth; level++)
        memory_free(centers[level]);
    memory_free(leaf_paths);
    array_free(&paths);
    cover_free(&all);
    mesh_index_free(&index);
    return tree;
}
