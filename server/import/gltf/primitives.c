// A mesh's primitives as triangles: lists, strips and fans, with or without indices, plain or in Draco.
#include <stdio.h>

#include "server/import/gltf/gltf.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 }; // the modes below these are points and lines

// Where a primitive's attributes come from.
typedef struct {
    const Value *attributes;
    const Value *draco_ids; // from an attribute's name to its id in `draco`
    DracoMesh *draco;       // NULL if the primitive is not compressed
} Source;

static bool load_attribute(Gltf *gltf, const Source *source, const char *name, uint32_t width, GltfAccessor *accessor)
{
    const Value *reference = value_get(source->attributes, name);
    uint32_t id;
    if (!value_get(source->draco_ids, name))
        return gltf_load_accessor(gltf, reference, width, accessor);
    return gltf_read_integer(gltf, source->draco_ids, name, NONE, &id) &&
           gltf_load_draco_accessor(gltf, reference, width, source->draco, id, accessor);
}

static bool load_joint_sets(Gltf *gltf, const Source *source, GltfPrimitive *primitive)
{
    for (unsigned set = 0;; primitive->joint_set_count = ++set) {
        char joints[32], weights[32];
        (void)snprintf(joints, sizeof joints, "JOINTS_%u", set);
        (void)snprintf(weights, sizeof weights, "WEIGHTS_%u", set);
        if (!value_get(source->attributes, joints) || !value_get(source->attributes, weights))
            return true;
        if (set == GLTF_JOINT_SET_LIMIT)
            return soup_fail(gltf->soup, "a primitive is over the limit of %d sets of joints", GLTF_JOINT_SET_LIMIT);
        if (!load_attribute(gltf, source, joints, GLTF_JOINTS_PER_SET, &primitive->joints[set]) ||
            !load_attribute(gltf, source, weights, GLTF_JOINTS_PER_SET, &primitive->weights[set]))
            return false;
        if (primitive->joints[set].count < primitive->positions.count ||
            primitive->weights[set].count < primitive->positions.count)
            return soup_fail(gltf->soup, "%s or %s has fewer elements than POSITION", joints, weights);
    }
}

// The place, among a primitive's indices, of a triangle's corner (glTF 2.0, section 3.7.2.1).
static size_t corner_position(uint32_t mode, size_t triangle, size_t corner)
{
    if (mode == MODE_TRIANGLES)
        return 3 * triangle + corner;
    if (mode == MODE_FAN)
        return corner == 2 ? 0 : triangle + 1 + corner;
    return triangle + (triangle % 2 && corner ? 3 - corner : corner);
}

// Without `indices`, the primitive takes its elements in order.
static bool make_triangles(Gltf *gltf, uint32_t mode, const GltfAccessor *indices, GltfPrimitive *primitive)
{
    uint32_t element_count = primitive->positions.count, index_count = indices ? indices->count : element_count;
    if (mode == MODE_TRIANGLES && index_count % 3)
        return soup_fail(gltf->soup, "a list of triangles has %u corners, which is not a multiple of 3", index_count);
    primitive->triangle_count = mode == MODE_TRIANGLES ? index_count / 3 : index_count > 2 ? index_count - 2 : 0;
    if (!(primitive->triangles = gltf_allocate(gltf, primitive->triangle_count, sizeof(carom_triangle))) ||
        !(primitive->elements = gltf_allocate(gltf, index_count, sizeof(uint32_t))))
        return false;
    while (gltf->vertex_of_element.count < element_count)
        array_push(&gltf->vertex_of_element, NONE);
    uint32_t *vertex_of = gltf->vertex_of_element.items;
    for (size_t i = 0; i < 3 * (size_t)primitive->triangle_count; i++) {
        size_t position = corner_position(mode, i / 3, i % 3);
        double index = indices ? indices->numbers[position] : (double)position;
        if (!(index >= 0 && index < element_count))
            return soup_fail(gltf->soup, "a triangle names vertex %.15g, but there are only %u, counted from 0", index,
                             element_count);
        uint32_t element = (uint32_t)index;
        if (vertex_of[element] == NONE) {
            vertex_of[element] = primitive->vertex_count;
            primitive->elements[primitive->vertex_count++] = element;
        }
        primitive->triangles[i / 3].corners[i % 3] = vertex_of[element];
    }
    for (uint32_t i = 0; i < primitive->vertex_count; i++)
        vertex_of[primitive->elements[i]] = NONE;
    return true;
}

static bool load_from_source(Gltf *gltf, const Source *source, uint32_t mode, GltfPrimitive *primitive)
{
    if (!load_attribute(gltf, source, "POSITION", 3, &primitive->positions) ||
        !load_joint_sets(gltf, source, primitive))
        return false;
    GltfAccessor indices;
    if (source->draco) {
        size_t count = 3 * (size_t)draco_triangle_count(source->draco);
        indices = (GltfAccessor){gltf_allocate(gltf, count, sizeof(double)), (uint32_t)count, 1};
        if (!indices.numbers)
            return false;
        draco_read_indices(source->draco, indices.numbers);
        return make_triangles(gltf, MODE_TRIANGLES, &indices, primitive);
    }
    const Value *reference = value_get(primitive->json, "indices");
    if (reference && !gltf_load_accessor(gltf, reference, 1, &indices))
        return false;
    return make_triangles(gltf, mode, reference ? &indices : NULL, primitive);
}

static bool load_primitive(Gltf *gltf, GltfPrimitive *primitive)
{
    uint32_t mode, stride;
    Source source = {.attributes = value_get(primitive->json, "attributes")};
    if (!gltf_read_integer(gltf, primitive->json, "mode", MODE_TRIANGLES, &mode))
        return false;
    if (mode > MODE_FAN)
        return soup_fail(gltf->soup, "%u is not a primitive's mode", mode);
    if (mode < MODE_TRIANGLES || !value_get(source.attributes, "POSITION"))
        return true;
    const Value *compression = gltf_extension(primitive->json, "KHR_draco_mesh_compression");
    if (compression) {
        GltfSpan view;
        if (!gltf_load_view(gltf, value_get(compression, "bufferView"), &view, &stride))
            return false;
        source.draco_ids = value_get(compression, "attributes");
        if (!(source.draco = draco_decode(view.bytes, view.size)))
            return soup_fail(gltf->soup, "its Draco data is damaged, or needs more memory than there is");
    }
    bool ok = load_from_source(gltf, &source, mode, primitive);
    draco_free(source.draco);
    return ok;
}

const GltfMesh *gltf_load_mesh(Gltf *gltf, const Value *json, uint32_t index)
{
    GltfMesh *mesh = &gltf->meshes[index];
    if (mesh->primitives)
        return mesh;
    const Value *primitives = value_get(json, "primitives");
    if (!(mesh->primitives = gltf_allocate(gltf, gltf_length(primitives), sizeof(GltfPrimitive))))
        return NULL;
    for (uint32_t i = 0; i < gltf_length(primitives); i++) {
        GltfPrimitive primitive = {.json = &primitives->items[i]};
        if (!load_primitive(gltf, &primitive)) {
            gltf_fail_in(gltf, "meshes", index);
            return NULL;
        }
        if (primitive.triangle_count)
            mesh->primitives[mesh->primitive_count++] = primitive;
    }
    return mesh;
}
