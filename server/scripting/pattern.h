// Lua's string patterns (its manual, §6.4.1). Lua's own matcher runs outside the count of instructions, and a pattern
// can take exponential time; this one charges the sandbox for each step.
#pragma once

#include "server/scripting/sandbox.h"

enum { MAX_CAPTURES = 32 };

typedef struct {
    lua_State *lua;
    struct PatternItem *items;
    size_t item_count;
    struct PatternChoice *choices; // room for one an item
    bool is_anchored;

    unsigned capture_count;
    struct {
        size_t start, end;
        bool is_position;
    } captures[MAX_CAPTURES];
} Pattern;

// Raises a Lua error for a malformed pattern. Without `may_anchor`, a first "^" is an
// ordinary character.
void pattern_compile(lua_State *lua, const char *text, size_t length, bool may_anchor, Pattern *pattern);

// Whether it matches from `start`. If so, it sets `*end` and the captures.
bool pattern_match(Pattern *pattern, const char *subject, size_t length, size_t start, size_t *end);
