#include "server/scripting/library.h"

#include <lualib.h>
#include <math.h>

#include "server/scripting/power_operator.h"
#include "server/scripting/state_tables.h"

enum { FORMAT_WORK = 40 }; // for each value that is turned into text

void wrap_function(lua_State *lua, const char *name, lua_CFunction wrapper)
{
    lua_getfield(lua, -1, name);
    assert(lua_iscfunction(lua, -1));
    lua_pushcclosure(lua, wrapper, 1);
    lua_setfield(lua, -2, name);
}

int call_wrapped(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

// For a function whose time is linear in its arguments and results.
static int call_charged(lua_State *lua)
{
    for (int i = lua_gettop(lua); i >= 1; i--)
        sandbox_charge(lua, 1 + (lua_type(lua, i) == LUA_TSTRING ? lua_rawlen(lua, i) / BYTES_PER_INSTRUCTION : 0));
    return call_wrapped(lua);
}

static int call_charged_by_results(lua_State *lua)
{
    int count = call_wrapped(lua);
    sandbox_charge(lua, (uint64_t)count);
    return count;
}

// The sign of a NaN differs between processors.
static bool has_unstable_text(lua_State *lua, int index)
{
    return lua_type(lua, index) > LUA_TSTRING ||
           (lua_type(lua, index) == LUA_TNUMBER && isnan(lua_tonumber(lua, index)));
}

const char *push_text(lua_State *lua, int index, size_t *length)
{
    sandbox_charge(lua, FORMAT_WORK);
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL)
        lua_pop(lua, 1);
    else if (has_unstable_text(lua, index)) {
        lua_pushstring(lua, lua_type(lua, index) == LUA_TNUMBER ? "nan" : luaL_typename(lua, index));
        return lua_tolstring(lua, -1, length);
    }
    return luaL_tolstring(lua, index, length);
}

static int to_string(lua_State *lua)
{
    luaL_checkany(lua, 1);
    push_text(lua, 1, NULL);
    return 1;
}

static int string_format(lua_State *lua)
{
    size_t length = 0;
    const char *format = luaL_checklstring(lua, 1, &length);
    for (size_t i = 0; i < length; i++)
        if (format[i] == '%') {
            i += 1 + strspn(format + i + 1, "-+ #.0123456789");
            luaL_argcheck(lua, format[i] != 'p', 1, "rules cannot print an address");
        }
    for (int i = 2; i <= lua_gettop(lua); i++) {
        sandbox_charge(lua, FORMAT_WORK);
        if (!has_unstable_text(lua, i))
            continue;
        if (lua_isnumber(lua, i))
            lua_pushnumber(lua, NAN);
        else
            push_text(lua, i, NULL);
        lua_replace(lua, i);
    }
    return call_charged(lua);
}

// Lua loops over the count even if there is nothing to repeat.
static int string_rep(lua_State *lua)
{
    lua_Integer count = luaL_checkinteger(lua, 2);
    sandbox_charge(lua, count > 0 ? (uint64_t)count : 0);
    return call_wrapped(lua);
}

static int call_on_loaded_table(lua_State *lua)
{
    state_table_load(lua, 1);
    return call_wrapped(lua);
}

static int get_metatable(lua_State *lua)
{
    if (!lua_istable(lua, 1)) { // the metatable of strings is the sandbox's own
        lua_pushnil(lua);
        return 1;
    }
    return call_on_loaded_table(lua);
}

// Nothing is ever collected, so no finalizer would run.
static int set_metatable(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, !lua_istable(lua, 2) || lua_rawget(lua, 2) == LUA_TNIL, 2, "rules cannot use __gc");
    lua_settop(lua, 2);
    return call_on_loaded_table(lua);
}

// Pushes a table with only those of a library's members that are named, so that a later Lua's new ones stay out.
static void push_library(lua_State *lua, lua_CFunction open, const char *const *names, int capacity)
{
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    lua_createtable(lua, 0, capacity);
    for (; *names; names++) {
        lua_getfield(lua, -2, *names);
        lua_setfield(lua, -2, *names);
    }
    lua_remove(lua, -2);
}

static void wrap_all(lua_State *lua, const char *const *names, lua_CFunction wrapper)
{
    for (; *names; names++)
        wrap_function(lua, *names, wrapper);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void open_globals(lua_State *lua)
{
    push_library(lua, luaopen_base,
                 NAMES("_VERSION", "assert", "error", "getmetatable", "ipairs", "pcall", "rawequal", "rawget", "rawlen",
                       "rawset", "select", "setmetatable", "tonumber", "type", "xpcall"),
                 64);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, LUA_GNAME);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"tostring", to_string}, {0}}, 0);
    wrap_all(lua, NAMES("rawget", "rawlen", "rawset"), call_on_loaded_table);
    wrap_function(lua, "getmetatable", get_metatable);
    wrap_function(lua, "setmetatable", set_metatable);
    wrap_function(lua, "tonumber", call_charged);
    open_ordered_keys(lua);
}

static void push_string_library(lua_State *lua)
{
    push_library(lua, luaopen_string, NAMES("byte", "char", "format", "len", "lower", "rep", "reverse", "sub", "upper"),
                 16);
    wrap_all(lua, NAMES("char", "lower", "reverse", "upper"), call_charged);
    wrap_function(lua, "byte", call_charged_by_results);
    wrap_function(lua, "format", string_format);
    wrap_function(lua, "rep", string_rep);
    open_string_search(lua);
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
    open_power_operator(lua);
}

void library_open(lua_State *lua)
{
    open_globals(lua);
    push_string_library(lua);
    lua_setfield(lua, -2, LUA_STRLIBNAME);

    push_library(lua, luaopen_table, NAMES("concat", "move", "pack", "unpack"), 8);
    open_list_functions(lua);
    lua_setfield(lua, -2, LUA_TABLIBNAME);

    push_library(lua, luaopen_math,
                 NAMES("abs", "ceil", "deg", "floor", "fmod", "huge", "max", "maxinteger", "min", "mininteger", "modf",
                       "pi", "rad", "sqrt", "tointeger", "type", "ult"),
                 32);
    open_exact_math(lua);
    lua_setfield(lua, -2, LUA_MATHLIBNAME);

    push_library(lua, luaopen_utf8, NAMES("char", "charpattern", "codepoint", "codes", "len", "offset"), 8);
    wrap_all(lua, NAMES("char", "len", "offset"), call_charged);
    wrap_function(lua, "codepoint", call_charged_by_results);
    lua_setfield(lua, -2, LUA_UTF8LIBNAME);
    lua_pop(lua, 1);
}
