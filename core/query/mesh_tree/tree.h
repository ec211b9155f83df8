// The inside of a carom_tree. A volume is named by its slot, 8 × node + lane. Slot 0 is the root, which is alone in its
// node.
#pragma once

#include "query/mesh_tree/volume.h"

typedef struct {
    uint32_t children[TREE_WIDTH]; // a node, or TREE_LEAF with a triangle
    float size[TREE_WIDTH];        // half the diagonal of the box around what is under each
    float work[TREE_WIDTH];        // see cost_model.h
    uint32_t count;
} TreeNode;

struct carom_tree {
    carom_mesh *mesh;
    const VolumeKind *kind;
    TreeNode *nodes;
    char *volumes; // for each node, measured from the middle of the mesh
    Vec3 alpha;
    bool has_cut_triangles; // so several leaves may name the same triangle
};

static inline void *tree_volumes(const carom_tree *tree, uint32_t node)
{
    return tree->volumes + node * tree->kind->size;
}
