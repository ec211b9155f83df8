// What the JSON and MessagePack parsers share: the memory of the tree that they build, and its budget.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/encoding/value.h"

typedef struct {
    Arena *arena;
    size_t budget;     // the bytes that the tree may still take
    bool number_lists; // whether to make VALUE_NUMBER_LIST of the lists that qualify
    carom_error *error;
} TreeBuilder;

// Takes `size` bytes from the budget, or fails with CAROM_ERROR_TOO_LARGE.
bool tree_charge(TreeBuilder *tree, size_t size);

// Zeroed memory from the arena, charged to the budget. NULL if the budget is spent.
void *tree_allocate(TreeBuilder *tree, size_t count, size_t size);

// Makes `value` a VALUE_NUMBER_LIST of the `count` items that lie one after another in `items`. It copies them.
bool tree_set_number_list(TreeBuilder *tree, Value *value, uint32_t count, EncodedValue items);

bool parse_json(TreeBuilder *tree, const char *bytes, size_t size, Value *root);

// Reads the value at `*offset`, and moves past it.
bool parse_messagepack(TreeBuilder *tree, const char *bytes, size_t size, size_t *offset, Value *root);

// Reads one item of a number list: a finite number, or a list of at most ROW_LIMIT of them, which go into `row`.
// Returns false if anything else is at `*offset`.
bool parse_number_item(EncodedValue items, size_t *offset, Value *item, Value row[ROW_LIMIT]);
