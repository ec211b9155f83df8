// Keys that hold a map or a list.
#include "protocol/schema/key_types.h"

static bool read_map(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    return schema_read(in, key->schema, item, target);
}

static void write_record(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    schema_write(to, key->schema, source);
}

static void describe_map(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    describe_schema(json_schema, key->schema);
}

const KeyType map_key = {0, read_map, write_record, describe_map};

bool check_list(SchemaReader *in, const Value *item, double shortest, double longest)
{
    if (!value_is_list(item))
        return fail_type(in, item, "a list, as […]");
    if (item->count < shortest)
        return fail(in->error, CAROM_ERROR_INVALID, "", "has %u items, but must have at least %g", item->count,
                    shortest);
    return item->count <= longest ||
           fail(in->error, CAROM_ERROR_LIMIT, "", "has %u items, over the limit of %.0f", item->count, longest);
}

static size_t *length_beside(const SchemaKey *key, const void *pointer)
{
    return (size_t *)((char *)pointer - key->offset + key->count_offset);
}

static bool read_list(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    if (!check_list(in, item, key->low, key->high))
        return false;
    size_t size = key_size(key->item);
    char *records = item->count ? arena_allocate(in->memory, item->count, size) : NULL;
    ListCursor cursor = {.list = item};
    for (uint32_t i = 0; i < item->count; i++)
        if (!key->item->type->read(in, key->item, list_next(&cursor), records + i * size))
            return error_within(in->error, "[%u]", i);
    *(void **)target = records;
    *length_beside(key, target) = item->count;
    return true;
}

static void write_list(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    const char *records = *(const char *const *)source;
    write_array(to->out);
    for (size_t i = 0; i < *length_beside(key, source); i++)
        key->item->type->write(to, key->item, records + i * key_size(key->item));
    write_end(to->out);
}

static void describe_list(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    write_string(write_key(json_schema->out, "type"), "array");
    write_integer(write_key(json_schema->out, "minItems"), (int64_t)key->low);
    write_integer(write_key(json_schema->out, "maxItems"), (int64_t)key->high);
    write_map(write_key(json_schema->out, "items"));
    key->item->type->describe(json_schema, key->item);
    write_end(json_schema->out);
}

const KeyType list_key = {sizeof(void *), read_list, write_list, describe_list};
