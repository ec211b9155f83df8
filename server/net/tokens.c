#include "server/net/tokens.h"

#include <string.h>
#include <strings.h>

#include "server/base/clock.h"
#include "server/net/websocket.h"

// A browser cannot add a header to a WebSocket's request, so there a secret comes as one of its subprotocols.
static const char *secret_in_protocols(HttpRequest *request, const char *prefix)
{
    const char *protocols = http_header(request, "Sec-WebSocket-Protocol");
    for (const char *protocol; (protocol = http_next_item(request, &protocols));) {
        if (strncmp(protocol, prefix, strlen(prefix)) == 0)
            return http_decode(request, protocol + strlen(prefix), strlen(protocol) - strlen(prefix));
    }
    return NULL;
}

static const char *with_spaces_for_plus(Arena *arena, const char *text)
{
    char *copy = arena_copy(arena, text, strlen(text));
    for (char *plus = copy; (plus = strchr(plus, '+'));)
        *plus = ' ';
    return copy;
}

static bool is_role_token(const Guard *guard, const char *token)
{
    Role role;
    return guard_check_token(guard, token, ROLE_VIEW, &role, NULL);
}

// NULL if there is none.
static const char *find_token(const Guard *guard, HttpRequest *request)
{
    static const char scheme[] = "Bearer ";
    const char *authorization = http_header(request, "Authorization"), *token = NULL;
    if (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0)
        token = authorization + strlen(scheme) + strspn(authorization + strlen(scheme), " ");
    else
        token = secret_in_protocols(request, WEBSOCKET_PROTOCOL ".token.");
    // In a query, a "+" is itself if the token was pasted in, and a space if a form's encoder wrote it.
    if (!token && (token = http_argument(request, "token")) && !is_role_token(guard, token))
        token = with_spaces_for_plus(&request->arena, token);
    return token && *token ? token : NULL;
}

// The token that a guest needed in order to play.
static const char *play_lock(const Guard *guard)
{
    const char *lock = guard->tokens[ROLE_PLAY] ? guard->tokens[ROLE_PLAY] : guard->tokens[ROLE_VIEW];
    return lock ? lock : "";
}

static void become_guest(Credentials *credentials, const Guest *guest)
{
    credentials->ticket.identity = guest->identity;
    memcpy(credentials->guest_secret, guest->secret, sizeof guest->secret);
}

static bool recognize_guest(Connection *connection, const char *secret)
{
    Guest guest;
    if (!secret || !guest_recognize(secret, play_lock(&connection->endpoint->guard), &guest))
        return false;
    become_guest(&connection->exchange.credentials, &guest);
    return true;
}

void token_make_guest(Connection *connection, const char *secret)
{
    if (credentials_name_player(&connection->exchange.credentials) || recognize_guest(connection, secret))
        return;
    Guest guest = guest_create(play_lock(&connection->endpoint->guard));
    become_guest(&connection->exchange.credentials, &guest);
}

static bool check_player_token(Connection *connection, const char *token, const char *world, carom_error *error)
{
    if (recognize_guest(connection, token))
        return true;
    if (!looks_like_ticket(token))
        return fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the token is wrong");
    const char *secret = ticket_secret_text(&connection->endpoint->host->services.ticket_secret);
    return ticket_read(token, secret, world, clock_date(), &connection->exchange.credentials.ticket, error);
}

bool token_check(Connection *connection, Role needed, const char *world, carom_error *error)
{
    const Guard *guard = &connection->endpoint->guard;
    Exchange *exchange = &connection->exchange;
    const char *token = find_token(guard, &connection->request);
    exchange->has_token = token;
    if (!token || is_role_token(guard, token)) {
        if (!guard_check_token(guard, token, needed, &exchange->role, error))
            return false;
        // This keeps the role of the token, as an admin needs. A secret that has become void makes a new guest.
        if (exchange->role >= ROLE_PLAY)
            recognize_guest(connection, secret_in_protocols(&connection->request, WEBSOCKET_PROTOCOL ".resume."));
        return true;
    }
    if (!check_player_token(connection, token, world, error))
        return false;
    exchange->role = ROLE_PLAY;
    return needed <= ROLE_PLAY || fail(error, CAROM_ERROR_FORBIDDEN, "", "this needs the admin token");
}
