// What a world may be called.
#pragma once

#include <stdbool.h>
#include <string.h>

enum { MAX_WORLD_NAME_LENGTH = 64 };

static inline bool is_world_name(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
    return length >= 1 && length <= MAX_WORLD_NAME_LENGTH && !name[length];
}
