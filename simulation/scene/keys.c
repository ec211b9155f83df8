#include "simulation/scene/keys.h"

#include <math.h>
#include <string.h>

enum { DATA_DEPTH_LIMIT = 16 };

// A direction or a quaternion is normalised, which needs a component that is not lost in rounding.
#define LEAST_COMPONENT 1e-6
#define COMPONENT_LIMIT 1e9

static const SchemaKey quaternion = {.type = &real_key, .count = 4, RANGE(-COMPONENT_LIMIT, COMPONENT_LIMIT)};
static const SchemaKey any_vector = {.type = &real_key, VECTOR(COMPONENT_LIMIT)};

static bool read_unless_zero(SchemaReader *in, const SchemaKey *numbers, Value *item, double *target,
                             const char *example)
{
    if (!real_key.read(in, numbers, item, target))
        return false;
    for (unsigned i = 0; i < numbers->count; i++)
        if (fabs(target[i]) > LEAST_COMPONENT)
            return true;
    return fail(in->error, CAROM_ERROR_INVALID, "", "is zero, but must have a length, as %s has", example);
}

static const SchemaKey *numbers_of(const SchemaKey *key)
{
    return key->type == &rotation_key ? &quaternion : &any_vector;
}

static bool read_nonzero(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    return read_unless_zero(in, numbers_of(key), item, target,
                            key->type == &rotation_key ? "[0, 0, 0, 1]" : "[0, 1, 0]");
}

static void write_nonzero(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    real_key.write(to, numbers_of(key), source);
}

static void describe_nonzero(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    real_key.describe(json_schema, numbers_of(key));
}

const KeyType rotation_key = {sizeof(carom_rotation), read_nonzero, write_nonzero, describe_nonzero};
const KeyType direction_key = {sizeof(carom_vector), read_nonzero, write_nonzero, describe_nonzero};

carom_vector within_range(carom_vector vector, double limit)
{
    return (carom_vector){fmin(fmax(vector.x, -limit), limit), fmin(fmax(vector.y, -limit), limit),
                          fmin(fmax(vector.z, -limit), limit)};
}

static void start_pose(void *record, int variant)
{
    (void)variant;
    *(carom_pose *)record = NO_POSE;
}

const Schema pose_schema = {"pose", sizeof(carom_pose), KEYS(POSE_KEYS(0, .always = true)), .start = start_pose};

bool reference_is_given(Reference reference)
{
    return reference.name || reference.id;
}

static bool read_reference(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    static const SchemaKey name = {.high = 2 * NAME_LIMIT}, id = {.type = &long_key, RANGE(1, ID_LIMIT)};
    Reference *reference = target;
    if (item->type == VALUE_STRING)
        return text_key.read(in, &name, item, &reference->name);
    if (value_is_number(item))
        return long_key.read(in, &id, item, &reference->id);
    return (item->type == VALUE_NULL && !key->required) || fail_type(in, item, "a name or an id");
}

static void write_reference(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_integer(to->out, (int64_t)((const Reference *)source)->id);
}

static void describe_reference(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": [\"string\", \"integer\", \"null\"]}");
}

const KeyType reference_key = {sizeof(Reference), read_reference, write_reference, describe_reference};

static bool read_color(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    const char *text = value_text(item);
    if (!text || item->count != 7 || text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return fail(in->error, CAROM_ERROR_INVALID, "", "must be a colour as \"#rrggbb\", such as \"#ff8800\"");
    memcpy(target, text, sizeof(Color));
    return true;
}

static void write_color(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_string(to->out, ((const Color *)source)->text);
}

static void describe_color(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"string\", \"pattern\": \"^#[0-9a-fA-F]{6}$\"}");
}

const KeyType color_key = {sizeof(Color), read_color, write_color, describe_color};

EncodedValue encode_value(Arena *arena, const Value *item)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_value(&out, item);
    EncodedValue encoded = {arena_copy(arena, out.bytes.items, out.bytes.count), out.bytes.count};
    array_free(&out.bytes);
    return encoded;
}

// Data is sent on in both JSON and MessagePack, nested inside other messages. So it may hold only what JSON can, and
// must leave some depth for the message around it.
static bool check_data(const Value *item, unsigned depth, carom_error *error)
{
    if (item->type == VALUE_BYTES || (item->type == VALUE_REAL && !isfinite(item->real)))
        return fail(error, CAROM_ERROR_INVALID, "", "must hold only what JSON can: no binary, NaN or infinity");
    if (item->type != VALUE_MAP && !value_is_list(item))
        return true;
    if (depth == DATA_DEPTH_LIMIT)
        return fail(error, CAROM_ERROR_LIMIT, "", "nests deeper than the limit of %d", DATA_DEPTH_LIMIT);
    ListCursor cursor = {.list = item};
    for (uint32_t i = 0; i < item->count; i++)
        if (!check_data(item->type == VALUE_MAP ? &item->members[i].content : list_next(&cursor), depth + 1, error))
            return false;
    return true;
}

static bool read_data(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    EncodedValue *data = target;
    if (!check_data(item, 0, in->error))
        return false;
    if (item->type != VALUE_NULL)
        *data = encode_value(in->memory, item);
    return data->size <= DATA_LIMIT ||
           fail(in->error, CAROM_ERROR_LIMIT, "", "takes %zu bytes, over the limit of %d", data->size, DATA_LIMIT);
}

static void write_data(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const EncodedValue *data = source;
    if (data->size)
        write_encoded(to->out, data->bytes, data->size);
    else
        write_null(to->out);
}

static void describe_data(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"$comment\": \"any value\"}");
}

const KeyType data_key = {sizeof(EncodedValue), read_data, write_data, describe_data};

static bool read_bytes(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    *(EncodedValue *)target = (EncodedValue){item->text, item->count};
    return item->type == VALUE_BYTES || fail_type(in, item, "binary");
}

static void write_binary(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_bytes(to->out, ((const EncodedValue *)source)->bytes, ((const EncodedValue *)source)->size);
}

const KeyType bytes_key = {sizeof(EncodedValue), read_bytes, .write = write_binary};
