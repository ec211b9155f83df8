// The operations of and on players: `input`, `send`, `join`, `leave` and `kick`.
#include "simulation/operations/players.h"

#include <inttypes.h>
#include <string.h>

#include "simulation/scene/footprint.h"
#include "simulation/state/inputs.h"
#include "simulation/state/notices.h"
#include "simulation/state/player_keys.h"
#include "simulation/state/roster.h"

enum { REASON_LIMIT = 256 }; // bytes

// Seconds for which a kicked player stays out, by default and at most.
#define DEFAULT_BAN 60
#define LONGEST_BAN 1e9

#define AT(member) OPERATION_AT(player.member)
#define NAME(key, member, ...) ROW(key, &text_key, AT(member), .high = NAME_LIMIT, __VA_ARGS__)
#define ON_BEHALF NAME("player", name, .help = "For an admin: the player in whose name it is done.")

static Player *find_named(const Application *application, const char *name, const char *key)
{
    Player *player = players_find(&application->simulation->players, name);
    if (!player)
        fail(application->error, CAROM_ERROR_NOT_FOUND, key, "there is no player \"%s\" in this world", name);
    return player;
}

Player *acting_player(const OperationItem *item, const Simulation *simulation, Actor sender)
{
    return item->player.name ? players_find(&simulation->players, item->player.name)
                             : players_find_id(&simulation->players, sender.client);
}

// NULL with an error unless there is such a player, and the sender may act for them.
static Player *require_player(const OperationItem *item, const Application *application)
{
    Player *player = acting_player(item, application->simulation, application->sender);
    bool is_admin = rights_of(application).role == ROLE_ADMIN;
    if (player && (is_admin || player->id == application->sender.client))
        return player;
    if (item->player.name && is_admin)
        return find_named(application, item->player.name, "player");
    if (item->player.name)
        fail(application->error, CAROM_ERROR_FORBIDDEN, "player", "only an admin may act for another player");
    else if (is_admin)
        fail(application->error, CAROM_ERROR_INVALID, "player", "is missing; say which player it is for");
    else
        fail(application->error, CAROM_ERROR_FORBIDDEN, "op",
             "%s needs a player; send it on a stream, or with a ticket", type_of(item)->variant.name);
    return NULL;
}

static void start_input(OperationItem *item)
{
    item->player.input = NO_INPUT;
}

static bool apply_input(const OperationItem *item, Application *application)
{
    Player *player = require_player(item, application);
    if (!player)
        return false;
    carom_world_def def = carom_world_definition(application->simulation->physics);
    Input input = input_as_applied(application->simulation, &item->player.input);
    if ((double)(input.tick - def.tick) > MAX_INPUT_LEAD * def.rate)
        return fail(application->error, CAROM_ERROR_INVALID, "tick",
                    "is %" PRIu64 ", which is more than %g s ahead of the world's %" PRIu64, input.tick, MAX_INPUT_LEAD,
                    def.tick);
    if (!inputs_add(player, &input, application->error))
        return false;
    uint64_t wanted = item->player.input.tick ? item->player.input.tick : input.tick;
    write_integer(write_key(application->reply, "applies"), (int64_t)input.tick);
    write_integer(write_key(application->reply, "early"), (int64_t)wanted - (int64_t)(def.tick + 1));
    return true;
}

const OperationType input_operation = {
    {"input", "Drives the bodies that the player controls, until the next input or for a second.",
     KEYS(INPUT_KEYS(AT(input)), ON_BEHALF)},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_input,
    .start = start_input,
};

static bool check_send(SchemaReader *in, Value *map, OperationItem *item)
{
    (void)map;
    return !item->player.to || !item->player.team ||
           fail(in->error, CAROM_ERROR_INVALID, "team", "cannot go with \"to\"; give one of them, or neither for all");
}

// The ids of those who are to get a message that is not for all, in rising order.
static bool find_receivers(const OperationItem *item, const Application *application, IdList *receivers)
{
    if (item->player.to) {
        const Player *receiver = find_named(application, item->player.to, "to");
        if (receiver)
            array_push(receivers, receiver->id);
        return receiver;
    }
    array_each (const Player, player, &application->simulation->players.all)
        if (item->player.team && strcmp(player->identity.team, item->player.team) == 0)
            array_push(receivers, player->id);
    return true;
}

// `from` is NULL for the world itself.
static void post_message(const OperationItem *item, const Player *from, const IdList *receivers,
                         Application *application)
{
    NoticeType type = item->player.to || item->player.team ? NOTICE_PRIVATE_MESSAGE : NOTICE_MESSAGE;
    Writer out;
    notice_begin(application->simulation, type, &out);
    if (from)
        write_string(write_key(&out, "from"), from->identity.name);
    if (item->player.to)
        write_string(write_key(&out, "to"), item->player.to);
    if (item->player.team)
        write_string(write_key(&out, "team"), item->player.team);
    data_key.write(&(SchemaWriter){.out = write_key(&out, "data")}, NULL, &item->player.data);
    notice_end(type, receivers, &out, application->outcome);
    application->outcome->output += BODY_TEXT + item->player.data.size;
}

// A message changes nothing, so a journal holds one only as part of a batch, and its receivers are then long gone.
static bool apply_send(const OperationItem *item, Application *application)
{
    if (application->replayed)
        return true;
    const Player *from = acting_player(item, application->simulation, application->sender);
    bool is_from_world = !from && !item->player.name && application->sender.role == ROLE_ADMIN;
    IdList receivers = {0};
    if ((!is_from_world && !require_player(item, application)) || !find_receivers(item, application, &receivers))
        return false;
    QueuedCall *call = from ? rules_notify(application->simulation, HOOK_MESSAGE, from) : NULL;
    if (call) {
        buffer_append(&call->message, item->player.data.bytes, item->player.data.size);
        call->notice = application->outcome->notices.count;
    }
    post_message(item, from, &receivers, application);
    array_free(&receivers);
    return true;
}

const OperationType send_operation = {
    {"send", "Sends a message to everyone, a team or one player.",
     KEYS({"data", &data_key, AT(data), "Any small value.", .required = true},
          NAME("to", to, .help = "The one player who gets it."),
          NAME("team", team, .help = "The team whose players get it."), ON_BEHALF)},
    ROLE_PLAY,
    .apply = apply_send,
    .check = check_send,
};

static bool apply_join(const OperationItem *item, Application *application)
{
    Simulation *simulation = application->simulation;
    const Identity *identity = &item->player.identity;
    const Player *present = players_find(&simulation->players, identity->name);
    if (present && !identity->team[0])
        return fail(application->error, CAROM_ERROR_CONFLICT, "player", "\"%s\" is in this world already",
                    identity->name);
    if (!present && !check_may_join(simulation, identity->name, application->error))
        return false;
    if (present)
        roster_set_team(simulation, identity, application->outcome);
    else
        roster_admit(simulation, roster_bot_id(simulation), identity, application->outcome);
    return true;
}

const OperationType join_operation = {
    {"join", "Brings in a bot, which is a player with no connection, or moves a player to a team.",
     KEYS({"player", &player_name_key, AT(identity.name), "The player's name.", .required = true},
          {"team", &player_name_key, AT(identity.team), .help = "By default, the smallest of the scene's teams."})},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_join,
};

static bool apply_leave(const OperationItem *item, Application *application)
{
    Player *player = require_player(item, application);
    if (player)
        roster_remove(application->simulation, player, application->outcome);
    return player;
}

const OperationType leave_operation = {
    {"leave", "Gives up the player's seat and things at once, without lingering.", KEYS(ON_BEHALF)},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_leave,
};

static void start_kick(OperationItem *item)
{
    item->player.seconds = DEFAULT_BAN;
}

static bool apply_kick(const OperationItem *item, Application *application)
{
    Player *player = find_named(application, item->player.name, "player");
    if (player)
        roster_kick(application->simulation, player, item->player.reason, item->player.seconds, application->outcome);
    return player;
}

const OperationType kick_operation = {
    {"kick", "Removes a player, closes their connections, and keeps them out for a while.",
     KEYS(NAME("player", name, .help = "The player's name.", .required = true),
          {"reason", &text_key, AT(reason), "Everyone is told it.", .high = REASON_LIMIT},
          {"seconds", &real_key, AT(seconds), "For which they may not join again.", RANGE(0, LONGEST_BAN)})},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_kick,
    .start = start_kick,
};

// Nobody can be kept from leaving, and a batch is judged by what it holds.
static bool check_op_is_open(const PlayerSettings *settings, const Value *map, carom_error *error)
{
    const OperationType *type = operation_type_named(value_text(value_get(map, "op")));
    if (!type || type->role != ROLE_PLAY || type == &leave_operation || settings->ops >> operation_index(type) & 1)
        return true;
    return fail(error, CAROM_ERROR_FORBIDDEN, "op", "players may not %s in this world (players.ops)",
                type->variant.name);
}

bool check_open_to_players(const PlayerSettings *settings, const Value *message, carom_error *error)
{
    if (!settings->limits_ops)
        return true;
    const Value *ops = value_get(message, "ops");
    for (uint32_t i = 0; ops && ops->type == VALUE_ARRAY && i < ops->count; i++)
        if (!check_op_is_open(settings, &ops->items[i], error))
            return error_within(error, "ops[%u]", i);
    return check_op_is_open(settings, message, error);
}
