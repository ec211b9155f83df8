#include "server/base/assets.h"

#include <string.h>

const asset *asset_find(const char *path)
{
    for (const asset *file = assets; file->path; file++) {
        if (strcmp(file->path, path) == 0)
            return file;
    }
    return NULL;
}

const asset *asset_find_demo(const char *name)
{
    for (const asset *file = assets; file->path; file++) {
        if (file->demo && strcmp(file->demo, name) == 0)
            return file;
    }
    return NULL;
}
