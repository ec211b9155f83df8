#include "protocol/schema/json_schema.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "protocol/schema/key_types.h"

typedef ARRAY(const char *) WordArray;

void describe_as(JsonSchemaWriter *json_schema, const char *json)
{
    Arena arena = {0};
    carom_error error;
    const Value *map = value_parse(&arena, json, strlen(json), ENCODING_JSON, &error);
    assert(map && map->type == VALUE_MAP);
    for (uint32_t i = 0; i < map->count; i++)
        write_value(write_key(json_schema->out, map->members[i].key), &map->members[i].content);
    arena_free(&arena);
}

void describe_schema(JsonSchemaWriter *json_schema, const Schema *schema)
{
    bool known = false;
    array_each (const Schema *, other, &json_schema->schemas)
        known = known || *other == schema;
    if (!known)
        array_push(&json_schema->schemas, schema);
    char reference[64];
    (void)snprintf(reference, sizeof reference, "#/definitions/%s", schema->name);
    write_string(write_key(json_schema->out, "$ref"), reference);
}

// An initial value outside the key's range only marks that the key was not given, and is no default.
static bool has_default(const SchemaKey *key, const void *initial)
{
    if (key->required || key->no_default)
        return false;
    if (key->type == &real_key)
        return *(const double *)initial >= key->low && *(const double *)initial <= key->high;
    if (key->type == &whole_key)
        return *(const uint32_t *)initial >= key->low;
    return key->type == &boolean_key || (key->type == &choice_key && *(const int *)initial >= 0);
}

static void describe_key(JsonSchemaWriter *json_schema, const SchemaKey *key, const char *defaults)
{
    write_map(write_key(json_schema->out, key->name));
    write_string(write_key(json_schema->out, "description"), key->help);
    key->type->describe(json_schema, key);
    if (has_default(key, defaults + key->offset))
        key->type->write(&(SchemaWriter){.out = write_key(json_schema->out, "default")}, key, defaults + key->offset);
    write_end(json_schema->out);
}

static bool is_listed(const WordArray *names, const char *name)
{
    array_each (const char *const, other, names)
        if (strcmp(*other, name) == 0)
            return true;
    return false;
}

// Such a key may be null or hold half a map, so it has no type here.
static void describe_patch_key(Writer *out, WordArray *listed, const char *name, const char *help)
{
    if (is_listed(listed, name))
        return;
    array_push(listed, name);
    write_map(write_key(out, name));
    write_string(write_key(out, "description"), help);
    write_end(out);
}

static void describe_patches(Writer *out, const Schema *schema, int variant)
{
    WordArray listed = {0};
    const SchemaKey *key = NULL;
    for (size_t i = 0; (key = schema_key_at(schema, variant, i)); i++)
        array_push(&listed, key->name);
    const Schema *patched = NULL;
    for (size_t index = 0; (patched = schema_patched_at(schema, variant, index)); index++) {
        if (patched->tag)
            describe_patch_key(out, &listed, patched->tag, "Its type.");
        for (int each = 0; each < schema_variant_count(patched); each++)
            for (size_t i = 0; (key = schema_key_at(patched, each, i)); i++)
                if (!key->is_fixed)
                    describe_patch_key(out, &listed, key->name, key->help);
    }
    array_free(&listed);
}

static void describe_variant(JsonSchemaWriter *json_schema, const Schema *schema, int variant)
{
    Writer *out = json_schema->out;
    char *defaults = heap_allocate(1, schema->size);
    schema_set_defaults(schema, variant, defaults);
    describe_as(json_schema, "{\"type\": \"object\", \"additionalProperties\": false}");
    write_map(write_key(out, "properties"));
    if (schema->tag) {
        write_map(write_key(out, schema->tag));
        write_string(write_key(out, "const"), schema->variants[variant]->name);
        write_string(write_key(out, "description"), schema->variants[variant]->help);
        write_end(out);
    }
    const SchemaKey *key = NULL;
    for (size_t i = 0; (key = schema_key_at(schema, variant, i)); i++)
        describe_key(json_schema, key, defaults);
    describe_patches(out, schema, variant);
    write_end(out);

    write_array(write_key(out, "required"));
    if (schema->tag)
        write_string(out, schema->tag);
    for (size_t i = 0; (key = schema_key_at(schema, variant, i)); i++)
        if (key->required)
            write_string(out, key->name);
    write_end(out);
    free(defaults);
}

static void describe_variants(JsonSchemaWriter *json_schema, const Schema *schema)
{
    if (!schema->tag) {
        describe_variant(json_schema, schema, 0);
        return;
    }
    write_array(write_key(json_schema->out, "oneOf"));
    for (int variant = 0; schema->variants[variant]; variant++) {
        write_map(json_schema->out);
        describe_variant(json_schema, schema, variant);
        write_end(json_schema->out);
    }
    write_end(json_schema->out);
}

void write_json_schema(Writer *out, const Schema *root, const char *title)
{
    JsonSchemaWriter json_schema = {.out = out};
    write_map(out);
    write_string(write_key(out, "$schema"), "http://json-schema.org/draft-07/schema#");
    write_string(write_key(out, "title"), title);
    describe_variants(&json_schema, root);
    write_map(write_key(out, "definitions"));
    for (size_t i = 0; i < json_schema.schemas.count; i++) { // describing one may add more
        const Schema *schema = json_schema.schemas.items[i];
        write_map(write_key(out, schema->name));
        describe_variants(&json_schema, schema);
        write_end(out);
    }
    write_end(out);
    write_end(out);
    array_free(&json_schema.schemas);
}
