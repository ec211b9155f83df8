// The levels of a bounding-volume tree on a body, for a viewer to draw.
#pragma once

#include "carom/tree.h"
#include "protocol/encoding/writer.h"
#include "simulation/state/sight.h"

typedef struct {
    carom_id body;
    carom_tree_type kind;
    unsigned depth;
} TreeQuery;

// Reads a query from its three texts, of which the last two may be NULL.
bool tree_query_read(TreeQuery *query, const char *body, const char *kind, const char *depth, carom_error *error);

// Retains and returns the body's shape, or NULL if it can have no tree.
carom_shape *tree_view_find(const Sight *sight, const TreeQuery *query, carom_error *error);

// Builds the tree, which can take seconds.
bool tree_view_write(const carom_shape *shape, const TreeQuery *query, Writer *out, carom_error *error);
