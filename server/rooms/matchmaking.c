#include "server/rooms/matchmaking.h"

#include <openssl/sha.h>
#include <stdio.h>

#include "server/base/clock.h"
#include "server/base/log.h"

// Asking costs nothing, so without this limit one address could hold every seat of a game and never play.
enum { MAX_RESERVATIONS_PER_ADDRESS = 64 };

enum { MAX_GAME_NAME_LENGTH = MAX_WORLD_NAME_LENGTH - MATCH_DIGITS - (sizeof MATCH_SEPARATOR - 1) };

// What the matches of one game have for one request.
typedef struct {
    Room *own, *fullest; // where the player has a seat, and the fullest public one where they could
    size_t count, reserved_by_address;
} Survey;

static bool is_for_party(const Room *match)
{
    return match->name[strlen(match->name) - MATCH_DIGITS] == PARTY_MARK;
}

static Survey survey_matches(const Host *host, const Room *game, const SeatRequest *request, double now)
{
    Survey survey = {0};
    size_t length = strlen(game->name), most = 0;
    array_each (Room *, each, &host->rooms) {
        Room *match = *each;
        Seating *seating = match->seating;
        if (!seating || seating->is_closing || match_game_length(match->name) != length ||
            strncmp(match->name, game->name, length) != 0)
            continue;
        seating_expire(seating, now);
        survey.count++;
        survey.reserved_by_address += seating_count_reserved_by(seating, request->address);
        if (is_for_party(match))
            continue;
        if (seating_holds(seating, request->identity->name))
            survey.own = match;
        if (seating_admits(seating, request->identity->name, room_tick(match)) &&
            (!survey.fullest || seating_taken(seating) > most)) {
            survey.fullest = match;
            most = seating_taken(seating);
        }
    }
    return survey;
}

static void name_match(const Room *game, const char *party, char name[MAX_WORLD_NAME_LENGTH + 1])
{
    char digits[MATCH_DIGITS + 1];
    if (party) {
        uint8_t hash[SHA256_DIGEST_LENGTH];
        hex_of(SHA256((const uint8_t *)party, strlen(party), hash), digits, MATCH_DIGITS);
        digits[0] = PARTY_MARK;
    } else {
        random_hex(digits, MATCH_DIGITS);
    }
    (void)snprintf(name, MAX_WORLD_NAME_LENGTH + 1, "%.*s" MATCH_SEPARATOR "%s", MAX_GAME_NAME_LENGTH, game->name,
                   digits);
}

static Room *open_match(Host *host, const Room *game, const char *name, const Survey *survey, carom_error *error)
{
    if (survey->count >= game->player_settings.rooms.max) {
        fail(error, CAROM_ERROR_UNAVAILABLE, "", "this game has its limit of %u rooms (players.rooms.max); try again",
             game->player_settings.rooms.max);
        return NULL;
    }
    if (host_find(host, name)) {
        fail(error, CAROM_ERROR_UNAVAILABLE, "", "the room is just closing; try again");
        return NULL;
    }
    Room *match = host_add(host, name, error);
    if (match) {
        room_open_match(match, game);
        log_line(LOG_DEBUG, "world %s: opened as a room", name);
    }
    return match;
}

static bool check_game(const Room *game, carom_error *error)
{
    if (!game->blueprint)
        return fail(error, CAROM_ERROR_INVALID, "",
                    "the world \"%s\" has no rooms (players.rooms); connect to it as it is", game->name);
    return strlen(game->name) <= MAX_GAME_NAME_LENGTH ||
           fail(error, CAROM_ERROR_LIMIT, "", "the name of a world with rooms may have at most %d letters",
                MAX_GAME_NAME_LENGTH);
}

static Room *find_seat(Host *host, const Room *game, const SeatRequest *request, carom_error *error)
{
    if (!check_game(game, error))
        return NULL;
    double now = clock_now();
    char name[MAX_WORLD_NAME_LENGTH + 1];
    name_match(game, request->party, name);
    Survey survey = survey_matches(host, game, request, now);
    Room *match = request->party ? host_find(host, name) : survey.own ? survey.own : survey.fullest;
    if (match && (!match->seating || match->seating->is_closing))
        match = NULL;

    bool has_seat = match && seating_holds(match->seating, request->identity->name);
    if (!has_seat && survey.reserved_by_address >= MAX_RESERVATIONS_PER_ADDRESS) {
        fail(error, CAROM_ERROR_RATE_LIMITED, "", "this address holds %d seats that nobody has taken; try again",
             MAX_RESERVATIONS_PER_ADDRESS);
        return NULL;
    }
    if (match && !has_seat && !seating_admits(match->seating, request->identity->name, room_tick(match))) {
        fail(error, CAROM_ERROR_LIMIT, "party", "this party's room has no seat for the player");
        return NULL;
    }
    match = match ? match : open_match(host, game, name, &survey, error);
    if (match)
        seating_reserve(match->seating, request->identity->name, request->address, now + RESERVATION_SECONDS);
    return match;
}

bool matchmaking_give_seat(Host *host, const Room *game, const SeatRequest *request, Buffer *reply, carom_error *error)
{
    const Room *match = find_seat(host, game, request, error);
    if (match)
        *reply = ticket_issue(ticket_secret_text(&host->services.ticket_secret), match->name, request->identity,
                              RESERVATION_SECONDS, request->resume);
    return match;
}
