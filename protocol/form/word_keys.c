// Keys that hold a truth, text, or words from a fixed set.
#include "protocol/base/suggest.h"
#include "protocol/form/key_types.h"

static bool read_boolean(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_BOOLEAN)
        return refuse_type(in, item, "true or false");
    *(bool *)target = item->boolean;
    return true;
}

static void write_truth(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    write_boolean(to->out, *(const bool *)source);
}

static void describe_boolean(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"type\": \"boolean\"}");
}

const key_type boolean_key = {sizeof(bool), read_boolean, write_truth, describe_boolean};

static bool read_text(form_reader *in, const form_key *key, value *item, void *target)
{
    if (item->type != VALUE_STRING)
        return refuse_type(in, item, "a string");
    if (!item->count)
        return refuse(in->why, PROBLEM_INVALID, "", "is empty, but must have some text");
    if (item->count > key->high && !in->trusted)
        return refuse(in->why, PROBLEM_LIMIT, "", "has %u bytes, over the limit of %g", item->count, key->high);
    *(const char **)target = arena_copy(in->memory, item->text, item->count);
    return true;
}

static void write_text(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    write_string(to->out, *(const char *const *)source);
}

static void describe_text(form_schema *schema, const form_key *key)
{
    describe_as(schema, "{\"type\": \"string\", \"minLength\": 1}");
    write_integer(write_key(schema->out, "maxLength"), (int64_t)key->high);
}

const key_type text_key = {sizeof(const char *), read_text, write_text, describe_text};

static bool read_choice(form_reader *in, const form_key *key, value *item, void *target)
{
    *(int *)target = word_index(key->choices, value_text(item));
    return *(int *)target >= 0 || refuse_choice(in, item, key->choices);
}

static void write_choice(form_writer *to, const form_key *key, const void *source)
{
    write_string(to->out, key->choices[*(const int *)source]);
}

static void describe_choice(form_schema *schema, const form_key *key)
{
    write_array(write_key(schema->out, "enum"));
    for (const char *const *choice = key->choices; *choice; choice++)
        write_string(schema->out, *choice);
    write_end(schema->out);
}

const key_type choice_key = {sizeof(int), read_choice, write_choice, describe_choice};

static bool read_choices(form_reader *in, const form_key *key, value *item, void *target)
{
    if (item->type != VALUE_ARRAY)
        return refuse_type(in, item, "a list of names");
    for (uint32_t i = 0; i < item->count; i++) {
        int index = 0;
        if (!read_choice(in, key, &item->items[i], &index))
            return refuse_within(in->why, "[%u]", i);
        *(uint32_t *)target |= 1U << index;
    }
    return true;
}

static void write_choices(form_writer *to, const form_key *key, const void *source)
{
    write_array(to->out);
    for (unsigned i = 0; key->choices[i]; i++)
        if (*(const uint32_t *)source & 1U << i)
            write_string(to->out, key->choices[i]);
    write_end(to->out);
}

static void describe_choices(form_schema *schema, const form_key *key)
{
    write_string(write_key(schema->out, "type"), "array");
    write_map(write_key(schema->out, "items"));
    describe_choice(schema, key);
    write_end(schema->out);
}

const key_type choices_key = {sizeof(uint32_t), read_choices, write_choices, describe_choices};
