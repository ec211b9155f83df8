// The trees of simulation/scene/state_tree.h as Lua tables. Such a table starts empty, and loads an entry when it is
// first asked for it, so a hook pays only for the part of the state that it touches.
#pragma once

#include "server/scripting/sandbox.h"
#include "simulation/scene/state_tree.h"

void open_state_tables(lua_State *lua);

// A tree must last until the call has ended.
void push_state_value(lua_State *lua, StateValue value);

// Empties the table, and makes it stand for the tree.
void state_table_bind(lua_State *lua, int index, const StateTree *tree);

// Loads every entry, after which it is an ordinary table. It does nothing to any other value.
void state_table_load(lua_State *lua, int index);

// Makes the merge patch that turns the tree into the table, in the sandbox's memory. Returns false if they are equal.
// It raises a Lua error, which starts with `name`, for a value that is not plain.
bool state_table_patch(lua_State *lua, int index, const StateTree *tree, const char *name, Value *patch);
