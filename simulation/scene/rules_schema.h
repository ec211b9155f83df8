// A scene's `rules`: their source, and what they remember.
#pragma once

#include "protocol/schema/schema.h"
#include "simulation/scene/state_tree.h"

enum { RULES_SOURCE_LIMIT = 1 << 20 }; // bytes

// Immutable and counted by reference.
typedef struct {
    _Atomic unsigned references;
    char *name; // as errors give it
    char *text;
    char *path; // of the file that this process read it from, or NULL
} RulesSource;

// It holds a reference to each member. A zeroed one is no rules.
typedef struct {
    RulesSource *source;
    StateTree *state;   // `world.state`
    StateTree *runtime; // the timers, the random numbers, and whether the rules have started
} Rules;

extern const KeyType rules_key;        // Rules, whose references the reader's arena holds
extern const KeyType rules_source_key; // the same, without `state` and `runtime`
extern const KeyType patch_key;        // const Value *: a map for `state_merge`

RulesSource *rules_source_retain(RulesSource *source);
void rules_source_release(RulesSource *source);

Rules rules_retain(Rules rules);
void rules_release(Rules rules);
size_t rules_bytes(const Rules *rules);
