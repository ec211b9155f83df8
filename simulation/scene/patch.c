#include "simulation/scene/patch.h"

#include <assert.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "simulation/scene/label.h"
#include "simulation/scene/writing.h"

static bool check_member(SchemaReader *in, const Schema *schema, Member *member)
{
    const SchemaKey *key = schema_key_named(schema, member->key);
    if (!key) { // it is the tag
        Member tag = *member;
        Arena scratch = {0};
        bool known = schema_read(&(SchemaReader){&scratch, in->error, .partial = true}, schema,
                                 &(Value){VALUE_MAP, 1, .members = &tag}, arena_allocate(&scratch, 1, schema->size));
        arena_free(&scratch);
        return known;
    }
    if (member->content.type == VALUE_NULL && !key->required)
        return true;
    // Variants may have keys of one name and different ranges. One of them must take it.
    for (int variant = 0; variant < schema_variant_count(schema); variant++)
        for (size_t i = 0; (key = schema_key_at(schema, variant, i)); i++)
            if (strcmp(key->name, member->key) == 0 && schema_check_value(*in, schema, key, &member->content))
                return true;
    return error_within(in->error, "%s", member->key);
}

bool patch_read(SchemaReader *in, const Schema *schema, Value *map, const char *const *left_out, EncodedValue *patch)
{
    Arena scratch = {0};
    Value kept = {VALUE_MAP, .members = arena_new(&scratch, Member, map->count)};
    carom_error error = {0}; // a variant that refuses a value may be followed by one that takes it
    SchemaReader trial = *in;
    trial.error = &error;
    bool valid = true;
    for (Member *member = map->members; valid && member < map->members + map->count; member++) {
        if (word_index(left_out, member->key) >= 0 || !schema_has_key(schema, member->key))
            continue;
        valid = check_member(&trial, schema, member);
        kept.members[kept.count++] = *member;
    }
    *patch = valid && kept.count ? encode_value(in->memory, &kept) : (EncodedValue){0};
    arena_free(&scratch);
    if (!valid)
        *in->error = error;
    return valid && (!in->reading || spend_bytes(in, patch->size));
}

Value *patch_open(Arena *arena, EncodedValue patch)
{
    carom_error error;
    Value *map = patch.size ? value_parse(arena, patch.bytes, patch.size, ENCODING_MESSAGEPACK, &error)
                            : arena_new(arena, Value, 1);
    assert(map);
    map->type = VALUE_MAP;
    return map;
}

Value *record_as_map(Arena *arena, const Schema *schema, const void *record, size_t *bytes)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    schema_write(&(SchemaWriter){&out, .writing = &(SceneWriting){.purpose = FOR_MATCHING}}, schema, record);
    *bytes += out.bytes.count;
    Value *map =
        patch_open(arena, (EncodedValue){arena_copy(arena, out.bytes.items, out.bytes.count), out.bytes.count});
    array_free(&out.bytes);
    return map;
}

void map_drop(Value *map, const char *key)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < map->count; i++)
        if (strcmp(map->members[i].key, key) != 0)
            map->members[kept++] = map->members[i];
    map->count = kept;
}

void map_put(Arena *arena, Value *map, const char *key, Value content)
{
    map_drop(map, key);
    Member *members = arena_new(arena, Member, map->count + 1);
    for (uint32_t i = 0; i < map->count; i++)
        members[i] = map->members[i];
    members[map->count++] = (Member){key, content};
    map->members = members;
}

// `schema` is NULL below the top.
static Value merged(Arena *arena, const Schema *schema, const Value *base, const Value *patch)
{
    uint32_t count = base && base->type == VALUE_MAP ? base->count : 0;
    Value map = {VALUE_MAP, .members = arena_new(arena, Member, count + patch->count)};
    for (; map.count < count; map.count++)
        map.members[map.count] = base->members[map.count];
    for (const Member *member = patch->members; member < patch->members + patch->count; member++) {
        const SchemaKey *key = schema ? schema_key_named(schema, member->key) : NULL;
        bool is_whole =
            member->content.type != VALUE_MAP || (key && (key->type == &data_key || key->type == &label_data_key));
        map_drop(&map, member->key);
        if (member->content.type != VALUE_NULL)
            map.members[map.count++] =
                (Member){member->key, is_whole ? member->content
                                               : merged(arena, NULL, value_get(base, member->key), &member->content)};
    }
    return map;
}

Value *patch_merge(Arena *arena, const Schema *schema, const Value *base, const Value *patch)
{
    Value *map = arena_new(arena, Value, 1);
    *map = merged(arena, schema, base, patch);
    return map;
}

Value value_of_reals(Arena *arena, const double *numbers, uint32_t count)
{
    Value list = {VALUE_ARRAY, count, .items = arena_new(arena, Value, count)};
    for (uint32_t i = 0; i < count; i++)
        list.items[i] = (Value){VALUE_REAL, .real = numbers[i]};
    return list;
}

bool values_equal(const Value *a, const Value *b)
{
    if (!a || !b)
        return a == b;
    if (value_is_number(a) && value_is_number(b))
        return value_number(a) == value_number(b);
    if (a->type != b->type || a->type == VALUE_NULL)
        return a->type == b->type;
    if (a->type == VALUE_BOOLEAN)
        return a->boolean == b->boolean;
    if (a->count != b->count)
        return false;
    if (a->type == VALUE_STRING || a->type == VALUE_BYTES)
        return memcmp(a->text, b->text, a->count) == 0;
    assert(a->type != VALUE_NUMBER_LIST);
    for (uint32_t i = 0; i < a->count; i++)
        if (a->type == VALUE_MAP ? strcmp(a->members[i].key, b->members[i].key) != 0 ||
                                       !values_equal(&a->members[i].content, &b->members[i].content)
                                 : !values_equal(&a->items[i], &b->items[i]))
            return false;
    return true;
}
