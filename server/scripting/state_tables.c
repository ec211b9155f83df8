#include "server/scripting/state_tables.h"

#include "server/scripting/values.h"

enum { ENTRY_WORK = 10, STACK_PER_LEVEL = 8 };

// An entry that has been loaded lives in the Lua table from then on: if it is missing there, it was removed.
typedef struct {
    const StateTree *tree;
    lua_Integer length;
    uint64_t loaded[]; // a bit for each entry
} Binding;

// Their addresses are keys of the registry.
static const char BINDINGS = 0, METATABLE = 0;

// NULL if the value is no table of the state, or has been loaded whole.
static Binding *binding_of(lua_State *lua, int index)
{
    const void *table = lua_topointer(lua, index);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &BINDINGS);
    lua_rawgetp(lua, -1, table);
    Binding *binding = lua_touserdata(lua, -1);
    lua_pop(lua, 2);
    return binding;
}

static void set_binding(lua_State *lua, int index, Binding *binding)
{
    index = lua_absindex(lua, index);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &BINDINGS);
    lua_pushlightuserdata(lua, binding);
    lua_rawsetp(lua, -2, lua_topointer(lua, index));
    lua_pop(lua, 1);
    if (binding)
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &METATABLE);
    else
        lua_pushnil(lua);
    lua_setmetatable(lua, index);
}

static void bind_empty(lua_State *lua, int index, const StateTree *tree)
{
    if (!tree || !tree->count)
        return;
    Binding *binding = sandbox_allocate(lua, 1, sizeof *binding + (tree->count / 64 + 1) * sizeof *binding->loaded);
    binding->tree = tree;
    binding->length = tree->length;
    set_binding(lua, index, binding);
}

void state_table_bind(lua_State *lua, int index, const StateTree *tree)
{
    index = lua_absindex(lua, index);
    if (lua_getmetatable(lua, index)) {
        lua_pop(lua, 1);
        set_binding(lua, index, NULL);
    }
    for (lua_pushnil(lua); lua_next(lua, index);) {
        lua_copy(lua, -2, -1);
        lua_pushnil(lua);
        lua_rawset(lua, index);
    }
    bind_empty(lua, index, tree);
}

void push_state_value(lua_State *lua, StateValue value)
{
    sandbox_charge(lua, ENTRY_WORK);
    if (value.type == VALUE_BOOLEAN) {
        lua_pushboolean(lua, value.boolean);
    } else if (value.type == VALUE_INTEGER) {
        lua_pushinteger(lua, value.integer);
    } else if (value.type == VALUE_REAL) {
        lua_pushnumber(lua, value.real);
    } else if (value.type == VALUE_STRING) {
        lua_pushstring(lua, value.text);
    } else if (value.type == VALUE_MAP) {
        lua_newtable(lua);
        bind_empty(lua, -1, value.tree);
    } else {
        lua_pushnil(lua);
    }
}

static void push_key(lua_State *lua, StateKey key)
{
    if (key.text)
        lua_pushstring(lua, key.text);
    else
        lua_pushinteger(lua, key.integer);
}

// Returns false for a key that no tree can have.
static bool read_key(lua_State *lua, int index, StateKey *key)
{
    *key = (StateKey){0};
    int is_integer = 0;
    if (lua_type(lua, index) == LUA_TNUMBER)
        key->integer = lua_tointegerx(lua, index, &is_integer);
    else if (lua_type(lua, index) == LUA_TSTRING)
        key->text = lua_tostring(lua, index);
    return is_integer || (key->text && strlen(key->text) == lua_rawlen(lua, index));
}

static bool is_loaded(const Binding *binding, size_t entry)
{
    return binding->loaded[entry / 64] >> entry % 64 & 1;
}

// The entry of the key that is the second argument, unless it was taken before.
static const StateMember *take_entry(lua_State *lua)
{
    Binding *binding = binding_of(lua, 1);
    StateKey key;
    const StateMember *entry = read_key(lua, 2, &key) ? state_find(binding->tree, key) : NULL;
    size_t index = entry ? (size_t)(entry - binding->tree->entries) : 0;
    sandbox_charge(lua, ENTRY_WORK);
    if (!entry || is_loaded(binding, index))
        return NULL;
    binding->loaded[index / 64] |= 1ULL << index % 64;
    return entry;
}

static int load_entry(lua_State *lua)
{
    const StateMember *entry = take_entry(lua);
    if (!entry)
        return 0;
    push_state_value(lua, entry->value);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, 1);
    return 1;
}

static int store_entry(lua_State *lua)
{
    take_entry(lua);
    lua_rawset(lua, 1);
    return 0;
}

static bool has_index(lua_State *lua, lua_Integer index)
{
    bool found = lua_geti(lua, 1, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return found;
}

// Seeks the end from where it was when it was last sought.
static int measure_list(lua_State *lua)
{
    Binding *binding = binding_of(lua, 1);
    while (has_index(lua, binding->length + 1))
        binding->length++;
    while (binding->length > 0 && !has_index(lua, binding->length))
        binding->length--;
    lua_pushinteger(lua, binding->length);
    return 1;
}

void state_table_load(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    const Binding *binding = lua_istable(lua, index) ? binding_of(lua, index) : NULL;
    if (!binding)
        return;
    for (uint32_t i = 0; i < binding->tree->count; i++)
        if (!is_loaded(binding, i)) {
            push_key(lua, binding->tree->entries[i].key);
            push_state_value(lua, binding->tree->entries[i].value);
            lua_rawset(lua, index);
        }
    set_binding(lua, index, NULL);
}

void open_state_tables(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"__index", load_entry}, {"__newindex", store_entry}, {"__len", measure_list}, {0}};
    lua_createtable(lua, 0, 16);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &BINDINGS);
    lua_createtable(lua, 0, 3);
    luaL_setfuncs(lua, methods, 0);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &METATABLE);
}

static bool patch_table(lua_State *lua, const StateTree *tree, const ValuePath *path, Value *patch);

static bool equals(Value value, StateValue old)
{
    if (value.type != old.type)
        return false;
    if (value.type == VALUE_REAL)
        return value.real == old.real;
    if (value.type == VALUE_STRING)
        return strcmp(value.text, old.text) == 0;
    return value.type == VALUE_BOOLEAN ? value.boolean == old.boolean : value.integer == old.integer;
}

// For the value on top of the stack. Returns whether it differs from the old entry, which may be NULL.
static bool patch_value(lua_State *lua, const StateMember *old, const ValuePath *path, Value *patch)
{
    StateTree *tree = old ? state_as_tree(old->value) : NULL;
    if (lua_istable(lua, -1))
        return patch_table(lua, tree, path, patch) || !tree;
    *patch = read_scalar(lua, -1, path);
    return !old || !equals(*patch, old->value);
}

static const char *key_text(lua_State *lua, StateKey key)
{
    return state_key_text(key, sandbox_new(lua, char, (key.text ? strlen(key.text) : 0) + STATE_KEY_EXTRA));
}

// Adds a null for each of the tree's keys that the table on top of the stack has lost.
static void patch_removals(lua_State *lua, const StateTree *tree, const Binding *binding, MemberList *members)
{
    for (uint32_t i = 0; tree && i < tree->count; i++) {
        if (binding && !is_loaded(binding, i))
            continue;
        push_key(lua, tree->entries[i].key);
        if (lua_rawget(lua, -2) == LUA_TNIL)
            member_list_add(lua, members, (Member){key_text(lua, tree->entries[i].key), {.type = VALUE_NULL}});
        lua_pop(lua, 1);
    }
}

// For the table on top of the stack.
static bool patch_table(lua_State *lua, const StateTree *tree, const ValuePath *path, Value *patch)
{
    check_depth(lua, path, STATE_DEPTH_LIMIT);
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    const Binding *binding = binding_of(lua, -1);
    if (binding && binding->tree != tree) { // it has moved here from another key
        state_table_load(lua, -1);
        binding = NULL;
    }
    MemberList members = {0};
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        sandbox_charge(lua, ENTRY_WORK);
        ValuePath inner = {path, read_plain_key(lua, -2, path), path->depth + 1};
        Value change;
        if (patch_value(lua, state_find(tree, inner.key), &inner, &change))
            member_list_add(lua, &members, (Member){key_text(lua, inner.key), change});
    }
    patch_removals(lua, tree, binding, &members);
    *patch = member_list_finish(&members);
    return members.count;
}

bool state_table_patch(lua_State *lua, int index, const StateTree *tree, const char *name, Value *patch)
{
    ValuePath path = {.key.text = name};
    if (!lua_istable(lua, index))
        fail_at(lua, &path, "must be a table");
    lua_pushvalue(lua, index);
    bool differs = patch_table(lua, tree, &path, patch);
    lua_pop(lua, 1);
    return differs;
}
