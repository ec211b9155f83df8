// The plain values that rules keep. A tree is immutable and counted by reference, so snapshots share it, and a change
// copies only the tables on its way.
//
// Written out, a table with the keys 1 to n is a list, and any other a map. There the integer key 7 is "[7]", and a
// string that starts with "[", or is "__proto__", gets a "[" before it.
#pragma once

#include "protocol/encoding/writer.h"

enum {
    STATE_DEPTH_LIMIT = 16,
    STATE_SIZE_LIMIT = 4 << 20, // bytes, as `StateTree.bytes` counts them
    STATE_KEY_EXTRA = 24,       // bytes that a written key may take beyond its text
};

typedef struct StateTree StateTree;

typedef struct {
    const char *text; // NULL for an integer
    int64_t integer;
} StateKey;

typedef struct {
    ValueType type; // VALUE_MAP for any table, and VALUE_NULL for no value
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text;
        StateTree *tree;
    };
} StateValue;

typedef struct {
    StateKey key;
    StateValue value;
} StateMember;

// NULL is a table with no entries, wherever one is taken.
struct StateTree {
    _Atomic unsigned references;
    uint32_t count;
    uint32_t length;       // it has the keys from 1 to here
    size_t bytes;          // with the tables in it
    StateMember entries[]; // integers first, each kind rising; their text follows them
};

StateTree *state_retain(StateTree *tree);
void state_release(StateTree *tree);

// NULL if there is none.
const StateMember *state_find(const StateTree *tree, StateKey key);
StateValue state_get(const StateTree *tree, const char *key);

// NULL for anything but a table.
StateTree *state_as_tree(StateValue value);

// `otherwise` for anything but a number.
double state_as_number(StateValue value, double otherwise);

// Makes a new tree by a JSON merge patch (RFC 7396): a map changes the keys that it has, null removes one, and anything
// else replaces. Returns NULL if the patch or the result passes a limit.
StateTree *state_merge(const StateTree *tree, const Value *patch, carom_error *error);

// The written form of a key: its own text, or else `buffer`, which must hold STATE_KEY_EXTRA bytes more than that.
const char *state_key_text(StateKey key, char *buffer);

void state_write_key(Writer *out, StateKey key);
void state_write_value(Writer *out, StateValue value);

// Always as a map.
void state_write(Writer *out, const StateTree *tree);

static inline size_t state_tree_bytes(const StateTree *tree)
{
    return tree ? tree->bytes : 0;
}
