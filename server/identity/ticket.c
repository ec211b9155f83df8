#include "server/identity/ticket.h"

#include "protocol/encoding/writer.h"
#include "server/base/clock.h"
#include <assert.h>
#include <jwt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "simulation/state/player_keys.h"

// In bytes. A backend may add claims of its own, but the loop thread does the parsing.
enum { MAX_TICKET_LENGTH = 4096 };

// Seconds by which the clock of whoever signed a ticket may be ahead, since they often date it from now.
static const double CLOCK_SKEW = 30;

char *ticket_sign(const Ticket *ticket, const char *secret)
{
    assert(strlen(secret) >= MIN_TICKET_SECRET_SIZE);
    Writer claims = {.format = ENCODING_JSON};
    write_map(&claims);
    write_string(write_key(&claims, "sub"), ticket->identity.name);
    write_string(write_key(&claims, "aud"), ticket->world);
    if (ticket->identity.team[0])
        write_string(write_key(&claims, "team"), ticket->identity.team);
    write_integer(write_key(&claims, "exp"), (int64_t)ticket->expires);
    if (ticket->stay)
        write_integer(write_key(&claims, "carom_stay"), ticket->stay);
    write_end(&claims);
    array_push(&claims.bytes, 0);

    jwt_t *jwt = NULL;
    char *token = NULL;
    if (jwt_new(&jwt) != 0 || jwt_add_grants_json(jwt, (const char *)claims.bytes.items) != 0 ||
        jwt_set_alg(jwt, JWT_ALG_HS256, (const unsigned char *)secret, (int)strlen(secret)) != 0 ||
        !(token = jwt_encode_str(jwt)))
        heap_exhausted();
    jwt_free(jwt);
    array_free(&claims.bytes);
    return token;
}

bool looks_like_ticket(const char *token)
{
    const char *first = strchr(token, '.'), *second = first ? strchr(first + 1, '.') : NULL;
    return second && !strchr(second + 1, '.');
}

static bool refuse(carom_error *error, const char *fault)
{
    return fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the ticket %s", fault);
}

// The claims as JSON for the caller to free, or NULL. libjwt checks only the signature, by whatever algorithm the token
// itself names, and with no key not even that.
static char *verified_claims(const char *token, const char *secret)
{
    assert(strlen(secret) >= MIN_TICKET_SECRET_SIZE);
    jwt_t *jwt = NULL;
    if (jwt_decode(&jwt, token, (const unsigned char *)secret, (int)strlen(secret)) != 0)
        return NULL;
    char *claims = jwt_get_alg(jwt) == JWT_ALG_HS256 ? jwt_get_grants_json(jwt, NULL) : NULL;
    jwt_free(jwt);
    return claims;
}

static bool read_name(const Value *claims, const char *claim, char name[PLAYER_NAME_SIZE], carom_error *error)
{
    const char *text = value_text(value_get(claims, claim));
    carom_error cause = {0};
    if (text && player_name_copy(name, text, &cause))
        return true;
    return fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the ticket's claim \"%s\" %s", claim,
                text ? cause.message : "must be a string");
}

// RFC 7519, section 4.1.3: the audience is one name or a list of them.
static bool read_audience(const Value *audience, const char *world, Ticket *ticket, carom_error *error)
{
    bool is_list = audience && audience->type == VALUE_ARRAY;
    for (uint32_t i = 0; i < (is_list ? audience->count : 1); i++) {
        const char *name = value_text(is_list ? &audience->items[i] : audience);
        if (name && is_world_name(name) && (!world || strcmp(name, world) == 0)) {
            (void)snprintf(ticket->world, sizeof ticket->world, "%s", name);
            return true;
        }
    }
    return fail(error, CAROM_ERROR_FORBIDDEN, "", "the ticket's claim \"aud\" does not name this world");
}

static bool read_times(const Value *claims, double now, Ticket *ticket, carom_error *error)
{
    const Value *expires = value_get(claims, "exp"), *starts = value_get(claims, "nbf");
    const Value *stay = value_get(claims, "carom_stay");
    if (!expires || !value_is_number(expires) || !(value_number(expires) >= 0 && value_number(expires) <= LATEST_TICK))
        return refuse(error, "needs the claim \"exp\", in seconds since 1970");
    if (starts && !(value_is_number(starts) && value_number(starts) <= now + CLOCK_SKEW))
        return refuse(error, "is not valid yet");
    ticket->expires = value_number(expires);
    if (now < ticket->expires)
        return true;
    if (!stay || stay->type != VALUE_INTEGER || stay->integer < 1 || stay->integer > UINT32_MAX)
        return refuse(error, "has expired");
    ticket->stay = (uint32_t)stay->integer;
    return true;
}

// Libraries write a team that is not set as null, or as an empty string.
static bool has_team(const Value *claims)
{
    const Value *team = value_get(claims, "team");
    return team && team->type != VALUE_NULL && !(team->type == VALUE_STRING && team->count == 0);
}

bool ticket_read(const char *token, const char *secret, const char *world, double now, Ticket *ticket,
                 carom_error *error)
{
    *ticket = (Ticket){0};
    if (strlen(token) > MAX_TICKET_LENGTH)
        return fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the ticket is over the limit of %d bytes", MAX_TICKET_LENGTH);
    char *text = verified_claims(token, secret);
    if (!text)
        return refuse(error, "is not signed by HS256 with this server's secret (--ticket-secret)");
    Arena arena = {0};
    carom_error cause;
    const Value *claims = value_parse(&arena, text, strlen(text), ENCODING_JSON, &cause);
    bool read = (claims || refuse(error, "has claims that cannot be read")) && read_times(claims, now, ticket, error) &&
                read_name(claims, "sub", ticket->identity.name, error) &&
                (!has_team(claims) || read_name(claims, "team", ticket->identity.team, error)) &&
                read_audience(value_get(claims, "aud"), world, ticket, error);
    arena_free(&arena);
    free(text);
    return read;
}

Buffer ticket_issue(const char *secret, const char *world, const Identity *identity, double seconds, const char *resume)
{
    Ticket ticket = {*identity, .expires = ceil(clock_date() + seconds)};
    (void)snprintf(ticket.world, sizeof ticket.world, "%s", world);
    char *token = ticket_sign(&ticket, secret);
    Writer out = {.format = ENCODING_JSON};
    write_map(&out);
    write_string(write_key(&out, "ticket"), token);
    write_string(write_key(&out, "world"), world);
    write_string(write_key(&out, "player"), identity->name);
    if (*resume)
        write_string(write_key(&out, "resume"), resume);
    write_end(&out);
    free(token);
    return out.bytes;
}
