#include "server/scripting/engine.h"

#include "server/scripting/library.h"
#include "server/scripting/power_operator.h"
#include "server/scripting/program.h"
#include "server/scripting/state_tables.h"
#include "server/scripting/values.h"

// What it takes to restore the sandbox and enter a hook, in instructions: a fixed part, and one for so many bytes.
enum { CALL_WORK = 200, IMAGE_BYTES_PER_INSTRUCTION = 100 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

HookCall *require_hook(lua_State *lua, const char *what)
{
    HookCall *call = program_of(lua)->call;
    if (!call)
        luaL_error(lua, "%s works only inside a hook; to do this once, do it in on_start", what);
    return call;
}

static const Rules *bound_rules(const LuaProgram *program)
{
    return &program->versions.items[program->versions.count - 1];
}

void bind_state(lua_State *lua)
{
    LuaProgram *program = program_of(lua);
    array_push(&program->versions, rules_retain(program->call->round->simulation->rules));
    program->uses_runtime = false;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->world);
    lua_pushliteral(lua, "state");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->state);
    state_table_bind(lua, -1, bound_rules(program)->state);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

void push_runtime(lua_State *lua)
{
    LuaProgram *program = program_of(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->runtime);
    if (!program->uses_runtime)
        state_table_bind(lua, -1, bound_rules(program)->runtime);
    program->uses_runtime = true;
}

// `world.state`, which the rules may have replaced.
static void push_state(lua_State *lua)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program_of(lua)->world);
    lua_pushliteral(lua, "state");
    lua_rawget(lua, -2);
    lua_remove(lua, -2);
}

static int append_chunk(lua_State *lua, const void *bytes, size_t size, void *chunk)
{
    (void)lua;
    buffer_append(chunk, bytes, size);
    return 0;
}

static void load_chunk(lua_State *lua, const Buffer *chunk, const char *mode)
{
    const char *name = lua_pushfstring(lua, "=%s", sandbox_of(lua)->name);
    if (luaL_loadbufferx(lua, (const char *)chunk->items, chunk->count, name, mode) != LUA_OK)
        lua_error(lua);
}

// Turns the program's chunk from source into bytecode.
static int translate(lua_State *lua)
{
    Buffer *chunk = &program_of(lua)->chunk;
    load_chunk(lua, chunk, "t");
    chunk->count = 0;
    return lua_dump(lua, append_chunk, chunk, false);
}

static int refuse_copied_table(lua_State *lua)
{
    return luaL_error(lua,
                      "this table was copied into world.state when the rules started; reach it through world.state");
}

// The tables inside the one on top of the stack were only the state's first values. A hook that used one by another
// name would not see the state, so each becomes an error to touch. Their metatable is at index 1.
static void seal_defaults(lua_State *lua)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (!lua_istable(lua, -1))
            continue;
        seal_defaults(lua);
        state_table_bind(lua, -1, NULL);
        lua_pushvalue(lua, 1);
        lua_setmetatable(lua, -2);
    }
}

static void take_defaults(lua_State *lua, LuaProgram *program)
{
    static const luaL_Reg refusals[] = {{"__index", refuse_copied_table},
                                        {"__newindex", refuse_copied_table},
                                        {"__len", refuse_copied_table},
                                        {"__pairs", refuse_copied_table},
                                        {0}};
    lua_settop(lua, 0);
    lua_createtable(lua, 0, 4);
    luaL_setfuncs(lua, refusals, 0);
    push_state(lua);
    Value patch;
    carom_error error;
    state_table_patch(lua, -1, NULL, "world.state", &patch);
    program->program.defaults = state_merge(NULL, &patch, &error);
    if (!program->program.defaults)
        luaL_error(lua, "world.state: %s", error.message);
    seal_defaults(lua);
    state_table_bind(lua, -1, NULL);
    program->state = luaL_ref(lua, LUA_REGISTRYINDEX);
}

static void open_world(lua_State *lua, LuaProgram *program)
{
    lua_createtable(lua, 0, 64);
    open_world_functions(lua);
    open_timers(lua);
    lua_createtable(lua, 0, 8);
    lua_setfield(lua, -2, "state");
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, "world");
    program->world = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_createtable(lua, 0, 4);
    program->runtime = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_getglobal(lua, "math");
    open_random(lua);
    lua_register(lua, "print", print_line);
}

static int run_top_level(lua_State *lua)
{
    LuaProgram *program = program_of(lua);
    open_state_tables(lua);
    library_open(lua);
    open_world(lua, program);
    load_chunk(lua, &program->chunk, "b");
    lua_call(lua, 0, 0);
    take_defaults(lua, program);
    for (RulesHook hook = 0; hook < HOOK_TIMER; hook++) {
        if (lua_getglobal(lua, hook_names[hook]) != LUA_TNIL && !lua_isfunction(lua, -1))
            luaL_error(lua, "%s is a %s, but must be a function", hook_names[hook], luaL_typename(lua, -1));
        program->program.hooks |= lua_isfunction(lua, -1) ? 1U << hook : 0;
        lua_pop(lua, 1);
    }
    sandbox_check(&program->sandbox);
    return 0;
}

static void destroy(RulesProgram *base)
{
    LuaProgram *program = (LuaProgram *)base;
    sandbox_close(&program->sandbox);
    state_release(base->defaults);
    rules_source_release(program->source);
    array_free(&program->chunk);
    array_free(&program->versions);
    free(program);
}

// The source is parsed in a sandbox of its own, so that the parser's garbage is not in the image that each call copies.
static RulesProgram *compile(RulesSource *source, carom_error *error)
{
    LuaProgram *program = heap_new(LuaProgram, 1);
    program->source = rules_source_retain(source);
    size_t mark = strlen(BYTE_ORDER_MARK);
    rewrite_powers(source->text + (strncmp(source->text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0), &program->chunk);
    sandbox_open(&program->sandbox, source->name);
    bool loaded = sandbox_run(&program->sandbox, translate, START_WORK, error);
    if (loaded) {
        sandbox_close(&program->sandbox);
        sandbox_open(&program->sandbox, source->name);
        loaded = sandbox_run(&program->sandbox, run_top_level, START_WORK, error);
    }
    if (!loaded) {
        destroy(&program->program);
        return NULL;
    }
    array_free(&program->chunk);
    sandbox_keep(&program->sandbox);
    return &program->program;
}

// It has every key but `data`, so that rules need not check for them. `data` may be NULL.
static void push_input(lua_State *lua, const Input *input, const Value *data)
{
    lua_createtable(lua, 0, 8);
    lua_createtable(lua, 2, 0);
    for (int axis = 0; axis < 2; axis++) {
        lua_pushnumber(lua, input->controls.move[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
    lua_setfield(lua, -2, "move");
    lua_pushboolean(lua, input->controls.jump);
    lua_setfield(lua, -2, "jump");
    set_number(lua, "throttle", input->controls.throttle);
    set_number(lua, "steer", input->controls.steer);
    set_number(lua, "brake", input->controls.brake);
    set_number(lua, "seen", input->seen);
    lua_pushinteger(lua, (lua_Integer)input->tick);
    lua_setfield(lua, -2, "tick");
    if (data) {
        push_value(lua, data);
        lua_setfield(lua, -2, "data");
    }
}

static int push_arguments(lua_State *lua, const HookCall *call)
{
    int before = lua_gettop(lua);
    if (call->player)
        push_player(lua, call->player);
    if (call->input)
        push_input(lua, call->input, call->argument);
    else if (call->argument)
        push_value(lua, call->argument);
    if (call->hook == HOOK_TIMER)
        push_state_value(lua, call->data);
    return lua_gettop(lua) - before;
}

// Turns what the hook changed of the state into a `set_state`.
static void commit(lua_State *lua, LuaProgram *program)
{
    Member members[3] = {{"op", {VALUE_STRING, sizeof "set_state" - 1, .text = "set_state"}}};
    Value message = {VALUE_MAP, 1, .members = members}, patch;
    push_state(lua);
    if (state_table_patch(lua, -1, bound_rules(program)->state, "world.state", &patch))
        members[message.count++] = (Member){"state", patch};
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->runtime);
    if (program->uses_runtime && state_table_patch(lua, -1, bound_rules(program)->runtime, "world", &patch))
        members[message.count++] = (Member){"runtime", patch};
    carom_error error;
    if (!hook_commit(program->call, message.count > 1 ? &message : NULL, &error)) {
        lua_pushfstring(lua, "world.%s: %s", error.path, error.message);
        lua_error(lua);
    }
}

static int run_hook(lua_State *lua)
{
    LuaProgram *program = program_of(lua);
    HookCall *call = program->call;
    bind_state(lua);
    if (lua_getglobal(lua, call->function) != LUA_TFUNCTION)
        luaL_error(lua, "a timer calls %s, which is no global function", call->function);
    lua_Debug function;
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &function);
    program->sandbox.entry_line = function.linedefined;
    lua_call(lua, push_arguments(lua, call), 1);
    call->said_no = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
    commit(lua, program);
    return 0;
}

static bool call_hook(RulesProgram *base, HookCall *call, carom_error *error)
{
    LuaProgram *program = (LuaProgram *)base;
    Sandbox *sandbox = &program->sandbox;
    program->call = call;
    bool succeeded = sandbox_run(sandbox, run_hook, call->hook == HOOK_START ? START_WORK : HOOK_WORK, error);
    call->work = CALL_WORK + sandbox->image.count / IMAGE_BYTES_PER_INSTRUCTION +
                 (sandbox->work < sandbox->allowed_work ? sandbox->work : sandbox->allowed_work);
    while (program->versions.count)
        rules_release(array_pop(&program->versions));
    arena_free(&program->reply);
    sandbox_restore(sandbox);
    return succeeded;
}

const RulesEngine lua_engine = {compile, call_hook, destroy};
