#include "query/mesh_tree/tree.h"

#include "base/error.h"
#include "bvh/sphere_tree.h"

static SphereTree whole_triangles(const carom_mesh *mesh, uint32_t depth)
{
    (void)depth;
    SphereTree start = {0};
    array_resize(&start.pieces, mesh->triangle_count);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        start.pieces.items[i] = piece_of_triangle(mesh, i);
    start.shape = pieces_hierarchy(&start.pieces);
    return start;
}

static const struct {
    const VolumeKind *volume;
    SphereTree (*begin)(const carom_mesh *mesh, uint32_t depth); // the pieces, and any levels that it lays out itself
} types[] = {
    [CAROM_TREE_OCTREE] = {&sphere_volume, sphere_tree_from_octree},
    [CAROM_TREE_MEDIAL] = {&sphere_volume, sphere_tree_from_medial_axis},
    [CAROM_TREE_AABB] = {&aabb_volume, whole_triangles},
    [CAROM_TREE_KDOP] = {&kdop_volume, whole_triangles},
    [CAROM_TREE_OBB] = {&obb_volume, whole_triangles},
};

// Fills a node with consecutive clusters, and the nodes after it with theirs, depth first. Returns the next free node.
static uint32_t pack(carom_tree *tree, const SphereTree *source, uint32_t index, uint32_t first, uint32_t count)
{
    assert(count >= 1 && count <= TREE_WIDTH);
    TreeNode *node = &tree->nodes[index];
    void *volumes = tree_volumes(tree, index);
    uint32_t next = index + 1;
    node->count = count;
    for (int lane = 0; lane < (int)count; lane++) {
        const Cluster *child = &source->shape.clusters.items[first + lane];
        const Piece *pieces = source->pieces.items + child->first;
        if (first < source->spheres.count)
            set_sphere(volumes, lane, source->spheres.items[first + lane]);
        else
            tree->kind->fit(volumes, lane, pieces, child->count);
        node->size[lane] = vec3_length(aabb_half(child->box));
        node->work[lane] = child->work;
        node->children[lane] = child->child_count ? next : TREE_LEAF | pieces->triangle;
        if (child->child_count)
            next = pack(tree, source, next, child->first_child, child->child_count);
    }
    return next;
}

typedef struct {
    carom_tree_type type;
    uint32_t depth;
    carom_tree tree;
    SphereTree source;
    carom_tree *made;
} TreeBuild;

static carom_status build(void *context)
{
    TreeBuild *call = context;
    SphereTree *source = &call->source;
    *source = types[call->type].begin(call->tree.mesh, call->depth);
    hierarchy_divide(&source->shape);
    hierarchy_measure(&source->shape);
    pieces_reorder(&source->pieces, &source->shape);
    uint32_t node_count = 1;
    array_each (Cluster, node, &source->shape.clusters)
        node_count += node->child_count > 0;
    carom_tree *tree = &call->tree;
    tree->nodes = allocate(TreeNode, node_count);
    tree->volumes = memory_allocate(node_count, tree->kind->size);
    tree->alpha = source->shape.clusters.items[0].alpha;
    tree->has_cut_triangles = source->pieces.count > tree->mesh->triangle_count;
    pack(tree, source, 0, 0, 1);
    call->made = duplicate(carom_tree, tree, 1);
    return CAROM_OK;
}

carom_tree *carom_tree_create(carom_mesh *mesh, carom_tree_type type, uint32_t depth, carom_error *error)
{
    if (!mesh || (size_t)type >= count_of(types)) {
        error_set(error, CAROM_ERROR_INVALID, mesh ? "type" : "mesh", mesh ? "is not a type of tree" : "is missing");
        return NULL;
    }
    TreeBuild call = {type, depth, .tree = {.mesh = mesh, .kind = types[type].volume}};
    if (guarded(build, &call, error) == CAROM_OK) {
        carom_mesh_retain(mesh);
    } else {
        memory_free(call.tree.nodes);
        memory_free(call.tree.volumes);
    }
    sphere_tree_free(&call.source);
    return call.made;
}

void carom_tree_destroy(carom_tree *tree)
{
    if (!tree)
        return;
    carom_mesh_release(tree->mesh);
    memory_free(tree->nodes);
    memory_free(tree->volumes);
    memory_free(tree);
}

carom_vector carom_tree_alpha(const carom_tree *tree)
{
    return widen(tree->alpha);
}

// In the mesh's own coordinates, and grown by what rounding may have taken.
static carom_tree_volume describe(const carom_tree *tree, uint32_t node, int lane)
{
    carom_tree_volume volume = tree->kind->describe(tree_volumes(tree, node), lane);
    Dvec3 middle = mesh_middle(tree->mesh);
    volume.center = dvec3_add(volume.center, middle);
    if (tree->kind == &sphere_volume)
        volume.radius += 4 * FLT_EPSILON * (mesh_size(tree->mesh) + volume.radius);
    for (int i = 0; tree->kind == &kdop_volume && i < 2 * CAROM_KDOP_SLABS; i++)
        volume.slabs[i / 2][i % 2] += dvec3_dot(middle, widen(kdop_directions[i / 2]));
    return volume;
}

// Returns `count` plus the volumes that lie `levels` under a node's.
static size_t list_level(const carom_tree *tree, uint32_t node, uint32_t levels, carom_tree_volume *volumes,
                         size_t capacity, size_t count)
{
    for (int lane = 0; lane < (int)tree->nodes[node].count; lane++) {
        uint32_t child = tree->nodes[node].children[lane];
        if (levels && !(child & TREE_LEAF))
            count = list_level(tree, child, levels - 1, volumes, capacity, count);
        else if (count++ < capacity)
            volumes[count - 1] = describe(tree, node, lane);
    }
    return count;
}

size_t carom_tree_level(const carom_tree *tree, uint32_t level, carom_tree_volume *volumes, size_t capacity)
{
    return list_level(tree, 0, level, volumes, capacity, 0);
}
