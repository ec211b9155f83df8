#include "simulation/state/asset.h"

#include <assert.h>
#include <string.h>

#include "simulation/scene/footprint.h"
#include "simulation/scene/mesh_list.h"
#include "simulation/scene/shape_schema.h"

// The bytes of `"mesh": NAME`, which a hello adds to a shape that it sends triangles for.
enum { DRAWING_NAME_TEXT = 24 };

static SharedAsset *asset_create(AssetType type, Digest key)
{
    SharedAsset *asset = heap_new(SharedAsset, 1);
    atomic_init(&asset->references, 1);
    asset->type = type;
    asset->key = key;
    return asset;
}

SharedAsset *asset_retain(SharedAsset *asset)
{
    if (asset)
        atomic_fetch_add(&asset->references, 1);
    return asset;
}

void asset_release(SharedAsset *asset)
{
    if (!asset || atomic_fetch_sub(&asset->references, 1) > 1)
        return;
    array_each (SharedAsset *, child, &asset->children)
        asset_release(*child);
    array_free(&asset->children);
    carom_shape_release(asset->shape);
    free((void *)asset->data.bytes);
    free(asset);
}

// Data can have the same bytes as a shape's definition, so the type goes into the key.
static Digest key_of(AssetType type, const void *bytes, size_t size)
{
    Digest key = digest_of_bytes(bytes, size);
    key.text[sizeof key.text - 1] = (char)type;
    return key;
}

Digest asset_key_of_mesh(const carom_mesh *mesh)
{
    Digest key = {0};
    memcpy(key.text, &mesh, sizeof(const carom_mesh *));
    key.text[sizeof key.text - 1] = ASSET_MESH;
    return key;
}

SharedAsset *asset_of_mesh(const carom_mesh *mesh)
{
    SharedAsset *asset = asset_create(ASSET_MESH, asset_key_of_mesh(mesh));
    asset->bytes = mesh_footprint(mesh);
    asset->triangles = mesh_triangles(mesh);
    asset->has_triangles = true;
    return asset;
}

SharedAsset *asset_of_data(AssetSource source, EncodedValue data)
{
    if (!data.size)
        return NULL;
    Digest key = key_of(ASSET_DATA, data.bytes, data.size);
    SharedAsset *asset = asset_retain(source.find(source.context, &key));
    if (asset)
        return asset;
    asset = asset_create(ASSET_DATA, key);
    asset->data = (EncodedValue){memcpy(heap_allocate(data.size, 1), data.bytes, data.size), data.size};
    asset->text = data.size;
    asset->bytes = data.size > FREE_TEXT ? ASSET_MEMORY + data.size : 0;
    return asset;
}

static SharedAsset *asset_of_leaf(AssetSource source, carom_shape *shape)
{
    const carom_shape_def *def = carom_shape_definition(shape);
    Buffer definition = shape_encode_definition(def);
    Digest key = key_of(ASSET_SHAPE, definition.items, definition.count);
    uint64_t text = definition.count;
    array_free(&definition);
    SharedAsset *asset = asset_retain(source.find(source.context, &key));
    if (asset)
        return asset;
    asset = asset_create(ASSET_SHAPE, key);
    asset->shape = carom_shape_retain(shape);
    asset->bytes = ASSET_MEMORY + shape_footprint(shape);
    asset->has_triangles = true;
    if (def->type == CAROM_SHAPE_MESH) {
        asset->text = text;
        array_push(&asset->children, asset_of_mesh(def->mesh));
    } else {
        asset->text = text + DRAWING_NAME_TEXT;
        asset->triangles = carom_shape_surface(shape).triangle_count;
    }
    return asset;
}

// Adds a part to the compound's asset and to the bytes of its key, and gives the part the shared shape.
static void add_part(AssetSource source, carom_part *part, SharedAsset *compound, Buffer *content)
{
    buffer_append(content, &part->pose, sizeof part->pose);
    SharedAsset *child = asset_of_shape(source, part->shape);
    if (!child) {
        Buffer definition = shape_encode_definition(carom_shape_definition(part->shape));
        Digest key = key_of(ASSET_SHAPE, definition.items, definition.count);
        buffer_append(content, &key, sizeof key);
        compound->text += definition.count;
        array_free(&definition);
        return;
    }
    buffer_append(content, &child->key, sizeof child->key);
    bool names_mesh = carom_shape_definition(part->shape)->type == CAROM_SHAPE_MESH;
    compound->text += child->text + (names_mesh ? NAME_LIMIT : 0);
    compound->has_triangles |= child->has_triangles;
    array_push(&compound->children, child);
    part->shape = child->shape;
}

static SharedAsset *asset_of_compound(AssetSource source, carom_shape *shape)
{
    carom_shape_def def = *carom_shape_definition(shape);
    SharedAsset *asset = asset_create(ASSET_SHAPE, (Digest){0});
    carom_part *parts = heap_new(carom_part, def.part_count);
    Buffer content = {0};
    bool same_parts = true;
    for (size_t i = 0; i < def.part_count; i++) {
        parts[i] = def.parts[i];
        add_part(source, &parts[i], asset, &content);
        same_parts = same_parts && parts[i].shape == def.parts[i].shape;
    }
    def.parts = parts;
    asset->key = key_of(ASSET_SHAPE, content.items, content.count);
    array_free(&content);

    SharedAsset *equal = asset_retain(source.find(source.context, &asset->key));
    if (equal) {
        asset_release(asset);
        asset = equal;
    } else {
        // The definition was accepted once, so only a lack of memory can refuse it now.
        asset->shape = same_parts ? carom_shape_retain(shape) : carom_shape_create(&def, NULL);
        if (!asset->shape)
            heap_exhausted();
        Buffer poses = shape_encode_definition(&def);
        asset->text += poses.count;
        array_free(&poses);
        asset->bytes = ASSET_MEMORY + shape_footprint(shape);
    }
    free(parts);
    return asset;
}

SharedAsset *asset_of_shape(AssetSource source, carom_shape *shape)
{
    if (!shape || shape_is_primitive(shape))
        return NULL;
    bool is_compound = carom_shape_definition(shape)->type == CAROM_SHAPE_COMPOUND;
    SharedAsset *asset = (is_compound ? asset_of_compound : asset_of_leaf)(source, shape);
    assert(asset->type == ASSET_SHAPE && asset->shape);
    return asset;
}
