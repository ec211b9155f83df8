#include "server/base/assets.h"

#include <string.h>

const Asset *asset_find(const char *path)
{
    for (const Asset *asset = assets; asset->path; asset++) {
        if (strcmp(asset->path, path) == 0)
            return asset;
    }
    return NULL;
}

const Asset *asset_find_demo(const char *name)
{
    for (const Asset *asset = assets; asset->path; asset++) {
        if (asset->demo && strcmp(asset->demo, name) == 0)
            return asset;
    }
    return NULL;
}
