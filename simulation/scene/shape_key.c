// Makes shapes as they are read, and writes them back from their definitions. Equal definitions share one shape.
#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"
#include "simulation/scene/shape_schema.h"
#include "simulation/scene/writing.h"

// A mesh is prepared again for each scale and collider. One reading may prepare this many times the limit on triangles.
enum { PREPARATIONS_PER_TRIANGLE = 16 };

// A viewer draws the other types from their numbers alone.
static bool type_has_triangles(carom_shape_type type)
{
    return type != CAROM_SHAPE_SPHERE && type != CAROM_SHAPE_BOX && type != CAROM_SHAPE_CAPSULE &&
           type != CAROM_SHAPE_CYLINDER && type != CAROM_SHAPE_PLANE && type != CAROM_SHAPE_COMPOUND;
}

bool shape_is_primitive(const carom_shape *shape)
{
    carom_shape_type type = carom_shape_definition(shape)->type;
    return !type_has_triangles(type) && type != CAROM_SHAPE_COMPOUND;
}

Buffer shape_encode_definition(const carom_shape_def *def)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    schema_write(&(SchemaWriter){&out, .writing = &(SceneWriting){.purpose = FOR_MATCHING}}, &shape_schema, def);
    return out.bytes;
}

static void release_shape(void *shape)
{
    carom_shape_release(shape);
}

static bool spend_shape_triangles(SchemaReader *in, const carom_shape_def *def)
{
    SceneReading *reading = in->reading;
    if (def->type == CAROM_SHAPE_HEIGHTFIELD) {
        size_t rows = def->heights ? def->rows : def->noise.resolution, columns = def->heights ? def->columns : rows;
        return spend_triangles(in, 2 * (rows - 1) * (columns - 1));
    }
    reading->prepared_triangles += def->type == CAROM_SHAPE_MESH ? mesh_triangles(def->mesh) : 0;
    return reading->prepared_triangles <= PREPARATIONS_PER_TRIANGLE * reading->limits.triangles ||
           fail(in->error, CAROM_ERROR_LIMIT, "",
                "passes the limit on different scales and colliders of meshes; use fewer");
}

static carom_shape *make_shape(SchemaReader *in, const carom_shape_def *def, const Buffer *bytes)
{
    bool slow = type_has_triangles(def->type);
    Digest definition = slow ? digest_of_bytes(bytes->items, bytes->count) : (Digest){0};
    if (!spend_shape_triangles(in, def))
        return NULL;
    carom_shape *shape = slow ? library_find_shape(in->reading->library, definition) : NULL;
    if (shape)
        return shape;
    ShapeBudget *budget = in->reading->shape_budget;
    shape = carom_shape_create_within(def, budget ? &budget->slice : NULL, in->error);
    if (shape && slow)
        library_add_shape(in->reading->library, definition, shape);
    return shape;
}

static bool share_shape(SchemaReader *in, const carom_shape_def *def, const Buffer *bytes, carom_shape **shape)
{
    SceneReading *reading = in->reading;
    size_t index = 0;
    if (table_find(&reading->shape_index, bytes->items, bytes->count, &index)) {
        *shape = reading->shapes.items[index];
        return true;
    }
    *shape = make_shape(in, def, bytes);
    if (!*shape)
        return false;
    arena_defer(reading->memory, release_shape, *shape);
    table_insert(&reading->shape_index, arena_copy(&reading->shape_keys, bytes->items, bytes->count), bytes->count,
                 reading->shapes.count);
    array_push(&reading->shapes, *shape);
    return (def->type == CAROM_SHAPE_MESH || def->type == CAROM_SHAPE_HEIGHTFIELD ||
            spend_triangles(in, carom_shape_surface(*shape).triangle_count)) &&
           spend_bytes(in, shape_footprint(*shape));
}

static bool read_stored_shape(SchemaReader *in, const Value *index, carom_shape **shape)
{
    if (index->integer < 0 || index->integer >= in->reading->stored_shapes.count)
        return fail(in->error, CAROM_ERROR_INVALID, "", "refers to a shape that has not come before it");
    *shape = in->reading->stored_shapes.items[index->integer];
    return true;
}

static bool read_shape(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    carom_shape **shape = target;
    *shape = in->reading->patched_shape;
    if (*shape)
        return true;
    if (in->trusted && item->type == VALUE_INTEGER)
        return read_stored_shape(in, item, shape);
    Arena scratch = {0};
    SchemaReader inner = *in;
    inner.memory = &scratch;
    carom_shape_def def;
    bool read = schema_read(&inner, &shape_schema, item, &def);
    Buffer bytes = read ? shape_encode_definition(&def) : (Buffer){0};
    read = read && share_shape(in, &def, &bytes, shape);
    if (read && in->trusted && !shape_is_primitive(*shape))
        array_push(&in->reading->stored_shapes, *shape);
    array_free(&bytes);
    arena_free(&scratch);
    return read;
}

static void write_shape(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    SceneWriting *writing = to->writing;
    if (writing->purpose == FOR_MATCHING) {
        write_bytes(to->out, source, sizeof(carom_shape *));
        return;
    }
    const carom_shape *shape = *(carom_shape *const *)source;
    bool is_shared = writing->purpose == FOR_STORING && !shape_is_primitive(shape);
    size_t index = 0;
    if (is_shared && written_find(&writing->stored_shapes, shape, &index)) {
        write_integer(to->out, (int64_t)index);
        return;
    }
    const carom_shape_def *def = carom_shape_definition(shape);
    write_map(to->out);
    schema_write_keys(to, &shape_schema, def);
    if (writing->purpose == FOR_VIEWERS && type_has_triangles(def->type) && def->type != CAROM_SHAPE_MESH)
        write_string(write_key(to->out, "mesh"), name_drawing(writing, shape));
    write_end(to->out);
    if (is_shared) // after its parts, as the reader numbers them
        written_add(&writing->stored_shapes, shape);
}

static void describe_shape(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_schema(json_schema, &shape_schema);
}

const KeyType shape_key = {sizeof(carom_shape *), read_shape, write_shape, describe_shape};
