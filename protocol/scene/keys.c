#include "protocol/scene/keys.h"

#include <math.h>
#include <string.h>

enum { DATA_DEPTH_LIMIT = 16 };

static const form_key quaternion = {.type = &real_key, .count = 4, RANGE(-1e9, 1e9)};
static const form_key any_vector = {.type = &real_key, VECTOR(1e9)};

static bool read_unless_zero(form_reader *in, const form_key *numbers, value *item, double *target, const char *example)
{
    if (!real_key.read(in, numbers, item, target))
        return false;
    for (unsigned i = 0; i < numbers->count; i++)
        if (fabs(target[i]) > 1e-6)
            return true;
    return refuse(in->why, PROBLEM_INVALID, "", "is zero, but must have a length, as %s has", example);
}

static const form_key *numbers_of(const form_key *key)
{
    return key->type == &rotation_key ? &quaternion : &any_vector;
}

static bool read_nonzero(form_reader *in, const form_key *key, value *item, void *target)
{
    return read_unless_zero(in, numbers_of(key), item, target,
                            key->type == &rotation_key ? "[0, 0, 0, 1]" : "[0, 1, 0]");
}

static void write_nonzero(form_writer *to, const form_key *key, const void *source)
{
    real_key.write(to, numbers_of(key), source);
}

static void describe_nonzero(form_schema *schema, const form_key *key)
{
    real_key.describe(schema, numbers_of(key));
}

const key_type rotation_key = {sizeof(carom_rotation), read_nonzero, write_nonzero, describe_nonzero};
const key_type direction_key = {sizeof(carom_vector), read_nonzero, write_nonzero, describe_nonzero};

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

const form pose_form = {"pose", sizeof(carom_pose), KEYS(POSE_KEYS(0, .always = true)), .start = start_pose};

bool reference_is_given(reference target)
{
    return target.name || target.id;
}

static bool read_reference(form_reader *in, const form_key *key, value *item, void *target)
{
    static const form_key name = {.high = 2 * NAME_LIMIT}, id = {.type = &long_key, RANGE(1, ID_LIMIT)};
    reference *found = target;
    if (item->type == VALUE_STRING)
        return text_key.read(in, &name, item, &found->name);
    if (value_is_number(item))
        return long_key.read(in, &id, item, &found->id);
    return (item->type == VALUE_NULL && !key->required) || refuse_type(in, item, "a name or an id");
}

static void write_reference(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    write_integer(to->out, (int64_t)((const reference *)source)->id);
}

static void describe_reference(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"type\": [\"string\", \"integer\", \"null\"]}");
}

const key_type reference_key = {sizeof(reference), read_reference, write_reference, describe_reference};

static bool read_color(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    const char *text = value_text(item);
    if (!text || item->count != 7 || text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return refuse(in->why, PROBLEM_INVALID, "", "must be a colour as \"#rrggbb\", such as \"#ff8800\"");
    memcpy(target, text, sizeof(color));
    return true;
}

static void write_color(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    write_string(to->out, ((const color *)source)->text);
}

static void describe_color(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"type\": \"string\", \"pattern\": \"^#[0-9a-fA-F]{6}$\"}");
}

const key_type color_key = {sizeof(color), read_color, write_color, describe_color};

encoded_value encode_value(arena *memory, const value *item)
{
    writer out = {.format = ENCODING_MESSAGEPACK};
    write_value(&out, item);
    encoded_value encoded = {arena_copy(memory, out.bytes.items, out.bytes.count), out.bytes.count};
    list_free(&out.bytes);
    return encoded;
}

// Data must read the same in every format, inside any message.
static bool check_data(const value *item, unsigned depth, problem *why)
{
    if (item->type == VALUE_BYTES || (item->type == VALUE_REAL && !isfinite(item->real)))
        return refuse(why, PROBLEM_INVALID, "", "must hold only what JSON can: no binary, NaN or infinity");
    if (item->type != VALUE_MAP && item->type != VALUE_ARRAY)
        return true;
    if (depth == DATA_DEPTH_LIMIT)
        return refuse(why, PROBLEM_LIMIT, "", "nests deeper than the limit of %d", DATA_DEPTH_LIMIT);
    for (uint32_t i = 0; i < item->count; i++)
        if (!check_data(item->type == VALUE_MAP ? &item->members[i].content : &item->items[i], depth + 1, why))
            return false;
    return true;
}

static bool read_data(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    encoded_value *data = target;
    if (!check_data(item, 0, in->why))
        return false;
    if (item->type != VALUE_NULL)
        *data = encode_value(in->memory, item);
    return data->size <= DATA_LIMIT ||
           refuse(in->why, PROBLEM_LIMIT, "", "takes %zu bytes, over the limit of %d", data->size, DATA_LIMIT);
}

static void write_data(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    const encoded_value *data = source;
    if (data->size)
        write_encoded(to->out, data->bytes, data->size);
    else
        write_null(to->out);
}

static void describe_data(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"$comment\": \"any value\"}");
}

const key_type data_key = {sizeof(encoded_value), read_data, write_data, describe_data};

static bool read_bytes(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    *(encoded_value *)target = (encoded_value){item->text, item->count};
    return item->type == VALUE_BYTES || refuse_type(in, item, "binary");
}

static void write_binary(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    write_bytes(to->out, ((const encoded_value *)source)->bytes, ((const encoded_value *)source)->size);
}

const key_type bytes_key = {sizeof(encoded_value), read_bytes, .write = write_binary};
