// The functions of `table` that loop. Each pays for its range first, and reads a length only once, since `__len` could
// give another the second time. Lua's own sort picks its pivots by the clock.
#include "server/scripting/library.h"

enum { LIST = 1, ELEMENT_WORK = 2, COMPARISON_WORK = 6 };

static void charge_range(lua_State *lua, lua_Integer first, lua_Integer last)
{
    lua_Unsigned span = (lua_Unsigned)last - (lua_Unsigned)first;
    if (first <= last)
        sandbox_charge(lua, span < UINT32_MAX ? ELEMENT_WORK * span : UINT32_MAX);
}

static lua_Integer length_of_list(lua_State *lua)
{
    luaL_checktype(lua, LIST, LUA_TTABLE);
    lua_Integer length = luaL_len(lua, LIST);
    luaL_argcheck(lua, length >= 0 && length < INT32_MAX, LIST, "its length is out of range");
    return length;
}

static void copy_element(lua_State *lua, lua_Integer from, lua_Integer to)
{
    lua_geti(lua, LIST, from);
    lua_seti(lua, LIST, to);
}

static int table_insert(lua_State *lua)
{
    lua_Integer length = length_of_list(lua);
    if (lua_gettop(lua) != 2 && lua_gettop(lua) != 3)
        return luaL_error(lua, "table.insert takes a list, perhaps a position, and a value");
    lua_Integer position = lua_gettop(lua) == 3 ? luaL_checkinteger(lua, 2) : length + 1;
    luaL_argcheck(lua, position >= 1 && position <= length + 1, 2, "the position is outside the list");
    charge_range(lua, position, length);
    for (lua_Integer i = length; i >= position; i--)
        copy_element(lua, i, i + 1);
    lua_seti(lua, LIST, position);
    return 0;
}

static int table_remove(lua_State *lua)
{
    lua_Integer length = length_of_list(lua), position = luaL_optinteger(lua, 2, length);
    luaL_argcheck(lua, position == length || (position >= 1 && position <= length + 1), 2,
                  "the position is outside the list");
    charge_range(lua, position, length);
    lua_geti(lua, LIST, position);
    for (lua_Integer i = position; i < length; i++)
        copy_element(lua, i + 1, i);
    lua_pushnil(lua);
    lua_seti(lua, LIST, position > length ? position : length);
    return 1;
}

// For a function whose last two arguments are a range that is by default the whole list.
static int call_on_range(lua_State *lua, int first_index)
{
    lua_settop(lua, first_index + 1);
    if (lua_isnil(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushinteger(lua, length_of_list(lua));
    }
    charge_range(lua, luaL_optinteger(lua, first_index, 1), luaL_checkinteger(lua, first_index + 1));
    return call_wrapped(lua);
}

static int table_concat(lua_State *lua)
{
    return call_on_range(lua, 3);
}

static int table_unpack(lua_State *lua)
{
    return call_on_range(lua, 2);
}

static int table_move(lua_State *lua)
{
    charge_range(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
    return call_wrapped(lua);
}

enum { ORDER = 2, ELEMENTS = 3 }; // on the stack of a sort

static bool comes_before(lua_State *lua, uint32_t a, uint32_t b)
{
    sandbox_charge(lua, COMPARISON_WORK);
    lua_pushvalue(lua, ORDER);
    lua_rawgeti(lua, ELEMENTS, a);
    lua_rawgeti(lua, ELEMENTS, b);
    if (!lua_isnil(lua, ORDER))
        lua_call(lua, 2, 1);
    bool before = lua_isnil(lua, ORDER) ? lua_compare(lua, -2, -1, LUA_OPLT) : lua_toboolean(lua, -1);
    lua_settop(lua, ELEMENTS);
    return before;
}

// A stable merge sort, of indices into a copy of the list.
static int table_sort(lua_State *lua)
{
    size_t count = (size_t)length_of_list(lua);
    lua_settop(lua, ORDER);
    luaL_argexpected(lua, lua_isnil(lua, ORDER) || lua_isfunction(lua, ORDER), ORDER, "function");
    charge_range(lua, 0, (lua_Integer)count);
    uint32_t *runs = sandbox_new(lua, uint32_t, count), *merged = sandbox_new(lua, uint32_t, count);
    lua_createtable(lua, (int)count, 0);
    for (uint32_t i = 1; i <= count; i++) {
        runs[i - 1] = i;
        lua_geti(lua, LIST, i);
        lua_rawseti(lua, ELEMENTS, i);
    }
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start + width < count; start += 2 * width) {
            size_t middle = start + width, end = middle + width < count ? middle + width : count;
            for (size_t at = start, left = start, right = middle; at < end; at++) {
                bool takes_right = left == middle || (right < end && comes_before(lua, runs[right], runs[left]));
                merged[at] = runs[takes_right ? right++ : left++];
            }
            memcpy(runs + start, merged + start, (end - start) * sizeof *runs);
        }
    }
    for (uint32_t i = 1; i <= count; i++) {
        lua_rawgeti(lua, ELEMENTS, runs[i - 1]);
        lua_seti(lua, LIST, i);
    }
    return 0;
}

void open_list_functions(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"insert", table_insert}, {"remove", table_remove}, {"sort", table_sort}, {0}};
    luaL_setfuncs(lua, functions, 0);
    wrap_function(lua, "concat", table_concat);
    wrap_function(lua, "unpack", table_unpack);
    wrap_function(lua, "move", table_move);
}
