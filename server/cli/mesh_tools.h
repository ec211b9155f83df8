// What `inspect` and `collide` share.
#pragma once

#include "server/base/tree_levels.h"
#include "server/cli/command.h"

enum { DEEPEST_LEVEL = 8 }; // that --depth accepts

// On failure, each prints a message and returns NULL. `build_tree` adds the time that it took to `*milliseconds`.
carom_mesh *load_mesh(const char *path);
carom_tree *build_tree(const char *path, carom_mesh *mesh, int kind, uint64_t depth, double *milliseconds);

// Prints what was written as one line, and empties the writer.
void print_written(Writer *writer);
