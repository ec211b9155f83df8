#include "protocol/encoding/value.h"

#include <assert.h>
#include <string.h>

#include "protocol/encoding/parser.h"

bool tree_charge(TreeBuilder *tree, size_t size)
{
    if (size > tree->budget)
        return fail(tree->error, CAROM_ERROR_TOO_LARGE, "",
                    "the message holds so many small values that it would take over %d times its size in memory; "
                    "send it in smaller parts",
                    MESSAGE_TREE_FACTOR);
    tree->budget -= size;
    return true;
}

void *tree_allocate(TreeBuilder *tree, size_t count, size_t size)
{
    return tree_charge(tree, arena_block_size(count, size)) ? arena_allocate(tree->arena, count, size) : NULL;
}

bool tree_set_number_list(TreeBuilder *tree, Value *value, uint32_t count, EncodedValue items)
{
    assert(count > ROW_LIMIT);
    EncodedValue *numbers = tree_allocate(tree, 1, sizeof *numbers + items.size);
    if (!numbers)
        return false;
    *numbers = (EncodedValue){memcpy(numbers + 1, items.bytes, items.size), items.size};
    *value = (Value){VALUE_NUMBER_LIST, count, .numbers = numbers};
    return true;
}

static Value *parse(TreeBuilder tree, const char *bytes, size_t size, Encoding encoding)
{
    if (size > INT32_MAX) {
        fail(tree.error, CAROM_ERROR_TOO_LARGE, "", "is over the limit of 2 GiB");
        return NULL;
    }
    Value *root = arena_new(tree.arena, Value, 1);
    if (encoding == ENCODING_JSON)
        return parse_json(&tree, size ? bytes : "", size, root) ? root : NULL;
    size_t end = 0;
    if (!parse_messagepack(&tree, bytes, size, &end, root))
        return NULL;
    if (end == size)
        return root;
    fail(tree.error, CAROM_ERROR_SYNTAX, "", "the MessagePack has bytes after its end, at byte %zu", end);
    return NULL;
}

Value *value_parse(Arena *arena, const void *bytes, size_t size, Encoding encoding, carom_error *error)
{
    return parse((TreeBuilder){arena, SIZE_MAX, .error = error}, bytes, size, encoding);
}

Value *value_parse_message(Arena *arena, const void *bytes, size_t size, Encoding encoding, carom_error *error)
{
    size_t budget = MESSAGE_TREE_FACTOR * size + MESSAGE_TREE_ALLOWANCE;
    return parse((TreeBuilder){arena, budget, .number_lists = true, error}, bytes, size, encoding);
}

Value *value_parse_next(Arena *arena, const void *bytes, size_t size, size_t *offset, carom_error *error)
{
    Value *root = arena_new(arena, Value, 1);
    return parse_messagepack(&(TreeBuilder){arena, SIZE_MAX, .error = error}, bytes, size, offset, root) ? root : NULL;
}

Value *value_get(const Value *map, const char *key)
{
    for (uint32_t i = 0; map && map->type == VALUE_MAP && i < map->count; i++)
        if (strcmp(map->members[i].key, key) == 0)
            return &map->members[i].content;
    return NULL;
}

Value *value_put(Arena *arena, Value *map, const char *key)
{
    assert(map->type == VALUE_MAP);
    Value *present = value_get(map, key);
    if (present)
        return present;
    Member *members = arena_new(arena, Member, map->count + 1);
    for (uint32_t i = 0; i < map->count; i++)
        members[i] = map->members[i];
    members[map->count] = (Member){key, {.type = VALUE_NULL}};
    map->members = members;
    return &members[map->count++].content;
}

bool value_is_number(const Value *value)
{
    return value->type == VALUE_INTEGER || value->type == VALUE_REAL;
}

double value_number(const Value *value)
{
    return value->type == VALUE_INTEGER ? (double)value->integer : value->real;
}

const char *value_text(const Value *value)
{
    return value && value->type == VALUE_STRING ? value->text : NULL;
}

bool value_is_list(const Value *value)
{
    return value && (value->type == VALUE_ARRAY || value->type == VALUE_NUMBER_LIST);
}

Value *list_next(ListCursor *cursor)
{
    const Value *list = cursor->list;
    assert(value_is_list(list) && cursor->index < list->count);
    uint32_t index = cursor->index++;
    if (list->type == VALUE_ARRAY)
        return &list->items[index];
    bool read = parse_number_item(*list->numbers, &cursor->offset, &cursor->item, cursor->row);
    assert(read); // the parser made a number list only of items that read
    (void)read;
    return &cursor->item;
}
