#include "server/scripting/values.h"

#include <math.h>

#include "base/utf8.h"
#include "server/scripting/state_tables.h"

enum {
    VALUE_WORK = 10,
    STACK_PER_LEVEL = 8,
    DEPTH_LIMIT = VALUE_DEPTH_LIMIT - 2, // which leaves room for the message around a value
    FIRST_CAPACITY = 4,
    SHOWN_KEY_LENGTH = 40,
};

void push_value(lua_State *lua, const Value *value)
{
    sandbox_charge(lua, VALUE_WORK / 2);
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    switch (value->type) {
    case VALUE_NULL:
        lua_pushnil(lua);
        break;
    case VALUE_BOOLEAN:
        lua_pushboolean(lua, value->boolean);
        break;
    case VALUE_INTEGER:
        lua_pushinteger(lua, value->integer);
        break;
    case VALUE_REAL:
        lua_pushnumber(lua, value->real);
        break;
    case VALUE_STRING:
    case VALUE_BYTES:
        lua_pushlstring(lua, value->text, value->count);
        break;
    case VALUE_NUMBER_LIST:
    case VALUE_ARRAY:
        lua_createtable(lua, (int)value->count, 0);
        for (ListCursor cursor = {.list = value}; cursor.index < value->count;) {
            push_value(lua, list_next(&cursor));
            lua_rawseti(lua, -2, cursor.index);
        }
        break;
    case VALUE_MAP:
        lua_createtable(lua, 0, (int)value->count);
        for (uint32_t i = 0; i < value->count; i++) {
            push_value(lua, &value->members[i].content);
            lua_setfield(lua, -2, value->members[i].key);
        }
        break;
    }
}

static void add_path(luaL_Buffer *text, const ValuePath *path)
{
    if (path->parent)
        add_path(text, path->parent);
    if (!path->key.text) {
        lua_pushfstring(text->L, "[%I]", (lua_Integer)path->key.integer);
        luaL_addvalue(text);
        return;
    }
    luaL_addstring(text, path->parent ? "." : "");
    luaL_addlstring(text, path->key.text, strnlen(path->key.text, SHOWN_KEY_LENGTH));
}

void fail_at(lua_State *lua, const ValuePath *path, const char *message)
{
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    add_path(&text, path);
    luaL_pushresult(&text);
    luaL_error(lua, "%s: %s", lua_tostring(lua, -1), message);
    __builtin_unreachable();
}

void check_depth(lua_State *lua, const ValuePath *path, unsigned limit)
{
    if (path->depth >= limit)
        fail_at(lua, path, "holds itself, or nests too deeply");
}

static const char *read_text(lua_State *lua, int index, const ValuePath *path, size_t *length)
{
    const char *text = lua_tolstring(lua, index, length);
    sandbox_charge(lua, *length / BYTES_PER_INSTRUCTION);
    if (strlen(text) < *length || utf8_valid_length(text, *length) < *length)
        fail_at(lua, path, "has a string that is not UTF-8 text");
    return text;
}

Value read_scalar(lua_State *lua, int index, const ValuePath *path)
{
    if (lua_isinteger(lua, index))
        return (Value){VALUE_INTEGER, .integer = lua_tointeger(lua, index)};
    size_t length = 0;
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN:
        return (Value){VALUE_BOOLEAN, .boolean = lua_toboolean(lua, index)};
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(lua, index)))
            fail_at(lua, path, "is NaN or infinite, but must be a finite number");
        return (Value){VALUE_REAL, .real = lua_tonumber(lua, index)};
    case LUA_TSTRING: {
        const char *text = read_text(lua, index, path, &length);
        return (Value){VALUE_STRING, (uint32_t)length, .text = text};
    }
    default:
        fail_at(lua, path,
                lua_pushfstring(lua, "is a %s, but must be a boolean, a number, a string or a table of them",
                                luaL_typename(lua, index)));
    }
}

StateKey read_plain_key(lua_State *lua, int index, const ValuePath *table_path)
{
    size_t length = 0;
    if (lua_isinteger(lua, index))
        return (StateKey){.integer = lua_tointeger(lua, index)};
    if (lua_type(lua, index) != LUA_TSTRING)
        fail_at(lua, table_path, "has a key that is neither a string nor an integer");
    return (StateKey){.text = read_text(lua, index, table_path, &length)};
}

void member_list_add(lua_State *lua, MemberList *members, Member member)
{
    if (members->count == members->capacity) {
        members->capacity = members->capacity ? 2 * members->capacity : FIRST_CAPACITY;
        Member *items = sandbox_new(lua, Member, members->capacity);
        members->items = members->count ? memcpy(items, members->items, members->count * sizeof *items) : items;
    }
    members->items[members->count++] = member;
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const Member *)a)->key, ((const Member *)b)->key);
}

Value member_list_finish(MemberList *members)
{
    if (members->count > 1)
        qsort(members->items, members->count, sizeof(Member), compare_members);
    return (Value){VALUE_MAP, members->count, .members = members->items};
}

// Whether the keys of the table on top of the stack are those from 1 to `*count`.
static bool is_list(lua_State *lua, uint32_t *count)
{
    lua_Integer last = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        lua_Integer key = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (key < 1) {
            lua_pop(lua, 2);
            return false;
        }
        last = key > last ? key : last;
        ++*count;
    }
    return last == *count;
}

static Value read_list(lua_State *lua, uint32_t count, const ValuePath *path)
{
    Value list = {VALUE_ARRAY, count, .items = sandbox_new(lua, Value, count)};
    for (uint32_t i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        list.items[i - 1] = read_value(lua, -1, &(ValuePath){path, {.integer = i}, path->depth + 1});
        lua_pop(lua, 1);
    }
    return list;
}

// The sandbox collects nothing, so a key's text lasts after it has left the stack.
static Value read_map(lua_State *lua, const ValuePath *path)
{
    MemberList members = {0};
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        ValuePath inner = {path, read_plain_key(lua, -2, path), path->depth + 1};
        Value content = read_value(lua, -1, &inner);
        lua_copy(lua, -2, -1);
        member_list_add(lua, &members, (Member){lua_tostring(lua, -1), content});
    }
    return member_list_finish(&members);
}

Value read_value(lua_State *lua, int index, const ValuePath *path)
{
    sandbox_charge(lua, VALUE_WORK);
    if (!lua_istable(lua, index))
        return read_scalar(lua, index, path);
    check_depth(lua, path, DEPTH_LIMIT);
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    state_table_load(lua, index);
    lua_pushvalue(lua, index);
    uint32_t count = 0;
    Value value = is_list(lua, &count) ? read_list(lua, count, path) : read_map(lua, path);
    lua_pop(lua, 1);
    return value;
}
