// What the files that build shapes share.
#pragma once

#include "base/error.h"
#include "shapes/shape.h"

static inline bool check_size(double size, const char *path, carom_error *error)
{
    return check_range(size, SMALLEST_SIZE, LARGEST_SIZE, path, error);
}

// Makes a compound's part or a fragment, under a memory guard. Returns NULL if it is too small or too flat to be a
// shape.
static inline carom_shape *make_shape(const carom_shape_def *def)
{
    carom_error error;
    carom_shape *shape = carom_shape_create(def, &error);
    if (!shape && error.code == CAROM_ERROR_MEMORY)
        memory_exhausted();
    return shape;
}
