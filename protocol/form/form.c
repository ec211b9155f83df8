#include "protocol/form/form.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"

enum { MOST_KEYS = 48, MOST_VARIANTS = 32, LARGEST_RECORD = 2048 };

typedef struct {
    const form_key *rows[MOST_KEYS];
    size_t count;
} key_set;

static void add_keys(key_set *keys, const form_key *row)
{
    for (; row && row->name; row++) {
        assert(keys->count < MOST_KEYS);
        keys->rows[keys->count++] = row;
    }
}

static key_set keys_of(const form *layout, int variant)
{
    key_set keys = {0};
    if (layout->tag)
        add_keys(&keys, layout->variants[variant]->keys);
    add_keys(&keys, layout->keys);
    return keys;
}

const form_key *form_key_at(const form *layout, int variant, size_t index)
{
    key_set keys = keys_of(layout, variant);
    return index < keys.count ? keys.rows[index] : NULL;
}

size_t key_size(const form_key *key)
{
    return (key->type->size ? key->type->size : key->form->size) * (key->count ? key->count : 1);
}

void form_set_defaults(const form *layout, int variant, void *record)
{
    memset(record, 0, layout->size);
    if (layout->start)
        layout->start(record, variant);
    if (layout->tag)
        memcpy((char *)record + layout->tag_offset, &variant, sizeof variant);
}

bool refuse_type(form_reader *in, const value *item, const char *wanted)
{
    static const char *const found[] = {
        [VALUE_NULL] = "null",     [VALUE_BOOLEAN] = "true or false", [VALUE_INTEGER] = "a number",
        [VALUE_REAL] = "a number", [VALUE_STRING] = "a string",       [VALUE_BYTES] = "binary",
        [VALUE_MAP] = "a map",
    };
    if (item->type == VALUE_ARRAY)
        return refuse(in->why, PROBLEM_INVALID, "", "is a list of %u, but must be %s", item->count, wanted);
    return refuse(in->why, PROBLEM_INVALID, "", "is %s, but must be %s", found[item->type], wanted);
}

bool refuse_choice(form_reader *in, const value *item, const char *const *choices)
{
    char known[256];
    words_join(choices, known, sizeof known);
    if (!item)
        return refuse(in->why, PROBLEM_INVALID, "", "is missing; it must be %s", known);
    if (item->type != VALUE_STRING)
        return refuse_type(in, item, known);
    suggestion best = {.word = item->text};
    for (; *choices; choices++)
        suggestion_offer(&best, *choices);
    return refuse(in->why, PROBLEM_INVALID, "", "is \"%.40s\" (did you mean \"%s\"?), but must be %s", item->text,
                  best.nearest, known);
}

bool require_one_of(form_reader *in, const value *map, const char *const *keys)
{
    const char *found = NULL;
    for (const char *const *key = keys; *key; key++) {
        if (found && value_get(map, *key))
            return refuse(in->why, PROBLEM_INVALID, *key, "cannot go with \"%s\"; give one of them", found);
        found = value_get(map, *key) ? *key : found;
    }
    char known[128];
    words_join(keys, known, sizeof known);
    return found || refuse(in->why, PROBLEM_INVALID, keys[0], "is missing; give %s", known);
}

static bool read_tag(form_reader *in, const form *layout, const value *map, int *variant)
{
    const char *names[MOST_VARIANTS + 1] = {0};
    for (size_t i = 0; i < MOST_VARIANTS && layout->variants[i]; i++)
        names[i] = layout->variants[i]->name;
    const value *tag = value_get(map, layout->tag);
    *variant = word_index(names, value_text(tag));
    if (*variant >= 0)
        return true;
    refuse_choice(in, tag, names);
    return refuse_within(in->why, "%s", layout->tag);
}

static bool refuse_key(form_reader *in, const key_set *keys, const char *owner, const char *name)
{
    suggestion best = {.word = name};
    for (size_t i = 0; i < keys->count; i++)
        suggestion_offer(&best, keys->rows[i]->name);
    if (!best.nearest)
        return refuse(in->why, PROBLEM_UNKNOWN_KEY, name, "unknown key \"%.40s\"; this %s has none", name, owner);
    return refuse(in->why, PROBLEM_UNKNOWN_KEY, name, "unknown key \"%.40s\" in this %s; did you mean \"%s\"?", name,
                  owner, best.nearest);
}

// Finds each member's row, and refuses a member that has none or shares one.
static bool match_members(form_reader *in, const form *layout, const key_set *keys, const char *owner, value *map,
                          value **given)
{
    const value *tag = layout->tag ? value_get(map, layout->tag) : NULL;
    for (member *next = map->members; next < map->members + map->count; next++) {
        if (&next->content == tag)
            continue;
        size_t row = 0;
        while (row < keys->count &&
               (keys->rows[row]->name[0] != next->key[0] || strcmp(keys->rows[row]->name, next->key) != 0))
            row++;
        if (row < keys->count ? given[row] != NULL : tag && strcmp(next->key, layout->tag) == 0)
            return refuse(in->why, PROBLEM_INVALID, next->key, "is given twice; keep one");
        if (row == keys->count)
            return refuse_key(in, keys, owner, next->key);
        given[row] = &next->content;
    }
    return true;
}

bool form_read(form_reader *in, const form *layout, value *map, void *record)
{
    int variant = 0;
    if (map->type != VALUE_MAP)
        return refuse_type(in, map, "a map, as {…}");
    if (layout->tag && !read_tag(in, layout, map, &variant))
        return false;
    form_set_defaults(layout, variant, record);
    key_set keys = keys_of(layout, variant);
    value *given[MOST_KEYS] = {0};
    if (!match_members(in, layout, &keys, layout->tag ? layout->variants[variant]->name : layout->name, map, given))
        return false;
    for (size_t i = 0; i < keys.count; i++) {
        const form_key *key = keys.rows[i];
        if (!given[i] && key->required)
            return refuse(in->why, PROBLEM_INVALID, key->name, "is missing. %s", key->help);
        if (given[i] && !key->type->read(in, key, given[i], (char *)record + key->offset))
            return refuse_within(in->why, "%s", key->name);
    }
    return !layout->finish || layout->finish(in, map, record);
}

void form_write_keys(form_writer *to, const form *layout, const void *record)
{
    int variant = 0;
    if (layout->tag) {
        memcpy(&variant, (const char *)record + layout->tag_offset, sizeof variant);
        write_string(write_key(to->out, layout->tag), layout->variants[variant]->name);
    }
    _Alignas(double) char defaults[LARGEST_RECORD];
    assert(layout->size <= sizeof defaults);
    form_set_defaults(layout, variant, defaults);
    key_set keys = keys_of(layout, variant);
    for (size_t i = 0; i < keys.count; i++) {
        const form_key *key = keys.rows[i];
        const char *source = (const char *)record + key->offset;
        bool matters = key->is_written
                           ? key->is_written(record)
                           : key->always || key->required || memcmp(source, defaults + key->offset, key_size(key)) != 0;
        if (key->type->write && matters) {
            write_key(to->out, key->name);
            key->type->write(to, key, source);
        }
    }
}

void form_write(form_writer *to, const form *layout, const void *record)
{
    write_map(to->out);
    form_write_keys(to, layout, record);
    write_end(to->out);
}
