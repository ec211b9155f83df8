#include "server/net/player_routes.h"

#include "server/cluster/messages.h"
#include "server/net/exchange.h"
#include "server/net/response.h"
#include "server/net/tokens.h"
#include "server/rooms/matchmaking.h"
#include "simulation/state/player_keys.h"

// Seconds for which a ticket holds, by default and at most.
#define DEFAULT_TICKET_LIFE 3600
#define LONGEST_TICKET_LIFE 1e9

typedef struct {
    Identity identity;
    double seconds;
} TicketOrder;

static void start_order(void *record, int variant)
{
    (void)variant;
    ((TicketOrder *)record)->seconds = DEFAULT_TICKET_LIFE;
}

static const Schema order_schema = {
    "request",
    sizeof(TicketOrder),
    KEYS({"player", &player_name_key, offsetof(TicketOrder, identity.name), "The player's name.", .required = true},
         {"team", &player_name_key, offsetof(TicketOrder, identity.team), .help = "Their team."},
         {"seconds", &real_key, offsetof(TicketOrder, seconds), "Until it expires.", RANGE(1, LONGEST_TICKET_LIFE)}),
    .start = start_order,
};

bool answer_tickets(Connection *connection, const Room *room, Value *body, carom_error *error)
{
    TicketOrder order;
    if (!schema_read(&(SchemaReader){&connection->request.arena, .error = error}, &order_schema, body, &order) ||
        !ticket_secret_keep(&room->services->ticket_secret, error))
        return false;
    const char *secret = ticket_secret_text(&room->services->ticket_secret);
    respond_json(connection, 200, NO_STORE, ticket_issue(secret, room->name, &order.identity, order.seconds, ""));
    return true;
}

typedef struct {
    const char *party, *resume;
} JoinOrder;

static const Schema join_schema = {
    "request",
    sizeof(JoinOrder),
    .keys = KEYS({"party", &text_key, offsetof(JoinOrder, party), "Any word, to meet others by.", .high = NAME_LIMIT},
                 {"resume", &text_key, offsetof(JoinOrder, resume), "A guest's secret.", .high = NAME_LIMIT}),
};

static void ask_owner_for_seat(Connection *connection, const SeatRequest *request)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    write_identity(&out, request->identity);
    write_string(write_key(&out, "resume"), request->resume);
    if (request->party)
        write_string(write_key(&out, "party"), request->party);
    write_end(&out);
    exchange_begin(connection, REQUEST_SEAT);
    client_feed(connection->exchange.client, out.bytes.items, out.bytes.count);
    exchange_submit(connection);
    array_free(&out.bytes);
}

bool answer_join(Connection *connection, const Room *room, Value *body, carom_error *error)
{
    JoinOrder order;
    if (!schema_read(&(SchemaReader){&connection->request.arena, .error = error}, &join_schema, body, &order) ||
        !ticket_secret_keep(&room->services->ticket_secret, error))
        return false;
    token_make_guest(connection, order.resume);
    const Credentials *credentials = &connection->exchange.credentials;
    SeatRequest request = {&credentials->ticket.identity, order.party, credentials->guest_secret,
                           connection->exchange.origin};
    Buffer reply = {0};
    if (connection->endpoint->cluster)
        ask_owner_for_seat(connection, &request);
    else if (matchmaking_give_seat(connection->endpoint->host, room, &request, &reply, error))
        respond_json(connection, 200, NO_STORE, reply);
    return !error->code;
}
