// `world.OP{…}` for each operation, and the few other things that rules may ask of their world.
#include "server/scripting/library.h"
#include "server/scripting/program.h"
#include "server/scripting/values.h"
#include "simulation/state/schedule.h"

enum {
    OPERATION_WORK = 100, // instructions for each unit of an operation's cost
    LINE_LIMIT = 1000,    // bytes of a printed line
    LINE_WORK = 500,
    PLAYER_WORK = 50,
};

// Those that concern a connection, or that would change the rules under their own feet.
static bool is_withheld(const OperationType *type)
{
    return !type->apply || type == &subscribe_operation || type == &pointer_operation || type == &view_operation ||
           type == &set_rules_operation || type == &set_state_operation;
}

static void check_batch(lua_State *lua, const Value *message)
{
    const Value *ops = value_get(message, "ops");
    for (uint32_t i = 0; ops && ops->type == VALUE_ARRAY && i < ops->count; i++) {
        const OperationType *type = operation_type_named(value_text(value_get(&ops->items[i], "op")));
        if (type && is_withheld(type))
            luaL_error(lua, "world.batch: rules cannot %s", type->variant.name);
    }
}

static Value *read_message(lua_State *lua, const char *label, const char *name)
{
    if (!lua_isnoneornil(lua, 1) && !lua_istable(lua, 1))
        luaL_error(lua, "%s takes a table, as in %s { … }", label, label);
    ValuePath path = {.key.text = label};
    Value keys = lua_istable(lua, 1) ? read_value(lua, 1, &path) : (Value){.type = VALUE_MAP};
    if (keys.count && keys.type != VALUE_MAP)
        fail_at(lua, &path, "takes a table with named keys");
    Value *message = sandbox_new(lua, Value, 1);
    *message = (Value){VALUE_MAP, keys.count + 1, .members = sandbox_new(lua, Member, keys.count + 1)};
    message->members[0] = (Member){"op", {VALUE_STRING, (uint32_t)strlen(name), .text = name}};
    for (uint32_t i = 0; i < keys.count; i++)
        message->members[i + 1] = keys.members[i];
    return message;
}

// Its upvalue is its name in full, such as "world.spawn".
static int perform(lua_State *lua)
{
    LuaProgram *program = program_of(lua);
    const char *label = lua_tostring(lua, lua_upvalueindex(1));
    HookCall *call = require_hook(lua, label);
    Value *message = read_message(lua, label, label + strlen("world."));
    check_batch(lua, message);
    uint64_t foreseen = cost_of_message(message);
    sandbox_charge(lua, OPERATION_WORK * foreseen);

    uint32_t resets = call->round->simulation->resets;
    const Operation *operation = hook_perform(call, message);
    const carom_error *error = operation_error(operation);
    sandbox_charge(lua, OPERATION_WORK * (operation_cost(operation) - foreseen));
    if (error->code != CAROM_OK)
        return luaL_error(lua, "%s: %s%s%s", label, error->path, error->path[0] ? ": " : "", error->message);
    if (call->round->simulation->resets != resets)
        bind_state(lua);

    carom_error fault;
    arena_free(&program->reply);
    const Value *reply =
        value_parse(&program->reply, operation->reply.items, operation->reply.count, ENCODING_MESSAGEPACK, &fault);
    if (!reply)
        return luaL_error(lua, "%s: %s", label, fault.message);
    push_value(lua, reply);
    return 1;
}

static const Simulation *require_world(lua_State *lua, const char *what)
{
    return require_hook(lua, what)->round->simulation;
}

static int world_now(lua_State *lua)
{
    carom_world_def def = carom_world_definition(require_world(lua, "world.now")->physics);
    lua_pushnumber(lua, world_seconds(&def));
    lua_pushinteger(lua, (lua_Integer)def.tick);
    return 2;
}

static int world_name_of(lua_State *lua)
{
    const Simulation *simulation = require_world(lua, "world.name_of");
    const Entity *entity = entities_find(&simulation->entities, (uint64_t)luaL_optinteger(lua, 1, 0));
    lua_pushstring(lua, entity ? entity->label.name : NULL);
    return 1;
}

static int world_id_of(lua_State *lua)
{
    carom_id id = entities_id_of(&require_world(lua, "world.id_of")->entities, luaL_checkstring(lua, 1));
    if (id)
        lua_pushinteger(lua, id);
    else
        lua_pushnil(lua);
    return 1;
}

void push_player(lua_State *lua, const Identity *player)
{
    lua_createtable(lua, 0, 2);
    lua_pushstring(lua, player->name);
    lua_setfield(lua, -2, "name");
    lua_pushstring(lua, player->team[0] ? player->team : NULL);
    lua_setfield(lua, -2, "team");
}

static void set_flag(lua_State *lua, const char *key, bool flag)
{
    lua_pushboolean(lua, flag);
    lua_setfield(lua, -2, key);
}

static int world_players(lua_State *lua)
{
    const PlayerTable *players = &require_world(lua, "world.players")->players;
    sandbox_charge(lua, (uint64_t)PLAYER_WORK * players->all.count);
    lua_createtable(lua, (int)players->all.count, 0);
    for (uint32_t i = 0; i < players->all.count; i++) {
        const Player *player = &players->all.items[i];
        push_player(lua, &player->identity);
        set_flag(lua, "away", player->is_away);
        set_flag(lua, "bot", is_bot(player));
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

int print_line(lua_State *lua)
{
    HookCall *call = program_of(lua)->call;
    char line[LINE_LIMIT];
    size_t size = (size_t)sandbox_where(sandbox_of(lua), line, sizeof line);
    sandbox_charge(lua, LINE_WORK);
    for (int i = 1; i <= lua_gettop(lua) && size < sizeof line; i++) {
        size += (size_t)snprintf(line + size, sizeof line - size, "%s%.*s", i > 1 ? " " : "", LINE_LIMIT,
                                 push_text(lua, i, NULL));
        lua_pop(lua, 1);
    }
    if (call)
        outcome_report(call->round->outcome, carom_world_definition(call->round->simulation->physics).tick, CAROM_OK,
                       call->function, line);
    return 0;
}

void open_world_functions(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"now", world_now}, {"name_of", world_name_of}, {"id_of", world_id_of}, {"players", world_players}, {0}};
    luaL_setfuncs(lua, functions, 0);
    for (const SchemaVariant *const *variant = operation_schema.variants; *variant; variant++) {
        if (is_withheld(operation_type_named((*variant)->name)))
            continue;
        lua_pushfstring(lua, "world.%s", (*variant)->name);
        lua_pushcclosure(lua, perform, 1);
        lua_setfield(lua, -2, (*variant)->name);
    }
}
