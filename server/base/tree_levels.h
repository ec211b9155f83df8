// Bounding-volume trees as users see them, in `carom inspect` and over HTTP.
#pragma once

#include "carom/tree.h"
#include "protocol/encoding/writer.h"

extern const char *const tree_type_names[]; // by carom_tree_type, up to a NULL

bool tree_has_spheres(carom_tree_type type);

// Writes a level's `spheres` or `boxes` into an open map.
void write_tree_level(Writer *writer, const carom_tree *tree, carom_tree_type type, uint32_t level);
