#include "simulation/state/roster.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "simulation/state/capacity.h"
#include "simulation/state/inputs.h"
#include "simulation/state/notices.h"
#include "simulation/state/removal.h"

static uint64_t tick_after(const Simulation *simulation, double seconds)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    return def.tick + (uint64_t)ceil(seconds * def.rate);
}

static void write_player_keys(const Player *player, Writer *out)
{
    write_string(write_key(out, "player"), player->identity.name);
    if (player->identity.team[0])
        write_string(write_key(out, "team"), player->identity.team);
    write_integer(write_key(out, "client"), player->id);
    if (player->is_away)
        write_boolean(write_key(out, "away"), true);
    if (is_bot(player))
        write_boolean(write_key(out, "bot"), true);
}

void roster_write(const Simulation *simulation, Writer *out)
{
    write_array(out);
    array_each (const Player, player, &simulation->players.all) {
        write_map(out);
        write_player_keys(player, out);
        write_end(out);
    }
    write_end(out);
}

static void announce(const Simulation *simulation, NoticeType type, const Player *player, const char *reason,
                     Outcome *outcome)
{
    Writer out;
    notice_begin(simulation, type, &out);
    write_player_keys(player, &out);
    if (type == NOTICE_KICKED)
        write_boolean(write_key(&out, "kicked"), true);
    if (reason)
        write_string(write_key(&out, "reason"), reason);
    uint32_t id = player->id;
    notice_end(type, &(IdList){&id, 1, 1}, &out, outcome);
}

static void announce_join(Simulation *simulation, const Player *player, Outcome *outcome)
{
    announce(simulation, NOTICE_JOINED, player, NULL, outcome);
    rules_notify(simulation, HOOK_JOIN, player);
}

bool check_may_join(const Simulation *simulation, const char *name, carom_error *error)
{
    const PlayerTable *players = &simulation->players;
    carom_world_def def = carom_world_definition(simulation->physics);
    uint64_t banned_until = players_banned_until(players, name);
    if (banned_until > def.tick)
        return fail(error, CAROM_ERROR_FORBIDDEN, "", "this player was kicked, and may join again in %.0f s",
                    ceil((double)(banned_until - def.tick) / def.rate));
    uint32_t seats = simulation->origin.item.players.seats;
    return !seats || players->all.count < seats || players_find(players, name) ||
           fail(error, CAROM_ERROR_LIMIT, "", "the world is full: all its %u seats are taken", seats);
}

// The first of those with the fewest players, or "" if the scene has none.
static const char *smallest_team(const Simulation *simulation)
{
    const PlayerSettings *settings = &simulation->origin.item.players;
    const char *smallest = "";
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < settings->team_count; i++) {
        size_t count = 0;
        array_each (const Player, player, &simulation->players.all)
            count += strcmp(player->identity.team, settings->teams[i]) == 0;
        smallest = count < fewest ? settings->teams[i] : smallest;
        fewest = count < fewest ? count : fewest;
    }
    return smallest;
}

void roster_set_team(Simulation *simulation, const Identity *identity, Outcome *outcome)
{
    Player *player = players_find(&simulation->players, identity->name);
    assert(player);
    player->identity = *identity;
    announce(simulation, NOTICE_PLAYER_CHANGED, player, NULL, outcome);
}

// A rewind can bring back an earlier stay of the same player, under another id. That stay ends first.
void roster_admit(Simulation *simulation, uint32_t id, const Identity *identity, Outcome *outcome)
{
    Player *same_name = players_find(&simulation->players, identity->name);
    if (same_name && same_name->id == id) {
        same_name->is_away = false;
        same_name->leaves_at = 0;
        announce(simulation, NOTICE_PLAYER_CHANGED, same_name, NULL, outcome);
        return;
    }
    if (same_name)
        roster_remove(simulation, same_name, outcome);
    Player *same_id = players_find_id(&simulation->players, id);
    if (same_id)
        roster_remove(simulation, same_id, outcome);
    Player player = {id, *identity, .input = NO_INPUT};
    if (!identity->team[0])
        (void)snprintf(player.identity.team, sizeof player.identity.team, "%s", smallest_team(simulation));
    announce_join(simulation, players_add(&simulation->players, player), outcome);
}

uint32_t roster_bot_id(const Simulation *simulation)
{
    uint32_t id = FIRST_BOT_ID;
    array_each (const Player, player, &simulation->players.all)
        id += player->id == id;
    return id;
}

// Removes the transient things that the client owns, or controls by that name, and orphans its others. Returns whether
// there were any. `name` may be NULL.
static bool give_up_things(Simulation *simulation, uint32_t client, const char *name, Outcome *outcome)
{
    EntityTable *entities = &simulation->entities;
    IdList owned = entities_owned_by(entities, client), transient = {0};
    array_each (const carom_id, id, &owned) {
        Entity *entity = entities_find(entities, *id);
        if (entity->label.transient)
            array_push(&transient, *id);
        else
            entities_orphan(entities, entity);
    }
    for (size_t i = 0; name && i < entities->controlled.count; i++) {
        const Label *label = &entities_find(entities, entities->controlled.items[i])->label;
        if (label->transient && label->owner != client && strcmp(label->controller, name) == 0)
            array_push(&transient, label->id);
    }
    remove_things(simulation, &transient, outcome);
    report_size(simulation);
    bool had_any = owned.count > 0;
    array_free(&owned);
    array_free(&transient);
    return had_any;
}

static void remove_player(Simulation *simulation, Player *player, NoticeType type, const char *reason, Outcome *outcome)
{
    release_hold(simulation, player->id);
    give_up_things(simulation, player->id, player->identity.name, outcome);
    announce(simulation, type, player, reason, outcome);
    rules_notify(simulation, HOOK_LEAVE, player);
    players_erase(&simulation->players, player);
}

void roster_remove(Simulation *simulation, Player *player, Outcome *outcome)
{
    remove_player(simulation, player, NOTICE_LEFT, NULL, outcome);
}

void roster_kick(Simulation *simulation, Player *player, const char *reason, double seconds, Outcome *outcome)
{
    Ban ban = {.until = tick_after(simulation, seconds)};
    memcpy(ban.name, player->identity.name, sizeof ban.name);
    array_push(&simulation->players.bans, ban);
    remove_player(simulation, player, NOTICE_KICKED, reason, outcome);
}

bool roster_disconnect(Simulation *simulation, uint32_t client, Outcome *outcome)
{
    Player *player = players_find_id(&simulation->players, client);
    double linger = simulation->origin.item.players.linger;
    bool held = release_hold(simulation, client);
    if (!player)
        return give_up_things(simulation, client, NULL, outcome) || held;
    if (player->is_away)
        return held;
    if (linger == 0) {
        roster_remove(simulation, player, outcome);
        return true;
    }
    inputs_clear(player);
    player->is_away = true;
    player->leaves_at = tick_after(simulation, linger);
    announce(simulation, NOTICE_PLAYER_CHANGED, player, NULL, outcome);
    return true;
}

void roster_expire(Simulation *simulation, Outcome *outcome)
{
    PlayerTable *players = &simulation->players;
    uint64_t tick = carom_world_definition(simulation->physics).tick;
    for (size_t i = 0; i < players->all.count;) {
        Player *player = &players->all.items[i];
        if (player->is_away && player->leaves_at <= tick)
            roster_remove(simulation, player, outcome);
        else
            i++;
    }
    uint32_t kept = 0;
    array_each (const Ban, ban, &players->bans)
        if (ban->until > tick)
            players->bans.items[kept++] = *ban;
    players->bans.count = kept;
}

uint64_t roster_next_tick(const Simulation *simulation)
{
    uint64_t next = UINT64_MAX;
    array_each (const Player, player, &simulation->players.all)
        next = player->is_away && player->leaves_at < next ? player->leaves_at : next;
    return next;
}

// Bots are left out, since whatever brought them in will do so again.
void roster_restart(Simulation *simulation, const PlayerTable *old, uint64_t old_tick, Outcome *outcome)
{
    assert(simulation->players.all.count == 0);
    uint64_t tick = carom_world_definition(simulation->physics).tick;
    array_each (const Ban, ban, &old->bans) {
        Ban moved = *ban;
        moved.until = tick + (ban->until > old_tick ? ban->until - old_tick : 0);
        array_push(&simulation->players.bans, moved);
    }
    array_each (const Player, player, &old->all)
        if (!player->is_away && !is_bot(player))
            roster_admit(simulation, player->id, &player->identity, outcome);
}
