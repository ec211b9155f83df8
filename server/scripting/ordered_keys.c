// `pairs` and `next` in a set order, since Lua's own follows a hash that is seeded anew in each run. Integers come
// first, then other numbers, strings by their bytes, false and true. Tables and functions come last, in the order in
// which they were made, which in the sandbox is that of their addresses.
#include "server/scripting/library.h"
#include "server/scripting/state_tables.h"

enum { KEY_WORK = 8, SORTED_KEY_WORK = 40 };

typedef enum { RANK_INTEGER, RANK_REAL, RANK_STRING, RANK_BOOLEAN, RANK_OBJECT } KeyRank;

typedef struct {
    KeyRank rank;
    uint32_t index; // in the order's table of keys
    size_t length;
    union {
        lua_Integer integer; // also a boolean, or an address
        double real;
        const char *text;
    };
} OrderedKey;

// A userdata, whose user value is the table of the keys themselves.
typedef struct {
    size_t count, next;
    OrderedKey keys[];
} KeyOrder;

static const char ORDERS = 0; // its address is the registry's key of the orders that `next` is walking

static OrderedKey describe_key(lua_State *lua, int index)
{
    OrderedKey key = {RANK_OBJECT, .integer = (lua_Integer)(uintptr_t)lua_topointer(lua, index)};
    if (lua_isinteger(lua, index)) {
        key = (OrderedKey){RANK_INTEGER, .integer = lua_tointeger(lua, index)};
    } else if (lua_type(lua, index) == LUA_TNUMBER) {
        key = (OrderedKey){RANK_REAL, .real = lua_tonumber(lua, index)};
    } else if (lua_isboolean(lua, index)) {
        key = (OrderedKey){RANK_BOOLEAN, .integer = lua_toboolean(lua, index)};
    } else if (lua_isstring(lua, index)) {
        key.rank = RANK_STRING;
        key.text = lua_tolstring(lua, index, &key.length);
    }
    sandbox_charge(lua, KEY_WORK + key.length / BYTES_PER_INSTRUCTION);
    return key;
}

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_keys(const void *first, const void *second)
{
    const OrderedKey *a = first, *b = second;
    if (a->rank != b->rank)
        return ORDER_OF(a->rank, b->rank);
    if (a->rank != RANK_STRING)
        return a->rank == RANK_REAL ? ORDER_OF(a->real, b->real) : ORDER_OF(a->integer, b->integer);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : ORDER_OF(a->length, b->length);
}

// Of the table that is the first argument.
static KeyOrder *push_order(lua_State *lua)
{
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1))
        count++;
    KeyOrder *order = lua_newuserdatauv(lua, sizeof *order + count * sizeof *order->keys, 1);
    order->count = order->next = 0;
    lua_createtable(lua, (int)count, 0);
    bool is_sorted = true;
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        lua_pop(lua, 1);
        OrderedKey *key = &order->keys[order->count++];
        *key = describe_key(lua, -1);
        key->index = (uint32_t)order->count;
        is_sorted = is_sorted && key->rank == RANK_INTEGER && key->integer == key->index;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, key->index);
    }
    lua_setiuservalue(lua, -2, 1);
    if (!is_sorted) {
        sandbox_charge(lua, SORTED_KEY_WORK * count);
        qsort(order->keys, count, sizeof *order->keys, compare_keys);
    }
    return order;
}

// Pushes the order's next key that still has a value, and that value.
static int push_next(lua_State *lua, int table, int order_index)
{
    KeyOrder *order = lua_touserdata(lua, order_index);
    lua_getiuservalue(lua, order_index, 1);
    for (; order->next < order->count; lua_pop(lua, 2)) {
        sandbox_charge(lua, KEY_WORK);
        lua_rawgeti(lua, -1, order->keys[order->next++].index);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL)
            return 2;
    }
    lua_pushnil(lua);
    return 1;
}

// Needs no sort, as `next(t)` is mostly asked whether a table is empty.
static int push_first(lua_State *lua)
{
    OrderedKey least = {0};
    lua_settop(lua, 2);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        OrderedKey key = describe_key(lua, -2);
        if (lua_isnil(lua, 2) || compare_keys(&key, &least) < 0) {
            least = key;
            lua_copy(lua, -2, 2);
        }
    }
    lua_pushvalue(lua, 2);
    return lua_isnil(lua, 2) ? 1 : (lua_rawget(lua, 1), 2);
}

// The index of the first key that comes after `key`.
static size_t find_after(const KeyOrder *order, OrderedKey key)
{
    size_t low = 0;
    for (size_t high = order->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_keys(&order->keys[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A walk sorts its table once. No key may be added during it, so the order holds until the next walk begins.
static int ordered_next(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    state_table_load(lua, 1);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &ORDERS);
    const void *table = lua_topointer(lua, 1);
    if (lua_isnil(lua, 2)) {
        lua_pushnil(lua);
        lua_rawsetp(lua, 3, table);
        return push_first(lua);
    }
    if (lua_rawgetp(lua, 3, table) == LUA_TNIL) {
        lua_pop(lua, 1);
        push_order(lua);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, 3, table);
    }
    KeyOrder *order = lua_touserdata(lua, 4);
    order->next = find_after(order, describe_key(lua, 2));
    return push_next(lua, 1, 4);
}

static int next_pair(lua_State *lua)
{
    return push_next(lua, lua_upvalueindex(1), lua_upvalueindex(2));
}

static int ordered_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_insert(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    state_table_load(lua, 1);
    lua_pushvalue(lua, 1);
    push_order(lua);
    lua_pushcclosure(lua, next_pair, 2);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

void open_ordered_keys(lua_State *lua)
{
    luaL_setfuncs(lua, (const luaL_Reg[]){{"next", ordered_next}, {"pairs", ordered_pairs}, {0}}, 0);
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &ORDERS);
}
