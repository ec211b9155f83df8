// world.after, world.every and world.cancel. A timer is plain values in the runtime, so it names its function.
#include "simulation/rules/timers.h"

#include "server/scripting/program.h"
#include "server/scripting/values.h"
#include "simulation/state/schedule.h"

enum { GLOBAL_WORK = 5 };

// Leaves the name of the global function at that index, or of the one that the string there names, in its place.
static void name_function(lua_State *lua, int index)
{
    if (lua_type(lua, index) == LUA_TSTRING) {
        luaL_argcheck(lua, lua_getglobal(lua, lua_tostring(lua, index)) == LUA_TFUNCTION, index,
                      "no global function has that name");
        lua_pop(lua, 1);
        return;
    }
    const char *name = NULL;
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_isfunction(lua, index) && lua_next(lua, -2); lua_pop(lua, 1)) {
        sandbox_charge(lua, GLOBAL_WORK);
        if (lua_rawequal(lua, -1, index) && lua_type(lua, -2) == LUA_TSTRING &&
            (!name || strcmp(lua_tostring(lua, -2), name) < 0))
            name = lua_tostring(lua, -2);
    }
    luaL_argcheck(lua, name, index, "a timer outlasts the hook, so it needs a global function; pass it values as data");
    lua_pop(lua, 1);
    lua_pushstring(lua, name);
    lua_replace(lua, index);
}

static int set_timer(lua_State *lua, const char *what, bool repeats)
{
    enum { SECONDS = 1, FUNCTION, DATA, RUNTIME, TIMERS };
    carom_world_def def = carom_world_definition(require_hook(lua, what)->round->simulation->physics);
    double seconds = luaL_checknumber(lua, SECONDS), delay = fmax(seconds, 1 / def.rate);
    luaL_argcheck(lua, seconds >= 0 && seconds <= TIME_LIMIT, SECONDS, "the time is out of range");
    lua_settop(lua, DATA);
    name_function(lua, FUNCTION);
    push_runtime(lua);
    luaL_getsubtable(lua, RUNTIME, TIMERS_KEY);
    lua_getfield(lua, RUNTIME, "last_timer");
    lua_Integer id = (lua_Integer)((lua_Unsigned)lua_tointeger(lua, -1) + 1);

    lua_createtable(lua, 0, 4);
    lua_pushvalue(lua, FUNCTION);
    lua_setfield(lua, -2, TIMER_FUNCTION);
    lua_pushvalue(lua, DATA);
    lua_setfield(lua, -2, TIMER_DATA);
    set_number(lua, TIMER_TIME, world_seconds(&def) + delay);
    if (repeats)
        set_number(lua, TIMER_PERIOD, delay);
    lua_seti(lua, TIMERS, id);
    lua_pushinteger(lua, id);
    lua_setfield(lua, RUNTIME, "last_timer");
    lua_pushinteger(lua, id);
    return 1;
}

static int world_after(lua_State *lua)
{
    return set_timer(lua, "world.after", false);
}

static int world_every(lua_State *lua)
{
    return set_timer(lua, "world.every", true);
}

static int world_cancel(lua_State *lua)
{
    require_hook(lua, "world.cancel");
    lua_Integer id = luaL_optinteger(lua, 1, 0);
    push_runtime(lua);
    luaL_getsubtable(lua, -1, TIMERS_KEY);
    lua_pushnil(lua);
    lua_seti(lua, -2, id);
    return 0;
}

void open_timers(lua_State *lua)
{
    luaL_setfuncs(lua,
                  (const luaL_Reg[]){{"after", world_after}, {"every", world_every}, {"cancel", world_cancel}, {0}}, 0);
}
