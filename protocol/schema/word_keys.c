// Keys that hold a boolean, text, or words from a fixed set.
#include "protocol/base/suggest.h"
#include "protocol/schema/key_types.h"

static bool read_boolean(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_BOOLEAN)
        return fail_type(in, item, "true or false");
    *(bool *)target = item->boolean;
    return true;
}

static void write_boolean_key(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_boolean(to->out, *(const bool *)source);
}

static void describe_boolean(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"boolean\"}");
}

const KeyType boolean_key = {sizeof(bool), read_boolean, write_boolean_key, describe_boolean};

static bool read_text(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    if (item->type != VALUE_STRING)
        return fail_type(in, item, "a string");
    if (!item->count)
        return fail(in->error, CAROM_ERROR_INVALID, "", "is empty, but must have some text");
    if (item->count > key->high && !in->trusted)
        return fail(in->error, CAROM_ERROR_LIMIT, "", "has %u bytes, over the limit of %g", item->count, key->high);
    *(const char **)target = arena_copy(in->memory, item->text, item->count);
    return true;
}

static void write_text(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_string(to->out, *(const char *const *)source);
}

static void describe_text(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    describe_as(json_schema, "{\"type\": \"string\", \"minLength\": 1}");
    write_integer(write_key(json_schema->out, "maxLength"), (int64_t)key->high);
}

const KeyType text_key = {sizeof(const char *), read_text, write_text, describe_text};

static bool read_choice(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    *(int *)target = word_index(key->choices, value_text(item));
    return *(int *)target >= 0 || fail_choice(in, item, key->choices);
}

static void write_choice(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    write_string(to->out, key->choices[*(const int *)source]);
}

static void describe_choice(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    write_array(write_key(json_schema->out, "enum"));
    for (const char *const *choice = key->choices; *choice; choice++)
        write_string(json_schema->out, *choice);
    write_end(json_schema->out);
}

const KeyType choice_key = {sizeof(int), read_choice, write_choice, describe_choice};

static bool read_choices(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    if (!value_is_list(item))
        return fail_type(in, item, "a list of names");
    ListCursor cursor = {.list = item};
    for (uint32_t i = 0; i < item->count; i++) {
        int index = 0;
        if (!read_choice(in, key, list_next(&cursor), &index))
            return error_within(in->error, "[%u]", i);
        *(uint32_t *)target |= 1U << index;
    }
    return true;
}

static void write_choices(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    write_array(to->out);
    for (unsigned i = 0; key->choices[i]; i++)
        if (*(const uint32_t *)source & 1U << i)
            write_string(to->out, key->choices[i]);
    write_end(to->out);
}

static void describe_choices(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    write_string(write_key(json_schema->out, "type"), "array");
    write_map(write_key(json_schema->out, "items"));
    describe_choice(json_schema, key);
    write_end(json_schema->out);
}

const KeyType choices_key = {sizeof(uint32_t), read_choices, write_choices, describe_choices};
