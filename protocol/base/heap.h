// Memory for the program around the core. Limits on input bound its use, so running out ends the process.
#pragma once

#include <stddef.h>

#include "base/array.h"

// Zeroed.
void *heap_allocate(size_t count, size_t size);
char *heap_copy_text(const char *text);
_Noreturn void heap_exhausted(void);

#define heap_new(type, count) ((type *)heap_allocate((count), sizeof(type)))
