// Gives the operator `^` the power of powers.h, in place of libm's.
//
// Lua asks a metamethod only if an operand is no number. So each `a ^ b` in the source becomes `a ^""^ b`, which groups
// as `a ^ ("" ^ b)`. The inner one wraps the exponent in a light userdata, whose metamethod then does the outer.
#pragma once

#include "server/scripting/sandbox.h"

// Appends the source, rewritten. Its lines stay as they were.
void rewrite_powers(const char *source, Buffer *out);

// After the string library.
void open_power_operator(lua_State *lua);
