// Buffers, from a GLB chunk, a data URI or another file; and buffer views, plain or with meshopt compression.
#include <meshoptimizer.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "protocol/base/file.h"
#include "server/import/common/uri.h"
#include "server/import/gltf/gltf.h"

enum { STRIDE_LIMIT = 256 }; // bytes; the meshopt decoder takes no more

static bool load_data_uri(Gltf *gltf, const char *uri, GltfSpan *span)
{
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text)
        return soup_fail(gltf->soup, "its data URI is not in base64");
    text += strlen(marker);
    size_t length = strlen(text);
    uint8_t *bytes = arena_new(&gltf->arena, uint8_t, length + 1);
    int size = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length);
    *span = (GltfSpan){bytes, (size_t)size};
    return size >= 0 || soup_fail(gltf->soup, "its data URI is not valid base64");
}

// A browser gives the page no folders, so only the last part of the path can be compared.
static bool load_companion(Gltf *gltf, const char *path, GltfSpan *span)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < gltf->input->companion_count; i++) {
        const NamedBytes *companion = &gltf->input->companions[i];
        if (strcmp(companion->name, name) == 0) {
            *span = (GltfSpan){companion->bytes, companion->size};
            return true;
        }
    }
    return soup_fail(gltf->soup, "it needs the file \"%.100s\"; send both files together", name);
}

static bool load_from_disk(Gltf *gltf, const char *relative, GltfSpan *span)
{
    const char *model = gltf->input->file.name, *slash = strrchr(model, '/');
    size_t capacity = strlen(model) + strlen(relative) + sizeof "./";
    char *path = arena_new(&gltf->arena, char, capacity);
    if (relative[0] == '/')
        (void)snprintf(path, capacity, "%s", relative);
    else
        (void)snprintf(path, capacity, "%.*s/%s", slash ? (int)(slash - model) : 1, slash ? model : ".", relative);
    Buffer content = {0};
    carom_error error;
    bool ok = file_read(path, &content, &error)
                  ? soup_expand(gltf->soup, content.count)
                  : soup_fail(gltf->soup, "the file \"%.100s\" %.100s", relative, error.message);
    if (ok)
        *span = (GltfSpan){(const uint8_t *)arena_copy(&gltf->arena, content.items, content.count), content.count};
    array_free(&content);
    return ok;
}

static bool load_uri(Gltf *gltf, const char *uri, GltfSpan *span)
{
    if (strncasecmp(uri, "data:", strlen("data:")) == 0)
        return load_data_uri(gltf, uri, span);
    if (strstr(uri, "://"))
        return soup_fail(gltf->soup, "it is at the URL %.100s, and Carom fetches none; save the model as GLB", uri);
    char *path = uri_decode(&gltf->arena, uri);
    for (char *backslash = path; (backslash = strchr(backslash, '\\'));) // as some programs on Windows write
        *backslash = '/';
    return gltf->input->on_disk ? load_from_disk(gltf, path, span) : load_companion(gltf, path, span);
}

static bool load_buffer(Gltf *gltf, const Value *reference, GltfSpan *span)
{
    uint32_t index;
    const Value *buffer = gltf_follow(gltf, "buffers", reference, &index);
    if (!buffer)
        return false;
    *span = gltf->buffers[index];
    if (span->bytes)
        return true;
    const char *uri = value_text(value_get(buffer, "uri"));
    if (!uri && index == 0 && gltf->binary_chunk.bytes)
        *span = gltf->binary_chunk;
    else if (!(uri ? load_uri(gltf, uri, span) : soup_fail(gltf->soup, "it has no uri, and no chunk in a GLB file")))
        return gltf_fail_in(gltf, "buffers", index);
    gltf->buffers[index] = *span;
    return true;
}

// Reads the keys buffer, byteOffset and byteLength, which a view and its meshopt extension both have.
static bool load_range(Gltf *gltf, const Value *object, GltfSpan *span)
{
    GltfSpan buffer;
    uint32_t offset, length;
    if (!gltf_read_integer(gltf, object, "byteOffset", 0, &offset) ||
        !gltf_read_integer(gltf, object, "byteLength", NONE, &length) ||
        !load_buffer(gltf, value_get(object, "buffer"), &buffer))
        return false;
    if ((size_t)offset + length > buffer.size)
        return soup_fail(gltf->soup, "it ends at byte %zu, but its buffer has only %zu", (size_t)offset + length,
                         buffer.size);
    *span = (GltfSpan){buffer.bytes + offset, length};
    return true;
}

static bool text_is(const Value *object, const char *key, const char *wanted)
{
    const char *text = value_text(value_get(object, key));
    return text && strcmp(text, wanted) == 0;
}

// The library asserts the conditions on the stride, so they are checked here.
static bool undo_filter(const Value *meshopt, void *elements, size_t count, size_t stride)
{
    if (text_is(meshopt, "filter", "OCTAHEDRAL") && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(elements, count, stride);
    else if (text_is(meshopt, "filter", "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(elements, count, stride);
    else if (text_is(meshopt, "filter", "EXPONENTIAL"))
        meshopt_decodeFilterExp(elements, count, stride);
    else
        return !value_get(meshopt, "filter") || text_is(meshopt, "filter", "NONE");
    return true;
}

static bool run_decoder(const Value *meshopt, GltfSpan source, void *elements, size_t count, size_t stride)
{
    bool is_index_stride = stride == 2 || stride == 4;
    if (text_is(meshopt, "mode", "TRIANGLES") && is_index_stride && count % 3 == 0)
        return meshopt_decodeIndexBuffer(elements, count, stride, source.bytes, source.size) == 0;
    if (text_is(meshopt, "mode", "INDICES") && is_index_stride)
        return meshopt_decodeIndexSequence(elements, count, stride, source.bytes, source.size) == 0;
    return text_is(meshopt, "mode", "ATTRIBUTES") && stride > 0 && stride <= STRIDE_LIMIT && stride % 4 == 0 &&
           meshopt_decodeVertexBuffer(elements, count, stride, source.bytes, source.size) == 0 &&
           undo_filter(meshopt, elements, count, stride);
}

static bool decompress(Gltf *gltf, const Value *meshopt, const char *extension, GltfSpan *span)
{
    GltfSpan source = {0};
    uint32_t count, stride;
    if (!gltf_read_integer(gltf, meshopt, "count", NONE, &count) ||
        !gltf_read_integer(gltf, meshopt, "byteStride", NONE, &stride) || !load_range(gltf, meshopt, &source))
        return false;
    uint8_t *elements = gltf_allocate(gltf, (size_t)count * stride, 1);
    if (!elements)
        return false;
    *span = (GltfSpan){elements, (size_t)count * stride};
    return run_decoder(meshopt, source, elements, count, stride) ||
           soup_fail(gltf->soup, "its %s data is damaged, or too new for meshoptimizer %d.%d", extension,
                     MESHOPTIMIZER_VERSION / 1000, MESHOPTIMIZER_VERSION % 1000 / 10);
}

static bool load_view_bytes(Gltf *gltf, const Value *view, GltfSpan *span)
{
    static const char *const extensions[] = {"EXT_meshopt_compression", "KHR_meshopt_compression"};
    for (size_t i = 0; i < count_of(extensions); i++)
        if (gltf_extension(view, extensions[i]))
            return decompress(gltf, gltf_extension(view, extensions[i]), extensions[i], span);
    return load_range(gltf, view, span);
}

bool gltf_load_view(Gltf *gltf, const Value *reference, GltfSpan *span, uint32_t *stride)
{
    uint32_t index;
    const Value *view = gltf_follow(gltf, "bufferViews", reference, &index);
    if (!view)
        return false;
    if (!gltf_read_integer(gltf, view, "byteStride", 0, stride) ||
        (!gltf->views[index].bytes && !load_view_bytes(gltf, view, &gltf->views[index])))
        return gltf_fail_in(gltf, "bufferViews", index);
    *span = gltf->views[index];
    return true;
}
