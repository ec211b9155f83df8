#include "protocol/value/value.h"

#include <string.h>

#include "protocol/value/parse_json.h"

value *value_parse(arena *memory, const void *bytes, size_t size, encoding format, problem *why)
{
    if (size > INT32_MAX) {
        refuse(why, PROBLEM_TOO_LARGE, "", "is over the limit of 2 GiB");
        return NULL;
    }
    if (format == ENCODING_JSON)
        return parse_json(memory, size ? bytes : "", size, why);
    size_t end = 0;
    value *root = value_parse_next(memory, bytes, size, &end, why);
    if (!root || end == size)
        return root;
    refuse(why, PROBLEM_SYNTAX, "", "the MessagePack has bytes after its end, at byte %zu", end);
    return NULL;
}

value *value_get(const value *map, const char *key)
{
    for (uint32_t i = 0; map && map->type == VALUE_MAP && i < map->count; i++)
        if (strcmp(map->members[i].key, key) == 0)
            return &map->members[i].content;
    return NULL;
}

bool value_is_number(const value *item)
{
    return item->type == VALUE_INTEGER || item->type == VALUE_REAL;
}

double value_number(const value *item)
{
    return item->type == VALUE_INTEGER ? (double)item->integer : item->real;
}

const char *value_text(const value *item)
{
    return item && item->type == VALUE_STRING ? item->text : NULL;
}
