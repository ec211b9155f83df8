// The GLB container, and checked access to the JSON document.
#include <math.h>
#include <string.h>

#include "server/import/common/binary.h"
#include "server/import/gltf/gltf.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

// Extensions that this reader implements.
static const char *const geometry_extensions[] = {
    "KHR_mesh_quantization",      "EXT_meshopt_compression", "KHR_meshopt_compression",
    "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing",
};

// Families of extensions that leave the geometry as it is, so that a reader of shapes has nothing to do for them.
static const char *const appearance_prefixes[] = {
    "KHR_materials_", "EXT_materials_", "KHR_texture_",    "EXT_texture_",   "MSFT_texture_",
    "KHR_lights_",    "EXT_lights_",    "KHR_techniques_", "KHR_animation_", "KHR_xmp",
};

// Takes the chunk at the start of `rest`, if it is of this type.
static bool take_chunk(Gltf *gltf, GltfSpan *rest, const char type[4], GltfSpan *chunk)
{
    if (rest->size < CHUNK_HEADER_SIZE || memcmp(rest->bytes + 4, type, 4) != 0)
        return true;
    size_t size = load_bits(rest->bytes, 4, false);
    if (size > rest->size - CHUNK_HEADER_SIZE)
        return soup_fail(gltf->soup, "the file ends at byte %zu, inside its %.4s chunk", gltf->input->file.size, type);
    *chunk = (GltfSpan){rest->bytes + CHUNK_HEADER_SIZE, size};
    *rest = (GltfSpan){chunk->bytes + size, rest->size - CHUNK_HEADER_SIZE - size};
    return true;
}

static bool find_json(Gltf *gltf, GltfSpan *json)
{
    GltfSpan file = {gltf->input->file.bytes, gltf->input->file.size};
    if (file.size < GLB_HEADER_SIZE || memcmp(file.bytes, "glTF", 4) != 0) {
        *json = file;
        return true;
    }
    gltf->is_version_1 = load_bits(file.bytes + 4, 4, false) == 1;
    if (gltf->is_version_1)
        return true;
    GltfSpan rest = {file.bytes + GLB_HEADER_SIZE, file.size - GLB_HEADER_SIZE};
    if (!take_chunk(gltf, &rest, "JSON", json) || !take_chunk(gltf, &rest, "BIN", &gltf->binary_chunk))
        return false;
    while (json->size && !json->bytes[json->size - 1]) // some programs pad the chunk with zeros instead of spaces
        json->size--;
    return json->size || soup_fail(gltf->soup, "the GLB file has no JSON chunk");
}

bool gltf_open(Gltf *gltf)
{
    GltfSpan json = {0};
    if (!find_json(gltf, &json))
        return false;
    if (gltf->is_version_1)
        return true;
    gltf->root = value_parse(&gltf->arena, json.bytes, json.size, ENCODING_JSON, &gltf->soup->error);
    if (!gltf->root)
        return false;
    const char *version = value_text(value_get(value_get(gltf->root, "asset"), "version"));
    if (!version)
        return soup_fail(gltf->soup, "the file has no asset.version, so it is not glTF");
    gltf->is_version_1 = version[0] == '1';
    if (version[0] != '2' && !gltf->is_version_1)
        return soup_fail(gltf->soup, "the file is glTF %.16s; save it as glTF 2.0", version);
    gltf->buffers = arena_new(&gltf->arena, GltfSpan, gltf_length(value_get(gltf->root, "buffers")));
    gltf->views = arena_new(&gltf->arena, GltfSpan, gltf_length(value_get(gltf->root, "bufferViews")));
    gltf->accessors = arena_new(&gltf->arena, GltfAccessor, gltf_length(value_get(gltf->root, "accessors")));
    gltf->meshes = arena_new(&gltf->arena, GltfMesh, gltf_length(value_get(gltf->root, "meshes")));
    return true;
}

static bool is_supported(const char *extension)
{
    for (size_t i = 0; i < count_of(geometry_extensions); i++)
        if (strcmp(extension, geometry_extensions[i]) == 0)
            return true;
    for (size_t i = 0; i < count_of(appearance_prefixes); i++)
        if (strncmp(extension, appearance_prefixes[i], strlen(appearance_prefixes[i])) == 0)
            return true;
    return false;
}

bool gltf_check_extensions(Gltf *gltf)
{
    const Value *required = value_get(gltf->root, "extensionsRequired");
    for (uint32_t i = 0; i < gltf_length(required); i++) {
        const char *name = value_text(&required->items[i]);
        if (name && !is_supported(name))
            return soup_fail(gltf->soup, "the file requires the extension %.80s, which Carom does not read", name);
    }
    return true;
}

uint32_t gltf_length(const Value *list)
{
    return list && list->type == VALUE_ARRAY ? list->count : 0;
}

const Value *gltf_extension(const Value *object, const char *name)
{
    return value_get(value_get(object, "extensions"), name);
}

// Returns NONE unless the value is a whole number below that.
static uint32_t integer_of(const Value *value)
{
    double number = value && value_is_number(value) ? value_number(value) : -1;
    return number >= 0 && number < NONE && number == floor(number) ? (uint32_t)number : NONE;
}

bool gltf_read_integer(Gltf *gltf, const Value *object, const char *key, uint32_t fallback, uint32_t *integer)
{
    const Value *value = value_get(object, key);
    *integer = value ? integer_of(value) : fallback;
    return *integer != NONE || soup_fail(gltf->soup, "%s must be a whole number, not negative", key);
}

bool gltf_read_numbers(Gltf *gltf, const Value *object, const char *key, uint32_t count, double *numbers)
{
    const Value *list = value_get(object, key);
    for (uint32_t i = 0; list && i < count; i++) {
        if (gltf_length(list) != count || !value_is_number(&list->items[i]))
            return soup_fail(gltf->soup, "%s must be a list of %u numbers", key, count);
        numbers[i] = value_number(&list->items[i]);
    }
    return true;
}

const Value *gltf_follow(Gltf *gltf, const char *list, const Value *reference, uint32_t *index)
{
    const Value *objects = value_get(gltf->root, list);
    *index = integer_of(reference);
    if (*index == NONE)
        soup_fail(gltf->soup, "an index into %s is missing, or is not a whole number", list);
    else if (*index >= gltf_length(objects) || objects->items[*index].type != VALUE_MAP)
        soup_fail(gltf->soup, "%s[%u] is used, but the file has no such object", list, *index);
    else
        return &objects->items[*index];
    return NULL;
}

bool gltf_fail_in(Gltf *gltf, const char *list, uint32_t index)
{
    if (!gltf->soup->error.path[0])
        error_within(&gltf->soup->error, "%s[%u]", list, index);
    return false;
}

void *gltf_allocate(Gltf *gltf, size_t count, size_t size)
{
    if (!soup_expand(gltf->soup, (double)count * (double)size))
        return NULL;
    return arena_allocate(&gltf->arena, count ? count : 1, size);
}
