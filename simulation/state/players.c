#include "simulation/state/players.h"

#include <assert.h>
#include <string.h>

// The index of the first player whose id is not below `id`.
static size_t position_of_id(const PlayerTable *players, uint32_t id)
{
    size_t low = 0, high = players->all.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (players->all.items[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Player *players_find_id(const PlayerTable *players, uint32_t id)
{
    size_t position = position_of_id(players, id);
    return position < players->all.count && players->all.items[position].id == id ? &players->all.items[position]
                                                                                  : NULL;
}

static Player *nth_by_name(const PlayerTable *players, size_t position)
{
    return &players->all.items[position_of_id(players, players->by_name.items[position])];
}

// The index in `by_name` of the first name that is not before `name`.
static size_t position_of_name(const PlayerTable *players, const char *name)
{
    size_t low = 0, high = players->by_name.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(nth_by_name(players, middle)->identity.name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Player *players_find(const PlayerTable *players, const char *name)
{
    size_t position = position_of_name(players, name);
    Player *player = position < players->by_name.count ? nth_by_name(players, position) : NULL;
    return player && strcmp(player->identity.name, name) == 0 ? player : NULL;
}

Player *players_add(PlayerTable *players, Player player)
{
    assert(player.id && !players_find_id(players, player.id));
    assert(player.identity.name[0] && !players_find(players, player.identity.name));
    size_t by_name = position_of_name(players, player.identity.name), by_id = position_of_id(players, player.id);
    array_insert(&players->by_name, by_name, player.id);
    array_insert(&players->all, by_id, player);
    return &players->all.items[by_id];
}

void players_erase(PlayerTable *players, Player *player)
{
    size_t by_name = position_of_name(players, player->identity.name), by_id = (size_t)(player - players->all.items);
    assert(players->by_name.items[by_name] == player->id);
    array_free(&player->waiting);
    array_erase(&players->by_name, by_name, 1);
    array_erase(&players->all, by_id, 1);
}

uint64_t players_banned_until(const PlayerTable *players, const char *name)
{
    uint64_t until = 0;
    array_each (const Ban, ban, &players->bans)
        until = ban->until > until && strcmp(ban->name, name) == 0 ? ban->until : until;
    return until;
}

#define copy_array(target, source)                                                                                     \
    (array_resize(target, (source)->count),                                                                            \
     (source)->count ? (void)memcpy((target)->items, (source)->items, (source)->count * sizeof *(source)->items)       \
                     : (void)0)

PlayerTable players_copy(const PlayerTable *players)
{
    PlayerTable copy = {0};
    copy_array(&copy.all, &players->all);
    copy_array(&copy.by_name, &players->by_name);
    copy_array(&copy.bans, &players->bans);
    for (size_t i = 0; i < copy.all.count; i++) {
        Player *player = &copy.all.items[i];
        memset(&player->waiting, 0, sizeof player->waiting);
        copy_array(&player->waiting, &players->all.items[i].waiting);
    }
    return copy;
}

size_t players_memory(const PlayerTable *players)
{
    size_t bytes = players->all.capacity * (sizeof(Player) + sizeof(uint32_t)) + players->bans.capacity * sizeof(Ban);
    array_each (const Player, player, &players->all)
        bytes += player->waiting.capacity * sizeof(Input);
    return bytes;
}

void players_free(PlayerTable *players)
{
    array_each (Player, player, &players->all)
        array_free(&player->waiting);
    array_free(&players->all);
    array_free(&players->by_name);
    array_free(&players->bans);
}
