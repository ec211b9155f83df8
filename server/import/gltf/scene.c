// Reads a glTF file: walks the default scene's nodes, and adds each instance of each mesh to the soup.
#include "server/import/formats/formats.h"
#include "server/import/gltf/gltf.h"

typedef struct {
    const Value *json;
    uint32_t parent; // NONE for a root
    bool in_scene;
    Affine world;
} Node;

typedef struct {
    Node *nodes;
    uint32_t *order; // of the nodes, each after its parent
    uint32_t count;
} Hierarchy;

// The accessors of EXT_mesh_gpu_instancing. One that the node lacks has no numbers.
typedef struct {
    GltfAccessor translations, rotations, scales;
    uint32_t count;
} Instances;

static bool read_local_transform(Gltf *gltf, const Value *node, Affine *transform)
{
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (!gltf_read_numbers(gltf, node, "matrix", 16, matrix) ||
        !gltf_read_numbers(gltf, node, "translation", 3, translation) ||
        !gltf_read_numbers(gltf, node, "rotation", 4, rotation) || !gltf_read_numbers(gltf, node, "scale", 3, scale))
        return false;
    *transform =
        value_get(node, "matrix") ? affine_from_columns(matrix, 4) : affine_from_trs(translation, rotation, scale);
    return true;
}

static bool find_parents(Gltf *gltf, const Hierarchy *hierarchy)
{
    for (uint32_t parent = 0; parent < hierarchy->count; parent++) {
        const Value *children = value_get(hierarchy->nodes[parent].json, "children");
        for (uint32_t i = 0, child; i < gltf_length(children); i++) {
            if (!gltf_follow(gltf, "nodes", &children->items[i], &child))
                return gltf_fail_in(gltf, "nodes", parent);
            if (hierarchy->nodes[child].parent != NONE)
                return soup_fail(gltf->soup, "nodes[%u] has two parents", child);
            hierarchy->nodes[child].parent = parent;
        }
    }
    return true;
}

// Marks the roots of the default scene, or else of the first. A file with no scenes shows all of its nodes.
static bool mark_scene_roots(Gltf *gltf, const Hierarchy *hierarchy)
{
    if (!gltf_length(value_get(gltf->root, "scenes"))) {
        for (uint32_t i = 0; i < hierarchy->count; i++)
            hierarchy->nodes[i].in_scene = true;
        return true;
    }
    uint32_t index;
    const Value *chosen = value_get(gltf->root, "scene"), first = {.type = VALUE_INTEGER};
    const Value *scene = gltf_follow(gltf, "scenes", chosen ? chosen : &first, &index);
    const Value *roots = value_get(scene, "nodes");
    for (uint32_t i = 0, root; i < gltf_length(roots); i++) {
        if (!gltf_follow(gltf, "nodes", &roots->items[i], &root))
            return gltf_fail_in(gltf, "scenes", index);
        hierarchy->nodes[root].in_scene = true;
    }
    return scene != NULL;
}

// Goes breadth first, so a deep hierarchy needs no stack. A node that no root reaches lies in or below a cycle.
static bool place_nodes(Gltf *gltf, const Hierarchy *hierarchy)
{
    uint32_t queued = 0;
    for (uint32_t i = 0; i < hierarchy->count; i++)
        if (hierarchy->nodes[i].parent == NONE)
            hierarchy->order[queued++] = i;
    for (uint32_t next = 0; next < queued; next++) {
        Node *node = &hierarchy->nodes[hierarchy->order[next]];
        if (!read_local_transform(gltf, node->json, &node->world))
            return gltf_fail_in(gltf, "nodes", hierarchy->order[next]);
        if (node->parent != NONE) {
            node->world = affine_compose(&hierarchy->nodes[node->parent].world, &node->world);
            node->in_scene |= hierarchy->nodes[node->parent].in_scene;
        }
        const Value *children = value_get(node->json, "children");
        for (uint32_t i = 0; i < gltf_length(children); i++)
            hierarchy->order[queued++] = (uint32_t)value_number(&children->items[i]);
    }
    return queued == hierarchy->count || soup_fail(gltf->soup, "a node is its own ancestor");
}

static bool read_hierarchy(Gltf *gltf, Hierarchy *hierarchy)
{
    const Value *nodes = value_get(gltf->root, "nodes");
    hierarchy->count = gltf_length(nodes);
    if (!(hierarchy->nodes = gltf_allocate(gltf, hierarchy->count, sizeof(Node))) ||
        !(hierarchy->order = gltf_allocate(gltf, hierarchy->count, sizeof(uint32_t))))
        return false;
    for (uint32_t i = 0; i < hierarchy->count; i++)
        hierarchy->nodes[i] = (Node){.json = &nodes->items[i], .parent = NONE};
    return find_parents(gltf, hierarchy) && mark_scene_roots(gltf, hierarchy) && place_nodes(gltf, hierarchy);
}

// A joint's matrix is its node's world transform times its inverse bind matrix.
static bool read_palette(Gltf *gltf, const Hierarchy *hierarchy, const Value *reference, GltfPalette *palette)
{
    uint32_t index;
    const Value *skin = gltf_follow(gltf, "skins", reference, &index);
    const Value *joints = value_get(skin, "joints"), *inverse_binds = value_get(skin, "inverseBindMatrices");
    GltfAccessor matrices = {0};
    palette->count = gltf_length(joints);
    if (!skin || (inverse_binds && !gltf_load_accessor(gltf, inverse_binds, 16, &matrices)) ||
        !(palette->matrices = gltf_allocate(gltf, palette->count, sizeof(Affine))))
        return false;
    if (inverse_binds && matrices.count < palette->count)
        return soup_fail(gltf->soup, "skins[%u] has fewer inverse bind matrices than joints", index);
    for (uint32_t i = 0, joint; i < palette->count; i++) {
        if (!gltf_follow(gltf, "nodes", &joints->items[i], &joint))
            return gltf_fail_in(gltf, "skins", index);
        Affine inverse_bind =
            inverse_binds ? affine_from_columns(matrices.numbers + 16 * (size_t)i, 4) : AFFINE_IDENTITY;
        palette->matrices[i] = affine_compose(&hierarchy->nodes[joint].world, &inverse_bind);
    }
    return true;
}

static bool read_instances(Gltf *gltf, const Value *node, Instances *instances)
{
    const struct {
        const char *name;
        uint32_t width;
        GltfAccessor *accessor;
    } parts[] = {{"TRANSLATION", 3, &instances->translations},
                 {"ROTATION", 4, &instances->rotations},
                 {"SCALE", 3, &instances->scales}};
    const Value *attributes = value_get(gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    *instances = (Instances){.count = NONE};
    for (size_t i = 0; i < count_of(parts); i++) {
        const Value *reference = value_get(attributes, parts[i].name);
        if (!reference)
            continue;
        if (!gltf_load_accessor(gltf, reference, parts[i].width, parts[i].accessor))
            return false;
        if (instances->count != NONE && instances->count != parts[i].accessor->count)
            return soup_fail(gltf->soup, "the attributes of its instances differ in length");
        instances->count = parts[i].accessor->count;
    }
    if (instances->count == NONE)
        instances->count = 1;
    return true;
}

static const double *element_or(const GltfAccessor *accessor, size_t index, const double *fallback)
{
    return accessor->numbers ? accessor->numbers + index * accessor->width : fallback;
}

static bool add_instances(Gltf *gltf, carom_surface surface, const Affine *world, const Instances *instances)
{
    if (!soup_check_size(gltf->soup, 0, (double)surface.triangle_count * instances->count))
        return false;
    for (uint32_t i = 0; i < instances->count; i++) {
        Affine local = affine_from_trs(element_or(&instances->translations, i, (const double[]){0, 0, 0}),
                                       element_or(&instances->rotations, i, (const double[]){0, 0, 0, 1}),
                                       element_or(&instances->scales, i, (const double[]){1, 1, 1}));
        Affine transform = affine_compose(world, &local);
        if (!soup_add_instance(gltf->soup, surface, &transform))
            return false;
    }
    return true;
}

static bool add_node(Gltf *gltf, const Hierarchy *hierarchy, const Node *node)
{
    uint32_t index;
    const Value *json = gltf_follow(gltf, "meshes", value_get(node->json, "mesh"), &index);
    const GltfMesh *mesh = json ? gltf_load_mesh(gltf, json, index) : NULL;
    const Value *skin = value_get(node->json, "skin"), *weights = value_get(node->json, "weights");
    GltfPalette palette = {0};
    Instances instances;
    bool ok = mesh && read_instances(gltf, node->json, &instances) &&
              (!skin || read_palette(gltf, hierarchy, skin, &palette));
    for (uint32_t i = 0; ok && instances.count && i < mesh->primitive_count; i++) {
        const GltfPrimitive *primitive = &mesh->primitives[i];
        carom_vector *vertices = heap_new(carom_vector, primitive->vertex_count);
        carom_surface surface = {vertices, primitive->vertex_count, primitive->triangles, primitive->triangle_count};
        // The joints alone place a skinned mesh, whatever the transform of its own node.
        Affine world = palette.count && primitive->joint_set_count ? AFFINE_IDENTITY : node->world;
        ok = gltf_deform(gltf, primitive, weights ? weights : value_get(json, "weights"), palette, vertices) &&
             add_instances(gltf, surface, &world, &instances);
        free(vertices);
    }
    return ok;
}

static bool add_scene(Gltf *gltf)
{
    Hierarchy hierarchy;
    if (!gltf_check_extensions(gltf) || !read_hierarchy(gltf, &hierarchy))
        return false;
    for (uint32_t i = 0; i < hierarchy.count; i++) {
        const Node *node = &hierarchy.nodes[i];
        if (node->in_scene && value_get(node->json, "mesh") && !add_node(gltf, &hierarchy, node))
            return gltf_fail_in(gltf, "nodes", i);
    }
    return true;
}

bool read_gltf(const MeshInput *input, Soup *soup)
{
    Gltf gltf = {.input = input, .soup = soup};
    bool ok = gltf_open(&gltf);
    if (ok && gltf.is_version_1)
        ok = input->on_disk ? read_with_assimp(input->file.name, soup)
                            : soup_fail(soup, "the file is glTF 1; save it as glTF 2.0");
    else if (ok)
        ok = add_scene(&gltf);
    array_free(&gltf.vertex_of_element);
    arena_free(&gltf.arena);
    return ok;
}
