// Keys that hold a map or a list.
#include "protocol/form/key_types.h"

static bool read_map(form_reader *in, const form_key *key, value *item, void *target)
{
    return form_read(in, key->form, item, target);
}

static void write_record(form_writer *to, const form_key *key, const void *source)
{
    form_write(to, key->form, source);
}

static void describe_map(form_schema *schema, const form_key *key)
{
    describe_form(schema, key->form);
}

const key_type map_key = {0, read_map, write_record, describe_map};

bool check_list(form_reader *in, const value *item, double shortest, double longest)
{
    if (item->type != VALUE_ARRAY)
        return refuse_type(in, item, "a list, as […]");
    if (item->count < shortest)
        return refuse(in->why, PROBLEM_INVALID, "", "has %u items, but must have at least %g", item->count, shortest);
    return item->count <= longest ||
           refuse(in->why, PROBLEM_LIMIT, "", "has %u items, over the limit of %.0f", item->count, longest);
}

static size_t *length_beside(const form_key *key, const void *pointer)
{
    return (size_t *)((char *)pointer - key->offset + key->count_offset);
}

static bool read_list(form_reader *in, const form_key *key, value *item, void *target)
{
    if (!check_list(in, item, key->low, key->high))
        return false;
    size_t size = key_size(key->item);
    char *records = item->count ? arena_allocate(in->memory, item->count, size) : NULL;
    for (uint32_t i = 0; i < item->count; i++)
        if (!key->item->type->read(in, key->item, &item->items[i], records + i * size))
            return refuse_within(in->why, "[%u]", i);
    *(void **)target = records;
    *length_beside(key, target) = item->count;
    return true;
}

static void write_list(form_writer *to, const form_key *key, const void *source)
{
    const char *records = *(const char *const *)source;
    write_array(to->out);
    for (size_t i = 0; i < *length_beside(key, source); i++)
        key->item->type->write(to, key->item, records + i * key_size(key->item));
    write_end(to->out);
}

static void describe_list(form_schema *schema, const form_key *key)
{
    write_string(write_key(schema->out, "type"), "array");
    write_integer(write_key(schema->out, "minItems"), (int64_t)key->low);
    write_integer(write_key(schema->out, "maxItems"), (int64_t)key->high);
    write_map(write_key(schema->out, "items"));
    key->item->type->describe(schema, key->item);
    write_end(schema->out);
}

const key_type list_key = {sizeof(void *), read_list, write_list, describe_list};
