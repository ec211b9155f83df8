#include "protocol/base/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void heap_exhausted(void)
{
    (void)fputs("carom: out of memory\n", stderr);
    _Exit(1);
}

static void *granted(void *block)
{
    if (!block)
        heap_exhausted();
    return block;
}

void *heap_allocate(size_t count, size_t size)
{
    return granted(calloc(count ? count : 1, size));
}

char *heap_copy_text(const char *text)
{
    return granted(strdup(text));
}
