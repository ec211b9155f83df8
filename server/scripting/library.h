// The part of Lua's library that rules get. It reaches no file, clock or address, gives the same results on every
// machine, and charges the sandbox for work that Lua's instructions do not count.
#pragma once

#include "server/scripting/sandbox.h"

void library_open(lua_State *lua);

// Each puts its functions into the table on top of the stack, in place of Lua's own.
void open_string_search(lua_State *lua);  // into `string`
void open_list_functions(lua_State *lua); // into `table`
void open_ordered_keys(lua_State *lua);   // into the globals
void open_exact_math(lua_State *lua);     // into `math`

// As luaL_tolstring, but without an address.
const char *push_text(lua_State *lua, int index, size_t *length);

// Makes the function of that name in the table on top of the stack the upvalue of `wrapper`, which takes its place.
void wrap_function(lua_State *lua, const char *name, lua_CFunction wrapper);

// For a wrapper: goes on in the function that it wraps.
int call_wrapped(lua_State *lua);
