// Makes shapes as they are read, one for all that are equal, and writes them back from their definitions.
#include "simulation/scene/reading.h"
#include "simulation/scene/shape_schema.h"
#include "simulation/scene/writing.h"

// Each scale and collider of a mesh is prepared anew, so a reading may prepare a mesh only so many times over.
enum { PREPARATIONS_PER_TRIANGLE = 16 };

// Whether a viewer can draw this type from its numbers alone.
static bool shape_type_is_primitive(carom_shape_type type)
{
    return type == CAROM_SHAPE_SPHERE || type == CAROM_SHAPE_BOX || type == CAROM_SHAPE_CAPSULE ||
           type == CAROM_SHAPE_CYLINDER || type == CAROM_SHAPE_PLANE || type == CAROM_SHAPE_COMPOUND;
}

size_t shape_visit_surfaces(const carom_shape *shape, void (*visit)(const carom_shape *part, void *context),
                            void *context)
{
    const carom_shape_def *def = carom_shape_definition(shape);
    size_t count = !shape_type_is_primitive(def->type);
    if (count && visit)
        visit(shape, context);
    for (size_t i = 0; def->type == CAROM_SHAPE_COMPOUND && i < def->part_count; i++)
        count += shape_visit_surfaces(def->parts[i].shape, visit, context);
    return count;
}

static void release_shape(void *shape)
{
    carom_shape_release(shape);
}

static bool afford(SchemaReader *in, const carom_shape_def *def)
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
    bool slow = !shape_type_is_primitive(def->type);
    Digest definition = slow ? digest_of_bytes(bytes->items, bytes->count) : (Digest){0};
    if (!afford(in, def))
        return NULL;
    carom_shape *shape = slow ? library_find_shape(in->reading->library, definition) : NULL;
    if (shape)
        return shape;
    shape = carom_shape_create_within(def, in->reading->shape_budget, in->error);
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
    return def->type == CAROM_SHAPE_MESH || def->type == CAROM_SHAPE_HEIGHTFIELD ||
           spend_triangles(in, carom_shape_surface(*shape).triangle_count);
}

static bool read_shape(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    Arena scratch = {0};
    SchemaReader inner = *in;
    inner.memory = &scratch;
    carom_shape_def def;
    Writer matching = {.format = ENCODING_MESSAGEPACK};
    bool read = schema_read(&inner, &shape_schema, item, &def);
    if (read)
        schema_write(&(SchemaWriter){&matching, &(SceneWriting){.purpose = FOR_MATCHING}}, &shape_schema, &def);
    read = read && share_shape(in, &def, &matching.bytes, target);
    array_free(&matching.bytes);
    arena_free(&scratch);
    return read;
}

static void write_shape(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    if (to->writing->purpose == FOR_MATCHING) {
        write_bytes(to->out, source, sizeof(carom_shape *));
        return;
    }
    const carom_shape *shape = *(carom_shape *const *)source;
    const carom_shape_def *def = carom_shape_definition(shape);
    write_map(to->out);
    schema_write_keys(to, &shape_schema, def);
    if (to->writing->purpose == FOR_VIEWERS && !shape_type_is_primitive(def->type) && def->type != CAROM_SHAPE_MESH)
        write_string(write_key(to->out, "mesh"), name_drawing(to->writing, shape));
    write_end(to->out);
}

static void describe_shape(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_schema(json_schema, &shape_schema);
}

const KeyType shape_key = {sizeof(carom_shape *), read_shape, write_shape, describe_shape};
