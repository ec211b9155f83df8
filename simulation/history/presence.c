#include "simulation/history/presence.h"

#include <assert.h>
#include <string.h>

#include "simulation/history/history_internal.h"
#include "simulation/state/roster.h"

// The index of the first presence whose connection is not below this one.
static size_t position_of(const History *history, uint32_t connection)
{
    size_t low = 0, high = history->present.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (history->present.items[middle].connection < connection)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Presence *find_presence(const History *history, uint32_t connection)
{
    size_t position = position_of(history, connection);
    bool found = position < history->present.count && history->present.items[position].connection == connection;
    return found ? &history->present.items[position] : NULL;
}

uint32_t history_client_of(const History *history, uint32_t connection)
{
    const Presence *presence = find_presence(history, connection);
    return presence ? presence->client : connection;
}

// The id that the player has on another connection or in the world, or else that of this connection.
static uint32_t find_id(const History *history, uint32_t connection, const char *name)
{
    array_each (const Presence, presence, &history->present)
        if (strcmp(presence->identity.name, name) == 0)
            return presence->client;
    const Player *player = players_find(&history->simulation->players, name);
    return player && !is_bot(player) ? player->id : connection;
}

static bool check_may_sit(const History *history, const Presence *presence, carom_error *error)
{
    const Player *player = players_find(&history->simulation->players, presence->identity.name);
    if (player && is_bot(player))
        return fail(error, CAROM_ERROR_CONFLICT, "", "a bot in this world has this player's name");
    return check_may_join(history->simulation, presence->identity.name, error);
}

// Brings the player in or back, or while the history is unsettled leaves that for later.
static bool seat(History *history, Presence *presence, Outcome *outcome, carom_error *error)
{
    Simulation *simulation = history->simulation;
    const Player *player = players_find_id(&simulation->players, presence->client);
    bool is_seated = player && !player->is_away;
    if (!is_seated && !check_may_sit(history, presence, error))
        return false;
    bool was_seated = presence->wants_seat;
    presence->wants_seat = true;
    if (is_seated && was_seated)
        return true;
    history_note_client(history, presence->client);
    if (is_seated || history->unsettled)
        return true;
    roster_admit(simulation, presence->client, &presence->identity, outcome);
    history_add_record(history,
                       (JournalRecord){RECORD_JOIN, .sender.client = presence->client, .identity = presence->identity});
    return true;
}

static bool joins_unasked(const History *history, const Presence *presence)
{
    const Simulation *simulation = history->simulation;
    return presence->joining == JOINS_AT_ONCE ||
           (presence->joining == JOINS_A_GAME &&
            (simulation->origin.item.players.is_game || players_find_id(&simulation->players, presence->client)));
}

uint32_t history_connect(History *history, uint32_t connection, const Identity *identity, Joining joining,
                         Outcome *outcome, carom_error *error)
{
    assert(connection && connection < FIRST_BOT_ID && identity->name[0] && !find_presence(history, connection));
    size_t position = position_of(history, connection);
    Presence presence = {connection, find_id(history, connection, identity->name), joining, .identity = *identity};
    if (joins_unasked(history, &presence) && !seat(history, &presence, outcome, error))
        return 0;
    array_insert(&history->present, position, presence);
    history_run_rules(history, outcome);
    return presence.client;
}

static bool has_own_input(const OperationItem *item)
{
    for (size_t i = 0; type_of(item) == &batch_operation && i < item->batch.count; i++)
        if (has_own_input(&item->batch.items[i]))
            return true;
    return type_of(item) == &input_operation && !item->player.name;
}

bool presence_identify(History *history, Operation *operation, Outcome *outcome)
{
    Presence *presence = find_presence(history, operation->sender.client);
    if (!presence)
        return true;
    operation->sender.client = presence->client;
    bool acts = operation->sender.role == ROLE_ADMIN ? has_own_input(&operation->item) : operation->needed == ROLE_PLAY;
    return !acts || seat(history, presence, outcome, &operation->error);
}

static bool keeps_seat(const History *history, uint32_t client)
{
    array_each (const Presence, presence, &history->present)
        if (presence->client == client && presence->wants_seat)
            return true;
    return false;
}

// A connection that never took the player's seat, such as a ticket's download of the scene, does not hold it either.
uint32_t presence_end(History *history, uint32_t connection)
{
    const Presence *presence = find_presence(history, connection);
    if (!presence)
        return connection;
    uint32_t client = presence->client;
    array_erase(&history->present, (size_t)(presence - history->present.items), 1);
    return id_list_has(&history->clients, client) && keeps_seat(history, client) ? 0 : client;
}

IdList presence_find_absent(const History *history)
{
    IdList absent = {0};
    array_each (const Player, player, &history->simulation->players.all)
        if (!player->is_away && !is_bot(player) && !keeps_seat(history, player->id))
            array_push(&absent, player->id);
    return absent;
}

// One who finds no seat goes on watching, and tries again with their next operation.
void presence_seat_all(History *history, Outcome *outcome)
{
    carom_error refusal;
    array_each (Presence, presence, &history->present)
        if (presence->wants_seat || joins_unasked(history, presence))
            seat(history, presence, outcome, &refusal);
}

void history_inherit_connections(History *history, History *old)
{
    assert(history->present.count == 0);
    array_each (const Presence, presence, &old->present) {
        array_push(&history->present, *presence);
        history->present.items[history->present.count - 1].wants_seat = false;
    }
    array_free(&old->present);
    Outcome unseen = {.silent = true};
    presence_seat_all(history, &unseen);
    outcome_clear(&unseen);
}
