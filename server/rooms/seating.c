#include "server/rooms/seating.h"

#include <math.h>
#include <stdio.h>

size_t match_game_length(const char *name)
{
    size_t length = strlen(name), suffix = strlen(MATCH_SEPARATOR) + MATCH_DIGITS;
    if (length <= suffix || strncmp(name + length - suffix, MATCH_SEPARATOR, strlen(MATCH_SEPARATOR)) != 0)
        return 0;
    const char *digits = name + length - MATCH_DIGITS;
    digits += *digits == PARTY_MARK;
    return digits[strspn(digits, "0123456789abcdef")] ? 0 : length - suffix;
}

Seating *seating_create(const PlayerSettings *settings, double now)
{
    Seating *seating = heap_new(Seating, 1);
    *seating = (Seating){settings->seats, settings->rooms.empty, settings->linger, .occupied_at = now};
    return seating;
}

void seating_destroy(Seating *seating)
{
    if (!seating)
        return;
    players_free(&seating->players);
    array_free(&seating->reservations);
    free(seating);
}

static bool have_same_seats(const PlayerTable *a, const PlayerTable *b)
{
    if (a->all.count != b->all.count || a->bans.count != b->bans.count)
        return false;
    for (size_t i = 0; i < a->all.count; i++)
        if (a->all.items[i].id != b->all.items[i].id || a->all.items[i].is_away != b->all.items[i].is_away)
            return false;
    for (size_t i = 0; i < a->bans.count; i++)
        if (a->bans.items[i].until != b->bans.items[i].until)
            return false;
    return true;
}

// A reservation is used up once its player is there. That of one who is away stays, as their seat may lapse meanwhile.
static void drop_reservations(Seating *seating, double now)
{
    uint32_t kept = 0;
    array_each (const Reservation, reservation, &seating->reservations) {
        const Player *player = players_find(&seating->players, reservation->name);
        if (reservation->until > now && (!player || player->is_away))
            seating->reservations.items[kept++] = *reservation;
    }
    seating->reservations.count = kept;
}

void seating_follow(Seating *seating, const PlayerTable *players)
{
    if (have_same_seats(&seating->players, players))
        return;
    players_free(&seating->players);
    seating->players = players_copy(players);
    drop_reservations(seating, -INFINITY);
}

void seating_expire(Seating *seating, double now)
{
    drop_reservations(seating, now);
}

static Reservation *find_reservation(const Seating *seating, const char *name)
{
    array_each (Reservation, reservation, &seating->reservations)
        if (strcmp(reservation->name, name) == 0)
            return reservation;
    return NULL;
}

bool seating_holds(const Seating *seating, const char *name)
{
    const Player *player = players_find(&seating->players, name);
    return player ? !is_bot(player) : find_reservation(seating, name) != NULL;
}

size_t seating_taken(const Seating *seating)
{
    size_t taken = seating->players.all.count;
    array_each (const Reservation, reservation, &seating->reservations)
        taken += !players_find(&seating->players, reservation->name);
    return taken;
}

bool seating_admits(const Seating *seating, const char *name, uint64_t tick)
{
    return seating_taken(seating) < seating->seats && !players_find(&seating->players, name) &&
           players_banned_until(&seating->players, name) <= tick;
}

size_t seating_count_reserved_by(const Seating *seating, uint64_t address)
{
    size_t count = 0;
    array_each (const Reservation, reservation, &seating->reservations)
        count += reservation->address == address;
    return count;
}

void seating_reserve(Seating *seating, const char *name, uint64_t address, double until)
{
    Reservation *reservation = find_reservation(seating, name);
    if (!reservation)
        reservation = array_add(&seating->reservations);
    *reservation = (Reservation){.address = address, .until = until};
    (void)snprintf(reservation->name, sizeof reservation->name, "%s", name);
}

// A player who is away can come back for as long as they linger, however soon the scene closes an empty match.
double seating_closes_at(const Seating *seating)
{
    double wait = seating->empty_seconds;
    array_each (const Player, player, &seating->players.all)
        wait = is_bot(player) ? wait : fmax(wait, seating->linger);
    double at = seating->occupied_at + wait;
    array_each (const Reservation, reservation, &seating->reservations)
        at = fmax(at, reservation->until);
    return at;
}
