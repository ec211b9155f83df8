// Sphere trees by octree. Triangles are cut until each piece lies in one cell, or hardly leaves it.
#include "bvh/sphere_tree.h"

// A piece may stand out of its cell by this share of the cell. Cutting it exactly would make many slivers.
static const float OVERHANG = 0.15f;

typedef struct {
    float cell, cells_across; // the grid is a cube around the origin
    PieceArray *pieces;
    IndexArray paths;
} OctreeGrid;

static Vec3 cell_of(const OctreeGrid *grid, Vec3 point)
{
    Vec3 at = vec3_add(vec3_scale(point, 1 / grid->cell), vec3_splat(grid->cells_across / 2));
    at = vec3_min(vec3_max(at, vec3_splat(0)), vec3_splat(grid->cells_across - 1));
    return (Vec3){floorf(at.x), floorf(at.y), floorf(at.z)};
}

// The cell's Morton code: the bits of its coordinates, interleaved.
static uint32_t path_to(Vec3 cell)
{
    uint32_t path = 0;
    for (int bit = 0; bit < 3 * OCTREE_DEPTH; bit++)
        path |= ((uint32_t)vec3_at(cell, bit % 3) >> bit / 3 & 1) << bit;
    return path;
}

static void place(OctreeGrid *grid, const Piece *piece, uint32_t allowance)
{
    Aabb box = piece_box(piece);
    Vec3 cell = cell_of(grid, aabb_center(box));
    Vec3 center = vec3_scale(vec3_add(cell, vec3_splat(0.5f - grid->cells_across / 2)), grid->cell);
    if (allowance < 2 || aabb_contains(aabb_around(center, vec3_splat((0.5f + OVERHANG) * grid->cell)), box)) {
        array_push(grid->pieces, *piece);
        array_push(&grid->paths, path_to(cell));
        return;
    }
    Piece halves[2];
    piece_halve(piece, halves);
    place(grid, &halves[0], allowance / 2);
    place(grid, &halves[1], allowance / 2);
}

SphereTree sphere_tree_from_octree(const carom_mesh *mesh, uint32_t depth)
{
    depth = minu(depth, OCTREE_DEPTH);
    SphereTree tree = {0};
    float cells_across = (float)(1u << depth), width = (float)dvec3_largest(dvec3_sub(mesh->high, mesh->low));
    OctreeGrid grid = {width / cells_across, cells_across, .pieces = &tree.pieces};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Piece whole = piece_of_triangle(mesh, i);
        place(&grid, &whole, max_pieces_per_triangle(mesh));
    }
    sphere_tree_arrange(&tree, grid.paths.items, depth);
    pieces_reorder(&tree.pieces, &tree.shape);
    for (uint32_t i = 0; i < tree.spheres.count; i++) {
        const Cluster *node = &tree.shape.clusters.items[i];
        tree.spheres.items[i] = pieces_ball(tree.pieces.items + node->first, node->count);
    }
    array_free(&grid.paths);
    return tree;
}
