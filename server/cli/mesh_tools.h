// What `inspect` and `collide` share.
#pragma once

#include "carom/tree.h"
#include "protocol/value/writer.h"
#include "server/cli/command.h"

enum { DEEPEST_LEVEL = 8 };

extern const char *const tree_kind_names[]; // by carom_tree_type, up to a NULL

// Each returns NULL with a message printed. The second adds the time that it took.
carom_mesh *load_mesh(const char *path);
carom_tree *build_tree(const char *path, carom_mesh *mesh, int kind, uint64_t depth, double *milliseconds);

// Prints what was written as one line, and empties the writer.
void print_written(writer *out);
