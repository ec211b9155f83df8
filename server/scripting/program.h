// Loaded rules, and the call that is running in them.
#pragma once

#include "server/scripting/sandbox.h"
#include "simulation/rules/hook.h"

typedef struct {
    uint64_t seed, draws;
} RandomStream;

typedef struct {
    RulesProgram program;
    Sandbox sandbox;
    RulesSource *source;
    Buffer chunk;              // what is being loaded
    int world, state, runtime; // those tables, as references in the registry
    RandomStream first_random; // as the top level left it

    // Of the call; `call` is NULL while the top level runs.
    HookCall *call;
    ARRAY(Rules) versions; // that its tables stand for: the world's at its start, and after each reset
    bool uses_runtime;
    Arena reply;
} LuaProgram;

static inline LuaProgram *program_of(lua_State *lua)
{
    return (LuaProgram *)((char *)sandbox_of(lua) - offsetof(LuaProgram, sandbox));
}

// The running call. At the top level it raises a Lua error, which says that `what` belongs in a hook.
HookCall *require_hook(lua_State *lua, const char *what);

// Makes `world.state` stand for the world's present state.
void bind_state(lua_State *lua);

// Pushes the runtime's table, which lasts as `world.state` does.
void push_runtime(lua_State *lua);

// Each puts its functions into the table on top of the stack.
void open_world_functions(lua_State *lua); // into `world`
void open_timers(lua_State *lua);          // into `world`
void open_random(lua_State *lua);          // into `math`

// A table with `name`, and `team` if they have one.
void push_player(lua_State *lua, const Identity *player);

// `print`.
int print_line(lua_State *lua);
