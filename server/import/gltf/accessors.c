// Accessors, decoded to doubles: strided, normalized (as KHR_mesh_quantization uses them) and sparse.
#include <assert.h>
#include <math.h>
#include <string.h>

#include "server/import/common/binary.h"
#include "server/import/gltf/gltf.h"

typedef struct {
    uint32_t code; // OpenGL's
    uint32_t size;
    enum { SIGNED, UNSIGNED, REAL } kind;
    double largest; // which stands for 1 in a normalized accessor
} ComponentType;

static const ComponentType component_types[] = {
    {5120, 1, SIGNED, INT8_MAX},     {5121, 1, UNSIGNED, UINT8_MAX},  {5122, 2, SIGNED, INT16_MAX},
    {5123, 2, UNSIGNED, UINT16_MAX}, {5125, 4, UNSIGNED, UINT32_MAX}, {5126, 4, REAL, 1},
};

static const char *const type_of_width[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};

static const ComponentType *read_component_type(Gltf *gltf, const Value *object)
{
    uint32_t code;
    if (!gltf_read_integer(gltf, object, "componentType", NONE, &code))
        return NULL;
    for (size_t i = 0; i < count_of(component_types); i++)
        if (component_types[i].code == code)
            return &component_types[i];
    soup_fail(gltf->soup, "%u is not a componentType", code);
    return NULL;
}

static bool allocate_numbers(Gltf *gltf, uint32_t count, uint32_t width, GltfAccessor *accessor)
{
    *accessor = (GltfAccessor){gltf_allocate(gltf, count, width * sizeof(double)), count, width};
    return accessor->numbers != NULL;
}

// Fills the accessor from the object's bufferView and byteOffset.
static bool read_elements(Gltf *gltf, const Value *object, const ComponentType *type, const GltfAccessor *accessor)
{
    GltfSpan view;
    uint32_t offset, stride, element_size = accessor->width * type->size;
    if (!gltf_read_integer(gltf, object, "byteOffset", 0, &offset) ||
        !gltf_load_view(gltf, value_get(object, "bufferView"), &view, &stride))
        return false;
    stride = stride ? stride : element_size;
    if (accessor->count && offset + (accessor->count - 1.0) * stride + element_size > (double)view.size)
        return soup_fail(gltf->soup, "its %u elements do not fit in its buffer view of %zu bytes", accessor->count,
                         view.size);
    double *number = accessor->numbers;
    for (size_t i = 0; i < accessor->count; i++)
        for (size_t k = 0; k < accessor->width; k++) {
            const uint8_t *bytes = view.bytes + offset + i * stride + k * type->size;
            *number++ = type->kind == REAL     ? load_real(bytes, type->size, false)
                        : type->kind == SIGNED ? load_signed(bytes, type->size, false)
                                               : (double)load_bits(bytes, type->size, false);
        }
    return true;
}

// A sparse accessor lists the elements that differ from those of its buffer view, or from zero if it has none.
static bool apply_sparse(Gltf *gltf, const Value *sparse, const ComponentType *type, const GltfAccessor *accessor)
{
    uint32_t count, width = accessor->width;
    GltfAccessor indices, values;
    const ComponentType *index_type = read_component_type(gltf, value_get(sparse, "indices"));
    if (!index_type || !gltf_read_integer(gltf, sparse, "count", NONE, &count) ||
        !allocate_numbers(gltf, count, 1, &indices) || !allocate_numbers(gltf, count, width, &values) ||
        !read_elements(gltf, value_get(sparse, "indices"), index_type, &indices) ||
        !read_elements(gltf, value_get(sparse, "values"), type, &values))
        return false;
    for (size_t i = 0; i < count; i++) {
        double index = indices.numbers[i];
        if (!(index >= 0 && index < accessor->count))
            return soup_fail(gltf->soup, "a sparse index is %g, but it has %u elements", index, accessor->count);
        memcpy(accessor->numbers + (size_t)index * width, values.numbers + i * width, width * sizeof(double));
    }
    return true;
}

static void normalize(const Value *json, const ComponentType *type, const GltfAccessor *accessor)
{
    const Value *normalized = value_get(json, "normalized");
    if (normalized && normalized->type == VALUE_BOOLEAN && normalized->boolean && type->kind != REAL)
        for (size_t i = 0; i < (size_t)accessor->count * accessor->width; i++)
            accessor->numbers[i] = fmax(accessor->numbers[i] / type->largest, -1);
}

static bool check_width(Gltf *gltf, const Value *json, uint32_t width)
{
    assert(width < count_of(type_of_width) && type_of_width[width]);
    const char *type = value_text(value_get(json, "type"));
    return (type && strcmp(type, type_of_width[width]) == 0) ||
           soup_fail(gltf->soup, "its type must be %s for the use that it has", type_of_width[width]);
}

static bool decode(Gltf *gltf, const Value *json, uint32_t width, GltfAccessor *accessor)
{
    uint32_t count;
    const Value *sparse = value_get(json, "sparse");
    const ComponentType *type = read_component_type(gltf, json);
    if (!type || !gltf_read_integer(gltf, json, "count", NONE, &count) ||
        !allocate_numbers(gltf, count, width, accessor) ||
        (value_get(json, "bufferView") && !read_elements(gltf, json, type, accessor)) ||
        (sparse && !apply_sparse(gltf, sparse, type, accessor)))
        return false;
    normalize(json, type, accessor);
    return true;
}

bool gltf_load_accessor(Gltf *gltf, const Value *reference, uint32_t width, GltfAccessor *accessor)
{
    uint32_t index;
    const Value *json = gltf_follow(gltf, "accessors", reference, &index);
    if (!json)
        return false;
    if (!check_width(gltf, json, width) ||
        (!gltf->accessors[index].numbers && !decode(gltf, json, width, &gltf->accessors[index])))
        return gltf_fail_in(gltf, "accessors", index);
    *accessor = gltf->accessors[index];
    assert(accessor->width == width);
    return true;
}

bool gltf_load_draco_accessor(Gltf *gltf, const Value *reference, uint32_t width, DracoMesh *draco, uint32_t id,
                              GltfAccessor *accessor)
{
    uint32_t index;
    const Value *json = gltf_follow(gltf, "accessors", reference, &index);
    if (!json)
        return false;
    const ComponentType *type = read_component_type(gltf, json);
    if (!type || !check_width(gltf, json, width) || !allocate_numbers(gltf, draco_point_count(draco), width, accessor))
        return gltf_fail_in(gltf, "accessors", index);
    if (!draco_read_attribute(draco, id, width, accessor->numbers))
        return soup_fail(gltf->soup, "its Draco data has no attribute %u of %u numbers", id, width);
    normalize(json, type, accessor);
    return true;
}
