// Changes a record by some of its keys: it is written out, the keys are merged in, and it is read again. So whatever a
// schema saves and loads can be changed, under all of that schema's checks.
//
// The merge is JSON Merge Patch (RFC 7386): null takes a key away, a map is merged, and anything else replaces. But a
// `data` value and a shape are replaced whole.
#pragma once

#include "simulation/scene/reading.h"

// Checks the members of `map` that are keys of the schema and not among those `left_out`, which end with a NULL. Keeps
// them in `patch`, which is empty if there are none.
bool patch_read(SchemaReader *in, const Schema *schema, Value *map, const char *const *left_out, EncodedValue *patch);

// Always a map, though `patch` may be empty.
Value *patch_open(Arena *arena, EncodedValue patch);

// The record as a map, in which a shape is only a mark that differs from shape to shape. Adds its size to `bytes`.
Value *record_as_map(Arena *arena, const Schema *schema, const void *record, size_t *bytes);

Value *patch_merge(Arena *arena, const Schema *schema, const Value *base, const Value *patch);

// Each changes a map in place.
void map_put(Arena *arena, Value *map, const char *key, Value content);
void map_drop(Value *map, const char *key);

Value value_of_reals(Arena *arena, const double *numbers, uint32_t count);
bool values_equal(const Value *a, const Value *b); // either may be NULL; neither has number lists
