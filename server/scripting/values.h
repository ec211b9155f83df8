// Lua's values as those of protocol/encoding/value.h, and back. A tree that is read lives in the sandbox's memory.
#pragma once

#include "server/scripting/sandbox.h"
#include "simulation/scene/state_tree.h"

// Where a value lies, for errors. The outermost has a name as its key.
typedef struct ValuePath {
    const struct ValuePath *parent;
    StateKey key;
    unsigned depth;
} ValuePath;

// Null becomes nil.
void push_value(lua_State *lua, const Value *value);

// In the table on top of the stack.
static inline void set_number(lua_State *lua, const char *key, double number)
{
    lua_pushnumber(lua, number);
    lua_setfield(lua, -2, key);
}

// A table with the keys 1 to n, or with none, becomes a list. Any other becomes a map with its keys in order, and its
// integer keys as text. These raise a Lua error for what JSON cannot hold.
Value read_value(lua_State *lua, int index, const ValuePath *path);
Value read_scalar(lua_State *lua, int index, const ValuePath *path);
StateKey read_plain_key(lua_State *lua, int index, const ValuePath *table_path);

void check_depth(lua_State *lua, const ValuePath *path, unsigned limit);
_Noreturn void fail_at(lua_State *lua, const ValuePath *path, const char *message);

// A map in the making. A zeroed one is empty.
typedef struct {
    Member *items;
    uint32_t count, capacity;
} MemberList;

void member_list_add(lua_State *lua, MemberList *members, Member member);

// Puts the keys in order, since that of a Lua table differs from run to run.
Value member_list_finish(MemberList *members);
