// The viewer, the client library and the demo scenes, which embed.mjs puts into the binary.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *path; // of its URL
    const char *type;
    const char *tag;  // an HTTP entity tag, with its quotes
    const char *demo; // the name of its world, if it is a demo's scene
    const uint8_t *bytes, *gzipped;
    size_t size, gzipped_size; // `gzipped_size` is 0 if gzip gains little
} Asset;

// The last entry has no path.
extern const Asset assets[];

// Each returns NULL if there is none.
const Asset *asset_find(const char *path);
const Asset *asset_find_demo(const char *name);
