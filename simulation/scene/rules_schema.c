#include "simulation/scene/rules_schema.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/utf8.h"
#include "protocol/base/file.h"
#include "simulation/scene/keys.h"
#include "simulation/scene/reading.h"

enum { PATH_LIMIT = 4096 };

static const char DEFAULT_NAME[] = "rules";

RulesSource *rules_source_retain(RulesSource *source)
{
    if (source)
        atomic_fetch_add(&source->references, 1);
    return source;
}

void rules_source_release(RulesSource *source)
{
    if (!source || atomic_fetch_sub(&source->references, 1) > 1)
        return;
    free(source->name);
    free(source->text);
    free(source->path);
    free(source);
}

Rules rules_retain(Rules rules)
{
    return (Rules){rules_source_retain(rules.source), state_retain(rules.state), state_retain(rules.runtime)};
}

void rules_release(Rules rules)
{
    rules_source_release(rules.source);
    state_release(rules.state);
    state_release(rules.runtime);
}

size_t rules_bytes(const Rules *rules)
{
    return state_tree_bytes(rules->state) + state_tree_bytes(rules->runtime);
}

// A script's operations outlive the tree of values, so the patch is copied.
static bool read_patch(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_MAP)
        return fail_type(in, item, "a map, as {…}");
    if (!in->reading || !in->reading->in_operation) {
        EncodedValue bytes = encode_value(in->memory, item);
        item = value_parse(in->memory, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, in->error);
    }
    *(const Value **)target = item;
    return item;
}

static void describe_patch(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"object\"}");
}

const KeyType patch_key = {sizeof(const Value *), read_patch, NULL, describe_patch};

static bool read_text(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_STRING)
        return fail_type(in, item, "Lua source");
    *(const char **)target = item->text;
    return item->count <= RULES_SOURCE_LIMIT ||
           fail(in->error, CAROM_ERROR_LIMIT, "", "has %u bytes, over the limit of %d", item->count,
                RULES_SOURCE_LIMIT);
}

static void describe_text(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"string\"}");
}

static const KeyType lua_key = {sizeof(const char *), read_text, NULL, describe_text};

typedef struct {
    const char *file, *text, *name;
    const Value *state, *runtime;
} RulesItem;

static bool finish_rules(SchemaReader *in, Value *map, void *record)
{
    (void)record;
    return require_one_of(in, map, (const char *const[]){"source", "file", NULL});
}

#define AT(member) offsetof(RulesItem, member)
// clang-format off
#define SOURCE_KEYS                                                                                                    \
    {"file", &text_key, AT(file), "A Lua file, relative to the scene file.", .high = PATH_LIMIT},                      \
    {"source", &lua_key, AT(text), .help = "Lua source."},                                                             \
    {"name", &text_key, AT(name), "What errors call it; by default, the file's name.", .high = NAME_LIMIT}
// clang-format on

static const Schema source_schema = {"rules_source", sizeof(RulesItem), KEYS(SOURCE_KEYS), .finish = finish_rules};

static const Schema rules_schema = {
    "rules",
    sizeof(RulesItem),
    KEYS(SOURCE_KEYS, {"state", &patch_key, AT(state), .help = "What world.state starts with."},
         {"runtime", &patch_key, AT(runtime), .help = "The timers and random numbers, in a saved scene."}),
    .finish = finish_rules,
};

static const Schema *schema_of(const SchemaKey *key)
{
    return key->type == &rules_key ? &rules_schema : &source_schema;
}

static bool read_text_file(const char *path, Buffer *text, carom_error *error)
{
    carom_error cause;
    if (!file_read(path, text, &cause))
        return fail(error, CAROM_ERROR_INVALID, "file", "%s: %s", path, cause.message);
    if (text->count > RULES_SOURCE_LIMIT)
        return fail(error, CAROM_ERROR_LIMIT, "file", "%s has %u bytes, over the limit of %d", path, text->count,
                    RULES_SOURCE_LIMIT);
    size_t size = text->count;
    array_push(text, '\0');
    return (strlen((char *)text->items) == size && utf8_valid_length((char *)text->items, size) == size) ||
           fail(error, CAROM_ERROR_INVALID, "file", "%s is not UTF-8 text", path);
}

// Puts the file's text in place of its name, so that the scene can be stored. Backslashes count as separators, since a
// scene may have been written on Windows.
static const char *inline_file(SchemaReader *in, Value *map, RulesItem *item)
{
    if (!in->reading || !in->reading->folder) {
        fail(in->error, CAROM_ERROR_FORBIDDEN, "file", "is never accepted from the network; send `source`");
        return NULL;
    }
    size_t size = strlen(in->reading->folder) + strlen(item->file) + sizeof "/";
    char *path = arena_new(in->memory, char, size);
    int start = item->file[0] == '/' ? 0 : snprintf(path, size, "%s/", in->reading->folder);
    (void)snprintf(path + start, size - (size_t)start, "%s", item->file);
    for (char *backslash = path + start; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    Buffer text = {0};
    bool read = read_text_file(path, &text, in->error);
    item->text = read ? arena_copy(in->memory, text.items, text.count - 1) : NULL;
    array_free(&text);
    if (!read)
        return NULL;

    Member *members = arena_new(in->memory, Member, map->count + 1);
    for (uint32_t i = 0; i < map->count; i++)
        members[i] = strcmp(map->members[i].key, "file") != 0
                         ? map->members[i]
                         : (Member){"source", {VALUE_STRING, (uint32_t)strlen(item->text), .text = item->text}};
    if (!item->name) {
        const char *name = strrchr(path, '/') + 1;
        item->name = arena_copy(in->memory, name, utf8_valid_length(name, strnlen(name, NAME_LIMIT)));
        members[map->count++] = (Member){"name", {VALUE_STRING, (uint32_t)strlen(item->name), .text = item->name}};
    }
    map->members = members;
    return path;
}

static void release_rules(void *rules)
{
    rules_release(*(Rules *)rules);
}

static bool read_tree(SchemaReader *in, const Value *patch, const char *key, StateTree **tree)
{
    return !patch || (*tree = state_merge(NULL, patch, in->error)) || error_within(in->error, "%s", key);
}

static bool read_rules(SchemaReader *in, const SchemaKey *key, Value *given, void *target)
{
    RulesItem item = {0};
    const char *path = NULL;
    if (given->type != VALUE_STRING && given->type != VALUE_MAP)
        return fail_type(in, given, "Lua source, or {\"file\": …}");
    if (given->type == VALUE_STRING ? !read_text(in, key, given, (void *)&item.text)
                                    : !schema_read(in, schema_of(key), given, &item))
        return false;
    if (item.file && !(path = inline_file(in, given, &item)))
        return false;

    Rules *rules = arena_new(in->memory, Rules, 1);
    arena_defer(in->memory, release_rules, rules);
    rules->source = heap_new(RulesSource, 1);
    *rules->source = (RulesSource){1, heap_copy_text(item.name ? item.name : DEFAULT_NAME), heap_copy_text(item.text),
                                   path ? heap_copy_text(path) : NULL};
    if (!read_tree(in, item.state, "state", &rules->state) || !read_tree(in, item.runtime, "runtime", &rules->runtime))
        return false;
    *(Rules *)target = *rules;
    return true;
}

static void write_rules(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const Rules *rules = source;
    write_map(to->out);
    write_string(write_key(to->out, "name"), rules->source->name);
    write_string(write_key(to->out, "source"), rules->source->text);
    state_write(write_key(to->out, "state"), rules->state);
    state_write(write_key(to->out, "runtime"), rules->runtime);
    write_end(to->out);
}

static void describe_rules(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    write_array(write_key(json_schema->out, "anyOf"));
    write_map(json_schema->out);
    describe_text(json_schema, key);
    write_end(json_schema->out);
    write_map(json_schema->out);
    describe_schema(json_schema, schema_of(key));
    write_end(json_schema->out);
    write_end(json_schema->out);
}

const KeyType rules_key = {sizeof(Rules), read_rules, write_rules, describe_rules};
const KeyType rules_source_key = {sizeof(Rules), read_rules, NULL, describe_rules};
