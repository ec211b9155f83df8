#include "simulation/scene/mesh_upload.h"

#include <assert.h>
#include <string.h>

#include "protocol/schema/key_types.h"
#include "simulation/scene/reading.h"

enum {
    FILE_LIMIT = 64,
    FILE_NAME_LIMIT = 255, // bytes, as in a file system
    // To start a reader costs about as much as to prepare this many triangles, and is charged as that.
    READER_COST_IN_TRIANGLES = 2000,
};

static bool read_upload(SchemaReader *in, const SchemaKey *key, Value *value, void *target)
{
    (void)key;
    if (value->type != VALUE_MAP)
        return fail_type(in, value, "a map from file names to bytes");
    if (value->count == 0 || value->count > FILE_LIMIT)
        return fail(in->error, CAROM_ERROR_INVALID, "", "has %u files, but must have 1 to %d", value->count,
                    FILE_LIMIT);
    for (const Member *file = value->members; file < value->members + value->count; file++) {
        if (strlen(file->key) > FILE_NAME_LIMIT)
            return fail(in->error, CAROM_ERROR_LIMIT, "", "has a name over the limit of %d bytes", FILE_NAME_LIMIT);
        if (file->content.type != VALUE_BYTES)
            return fail_type(in, &file->content, "bytes, which only MessagePack has") ||
                   error_within(in->error, "%s", file->key);
    }
    *(const Value **)target = value;
    return true;
}

static void describe_upload(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"object\"}");
}

const KeyType upload_key = {sizeof(const Value *), read_upload, NULL, describe_upload};

// The host bounds the work of one upload, so one for each message bounds the work of a message.
static bool may_upload(SchemaReader *in)
{
    if (!in->reading || !in->reading->library->readers)
        return fail(in->error, CAROM_ERROR_FORBIDDEN, "upload", "is not accepted here; send vertices and triangles");
    if (in->reading->has_upload)
        return fail(in->error, CAROM_ERROR_LIMIT, "upload", "is over the limit of one in each message");
    in->reading->has_upload = true;
    in->reading->prepared_triangles += READER_COST_IN_TRIANGLES;
    return true;
}

carom_mesh *mesh_from_upload(SchemaReader *in, const Value *files, double fit)
{
    assert(files->type == VALUE_MAP && files->count <= FILE_LIMIT);
    if (!may_upload(in))
        return NULL;
    NamedBytes named[FILE_LIMIT];
    for (uint32_t i = 0; i < files->count; i++)
        named[i] = (NamedBytes){files->members[i].key, files->members[i].content.text, files->members[i].content.count};
    carom_error error;
    MeshUpload upload = {named, files->count, in->reading->limits.triangles, fit};
    carom_mesh *mesh = in->reading->library->readers->read_upload(&upload, &error);
    if (!mesh)
        fail(in->error, error.code, "upload", "%s", error.message);
    return mesh;
}
