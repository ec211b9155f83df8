#include "protocol/form/json_schema.h"

#include <stdio.h>
#include <string.h>

#include "protocol/form/key_types.h"

void describe_as(form_schema *schema, const char *json)
{
    arena memory = {0};
    problem why;
    const value *map = value_parse(&memory, json, strlen(json), ENCODING_JSON, &why);
    for (uint32_t i = 0; map && i < map->count; i++)
        write_value(write_key(schema->out, map->members[i].key), &map->members[i].content);
    arena_free(&memory);
}

void describe_form(form_schema *schema, const form *layout)
{
    bool known = false;
    list_each (const form *, other, &schema->forms)
        known = known || *other == layout;
    if (!known)
        list_push(&schema->forms, layout);
    char reference[64];
    (void)snprintf(reference, sizeof reference, "#/definitions/%s", layout->name);
    write_string(write_key(schema->out, "$ref"), reference);
}

// A default that the key would refuse only stands for "not given".
static bool has_default(const form_key *key, const void *initial)
{
    if (key->required || key->no_default)
        return false;
    if (key->type == &real_key)
        return *(const double *)initial >= key->low && *(const double *)initial <= key->high;
    if (key->type == &whole_key)
        return *(const uint32_t *)initial >= key->low;
    return key->type == &boolean_key || (key->type == &choice_key && *(const int *)initial >= 0);
}

static void describe_key(form_schema *schema, const form_key *key, const char *defaults)
{
    write_map(write_key(schema->out, key->name));
    write_string(write_key(schema->out, "description"), key->help);
    key->type->describe(schema, key);
    if (has_default(key, defaults + key->offset))
        key->type->write(&(form_writer){.out = write_key(schema->out, "default")}, key, defaults + key->offset);
    write_end(schema->out);
}

static void describe_variant(form_schema *schema, const form *layout, int variant)
{
    writer *out = schema->out;
    char *defaults = heap_allocate(1, layout->size);
    form_set_defaults(layout, variant, defaults);
    describe_as(schema, "{\"type\": \"object\", \"additionalProperties\": false}");
    write_map(write_key(out, "properties"));
    if (layout->tag) {
        write_map(write_key(out, layout->tag));
        write_string(write_key(out, "const"), layout->variants[variant]->name);
        write_string(write_key(out, "description"), layout->variants[variant]->help);
        write_end(out);
    }
    const form_key *key = NULL;
    for (size_t i = 0; (key = form_key_at(layout, variant, i)); i++)
        describe_key(schema, key, defaults);
    write_end(out);

    write_array(write_key(out, "required"));
    if (layout->tag)
        write_string(out, layout->tag);
    for (size_t i = 0; (key = form_key_at(layout, variant, i)); i++)
        if (key->required)
            write_string(out, key->name);
    write_end(out);
    free(defaults);
}

static void describe_variants(form_schema *schema, const form *layout)
{
    if (!layout->tag) {
        describe_variant(schema, layout, 0);
        return;
    }
    write_array(write_key(schema->out, "oneOf"));
    for (int variant = 0; layout->variants[variant]; variant++) {
        write_map(schema->out);
        describe_variant(schema, layout, variant);
        write_end(schema->out);
    }
    write_end(schema->out);
}

void write_json_schema(writer *out, const form *root, const char *title)
{
    form_schema schema = {.out = out};
    write_map(out);
    write_string(write_key(out, "$schema"), "http://json-schema.org/draft-07/schema#");
    write_string(write_key(out, "title"), title);
    describe_variants(&schema, root);
    write_map(write_key(out, "definitions"));
    for (size_t i = 0; i < schema.forms.count; i++) { // it grows meanwhile
        const form *layout = schema.forms.items[i];
        write_map(write_key(out, layout->name));
        describe_variants(&schema, layout);
        write_end(out);
    }
    write_end(out);
    write_end(out);
    list_free(&schema.forms);
}
