// Words from the command line, which last as long as the command runs.
#pragma once

#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} WordList;
