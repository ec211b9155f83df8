#include "protocol/value/value.h"

#include <string.h>

#include "protocol/value/parsers.h"

value *value_parse(arena *memory, const void *bytes, size_t size, encoding format, problem *why)
{
    if (size > INT32_MAX) {
        refuse(why, PROBLEM_TOO_LARGE, "", "is over the limit of 2 GiB");
        return NULL;
    }
    value *root = arena_new(memory, value, 1);
    const char *start = size ? bytes : "";
    bool read = format == ENCODING_JSON ? parse_json(memory, start, size, root, why)
                                        : parse_messagepack(memory, start, size, root, why);
    return read ? root : NULL;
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
