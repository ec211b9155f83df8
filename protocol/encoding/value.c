#include "protocol/encoding/value.h"

#include <string.h>

#include "protocol/encoding/parse_json.h"

Value *value_parse(Arena *arena, const void *bytes, size_t size, Encoding format, carom_error *error)
{
    if (size > INT32_MAX) {
        fail(error, CAROM_ERROR_TOO_LARGE, "", "is over the limit of 2 GiB");
        return NULL;
    }
    if (format == ENCODING_JSON)
        return parse_json(arena, size ? bytes : "", size, error);
    size_t end = 0;
    Value *root = value_parse_next(arena, bytes, size, &end, error);
    if (!root || end == size)
        return root;
    fail(error, CAROM_ERROR_SYNTAX, "", "the MessagePack has bytes after its end, at byte %zu", end);
    return NULL;
}

Value *value_get(const Value *map, const char *key)
{
    for (uint32_t i = 0; map && map->type == VALUE_MAP && i < map->count; i++)
        if (strcmp(map->members[i].key, key) == 0)
            return &map->members[i].content;
    return NULL;
}

bool value_is_number(const Value *item)
{
    return item->type == VALUE_INTEGER || item->type == VALUE_REAL;
}

double value_number(const Value *item)
{
    return item->type == VALUE_INTEGER ? (double)item->integer : item->real;
}

const char *value_text(const Value *item)
{
    return item && item->type == VALUE_STRING ? item->text : NULL;
}
