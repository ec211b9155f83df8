#include "protocol/schema/schema.h"

#include "protocol/schema/key_types.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"

// Bounds on the schemas in the source, not on input. The record's size is in bytes.
enum { MAX_KEYS = 80, MAX_PATCHED = 2, MAX_VARIANTS = 64, MAX_RECORD_SIZE = 2048 };

typedef struct {
    const SchemaKey *rows[MAX_KEYS];
    const Schema *patched[MAX_PATCHED];
    size_t count, patched_count;
} KeySet;

static void add_keys(KeySet *keys, const SchemaKey *row)
{
    for (; row && row->name; row++) {
        assert(row->type ? keys->count < MAX_KEYS : keys->patched_count < MAX_PATCHED);
        if (row->type)
            keys->rows[keys->count++] = row;
        else
            keys->patched[keys->patched_count++] = row->schema;
    }
}

static KeySet keys_of(const Schema *schema, int variant)
{
    KeySet keys = {0};
    if (schema->tag)
        add_keys(&keys, schema->variants[variant]->keys);
    add_keys(&keys, schema->keys);
    return keys;
}

const SchemaKey *schema_key_at(const Schema *schema, int variant, size_t index)
{
    KeySet keys = keys_of(schema, variant);
    return index < keys.count ? keys.rows[index] : NULL;
}

const Schema *schema_patched_at(const Schema *schema, int variant, size_t index)
{
    KeySet keys = keys_of(schema, variant);
    return index < keys.patched_count ? keys.patched[index] : NULL;
}

int schema_variant_count(const Schema *schema)
{
    int count = 1;
    while (schema->tag && schema->variants[count])
        count++;
    return count;
}

static const SchemaKey *find_key(const SchemaKey *row, const char *name)
{
    for (; row && row->name; row++)
        if (row->type && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

const SchemaKey *schema_key_named(const Schema *schema, const char *name)
{
    const SchemaKey *key = find_key(schema->keys, name);
    for (int variant = 0; !key && schema->tag && schema->variants[variant]; variant++)
        key = find_key(schema->variants[variant]->keys, name);
    return key;
}

bool schema_has_key(const Schema *schema, const char *name)
{
    return (schema->tag && strcmp(schema->tag, name) == 0) || schema_key_named(schema, name);
}

bool schema_check_value(SchemaReader in, const Schema *schema, const SchemaKey *key, Value *item)
{
    Arena scratch = {0};
    in.memory = &scratch;
    in.partial = true;
    bool valid = key->type->read(&in, key, item, (char *)arena_allocate(&scratch, 1, schema->size) + key->offset);
    arena_free(&scratch);
    return valid;
}

size_t key_size(const SchemaKey *key)
{
    return (key->type->size ? key->type->size : key->schema->size) * (key->count ? key->count : 1);
}

void schema_set_defaults(const Schema *schema, int variant, void *record)
{
    memset(record, 0, schema->size);
    if (schema->start)
        schema->start(record, variant);
    if (schema->tag)
        memcpy((char *)record + schema->tag_offset, &variant, sizeof variant);
}

bool fail_type(SchemaReader *in, const Value *item, const char *wanted)
{
    static const char *const found[] = {
        [VALUE_NULL] = "null",     [VALUE_BOOLEAN] = "true or false", [VALUE_INTEGER] = "a number",
        [VALUE_REAL] = "a number", [VALUE_STRING] = "a string",       [VALUE_BYTES] = "binary",
        [VALUE_MAP] = "a map",
    };
    if (value_is_list(item))
        return fail(in->error, CAROM_ERROR_INVALID, "", "is a list of %u, but must be %s", item->count, wanted);
    return fail(in->error, CAROM_ERROR_INVALID, "", "is %s, but must be %s", found[item->type], wanted);
}

bool fail_choice(SchemaReader *in, const Value *item, const char *const *choices)
{
    char known[256];
    words_join(choices, known, sizeof known);
    if (!item)
        return fail(in->error, CAROM_ERROR_INVALID, "", "is missing; it must be %s", known);
    if (item->type != VALUE_STRING)
        return fail_type(in, item, known);
    Suggestion suggestion = {.word = item->text};
    for (; *choices; choices++)
        suggestion_offer(&suggestion, *choices);
    return fail(in->error, CAROM_ERROR_INVALID, "", "is \"%.40s\" (did you mean \"%s\"?), but must be %s", item->text,
                suggestion.nearest, known);
}

bool require_one_of(SchemaReader *in, const Value *map, const char *const *keys)
{
    const char *found = NULL;
    for (const char *const *key = keys; *key; key++) {
        if (found && value_get(map, *key))
            return fail(in->error, CAROM_ERROR_INVALID, *key, "cannot go with \"%s\"; give one of them", found);
        found = value_get(map, *key) ? *key : found;
    }
    char known[128];
    words_join(keys, known, sizeof known);
    return found || fail(in->error, CAROM_ERROR_INVALID, keys[0], "is missing; give %s", known);
}

static bool read_tag(SchemaReader *in, const Schema *schema, const Value *map, int *variant)
{
    const char *names[MAX_VARIANTS + 1] = {0};
    for (size_t i = 0; schema->variants[i]; i++) {
        assert(i < MAX_VARIANTS);
        names[i] = schema->variants[i]->name;
    }
    const Value *tag = value_get(map, schema->tag);
    *variant = word_index(names, value_text(tag));
    if (*variant >= 0)
        return true;
    fail_choice(in, tag, names);
    return error_within(in->error, "%s", schema->tag);
}

static void offer_keys(Suggestion *suggestion, const Schema *schema)
{
    for (int variant = 0; variant < schema_variant_count(schema); variant++) {
        KeySet keys = keys_of(schema, variant);
        for (size_t i = 0; i < keys.count; i++)
            suggestion_offer(suggestion, keys.rows[i]->name);
    }
}

static bool is_patched(const KeySet *keys, const char *name)
{
    for (size_t i = 0; i < keys->patched_count; i++)
        if (schema_has_key(keys->patched[i], name))
            return true;
    return false;
}

static bool fail_key(SchemaReader *in, const KeySet *keys, const char *owner, const char *name)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < keys->count; i++)
        suggestion_offer(&suggestion, keys->rows[i]->name);
    for (size_t i = 0; i < keys->patched_count; i++)
        offer_keys(&suggestion, keys->patched[i]);
    if (!suggestion.nearest)
        return fail(in->error, CAROM_ERROR_UNKNOWN_KEY, name, "unknown key \"%.40s\"; this %s has none", name, owner);
    return fail(in->error, CAROM_ERROR_UNKNOWN_KEY, name, "unknown key \"%.40s\" in this %s; did you mean \"%s\"?",
                name, owner, suggestion.nearest);
}

// Puts each member of the map in `given`, at the index of its key. Fails for a key that is unknown or repeated.
static bool match_members(SchemaReader *in, const Schema *schema, const KeySet *keys, const char *owner, Value *map,
                          Value **given)
{
    const Value *tag = schema->tag ? value_get(map, schema->tag) : NULL;
    for (Member *next = map->members; next < map->members + map->count; next++) {
        if (&next->content == tag)
            continue;
        size_t row = 0;
        while (row < keys->count &&
               (keys->rows[row]->name[0] != next->key[0] || strcmp(keys->rows[row]->name, next->key) != 0))
            row++;
        if (row < keys->count ? given[row] != NULL : value_get(map, next->key) != &next->content)
            return fail(in->error, CAROM_ERROR_INVALID, next->key, "is given twice; keep one");
        if (row < keys->count)
            given[row] = &next->content;
        else if (!is_patched(keys, next->key))
            return fail_key(in, keys, owner, next->key);
    }
    return true;
}

bool schema_read(SchemaReader *in, const Schema *schema, Value *map, void *record)
{
    int variant = 0;
    if (map->type != VALUE_MAP)
        return fail_type(in, map, "a map, as {…}");
    if (schema->tag && !read_tag(in, schema, map, &variant))
        return false;
    schema_set_defaults(schema, variant, record);
    KeySet keys = keys_of(schema, variant);
    Value *given[MAX_KEYS] = {0};
    if (!match_members(in, schema, &keys, schema->tag ? schema->variants[variant]->name : schema->name, map, given))
        return false;
    for (size_t i = 0; i < keys.count; i++) {
        const SchemaKey *key = keys.rows[i];
        if (in->partial && (!given[i] || given[i]->type == VALUE_NULL))
            continue;
        if (!given[i] && key->required)
            return fail(in->error, CAROM_ERROR_INVALID, key->name, "is missing. %s", key->help);
        if (given[i] && !key->type->read(in, key, given[i], (char *)record + key->offset))
            return error_within(in->error, "%s", key->name);
    }
    return in->partial || !schema->finish || schema->finish(in, map, record);
}

// A default that is out of a key's range stands for none, as a mass of 0 does.
static bool has_plain_default(const SchemaKey *key, const void *value)
{
    if (key->no_default || key->type != &real_key)
        return !key->no_default && (key->type == &whole_key || key->type == &boolean_key);
    return *(const double *)value >= key->low && *(const double *)value <= key->high;
}

void schema_write_keys(SchemaWriter *to, const Schema *schema, const void *record)
{
    int variant = 0;
    if (schema->tag) {
        memcpy(&variant, (const char *)record + schema->tag_offset, sizeof variant);
        write_string(write_key(to->out, schema->tag), schema->variants[variant]->name);
    }
    _Alignas(double) char defaults[MAX_RECORD_SIZE];
    assert(schema->size <= sizeof defaults);
    schema_set_defaults(schema, variant, defaults);
    KeySet keys = keys_of(schema, variant);
    for (size_t i = 0; i < keys.count; i++) {
        const SchemaKey *key = keys.rows[i];
        const char *source = (const char *)record + key->offset;
        bool matters = key->is_written ? key->is_written(record)
                                       : key->always || key->required ||
                                             (to->with_defaults && has_plain_default(key, defaults + key->offset)) ||
                                             memcmp(source, defaults + key->offset, key_size(key)) != 0;
        if (key->type->write && matters) {
            write_key(to->out, key->name);
            key->type->write(to, key, source);
        }
    }
}

void schema_write(SchemaWriter *to, const Schema *schema, const void *record)
{
    write_map(to->out);
    schema_write_keys(to, schema, record);
    write_end(to->out);
}
