#include "server/net/admission.h"

#include <stdio.h>
#include <string.h>

#include "server/net/response.h"
#include "server/net/routes.h"
#include "server/net/tokens.h"
#include "server/net/websocket.h"
#include "server/rooms/limits.h"

// A proxy appends the address that it saw. Any before that one are only the client's word.
static void read_forwarded_address(HttpRequest *request, Address *origin)
{
    const char *list = http_header(request, "X-Forwarded-For"), *last = "";
    for (const char *item; (item = http_next_item(request, &list));)
        last = item;
    address_parse(last, origin);
}

static bool check_sender(Connection *connection, carom_error *error)
{
    const Guard *guard = &connection->endpoint->guard;
    HttpRequest *request = &connection->request;
    const char *origin = http_header(request, "Origin");
    if (guard->options->trust_proxy)
        read_forwarded_address(request, &connection->exchange.origin);
    if (!guard_check_host(guard, request->host, error) || !guard_check_origin(guard, origin, request->host, error))
        return false;
    connection->exchange.allowed_origin = origin;
    return true;
}

// Whether the player of an expired ticket is still in the world is known only there, and only a stream asks.
static bool check_role(Connection *connection, const RouteMatch *match, carom_error *error)
{
    const Route *route = match->route;
    if (!route->needs_role)
        return true;
    const char *world = strchr(route->pattern, '*') ? match->name : NULL;
    return token_check(connection, route->role, world, error) &&
           (route->upgrades || !connection->exchange.credentials.ticket.stay ||
            fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the ticket has expired"));
}

// The checks are in the order in which their refusals tell a stranger least.
static bool check_request(Connection *connection, const RouteMatch *match, carom_error *error)
{
    const Route *route = match->route;
    const ServeOptions *options = connection->endpoint->options;
    if (!check_sender(connection, error))
        return false;
    if (websocket_is_requested(&connection->request) && !(route && route->upgrades))
        return fail(error, CAROM_ERROR_NOT_FOUND, "", "a WebSocket's path is /worlds/NAME/stream");
    if (route && !check_role(connection, match, error))
        return false;
    return check_message_size(options, connection->exchange.role, connection->request.body_size, error);
}

static void refuse_method(Connection *connection, const RouteMatch *match)
{
    char allow[sizeof match->methods + 32];
    (void)snprintf(allow, sizeof allow, "Allow: %sOPTIONS\r\n", match->methods);
    carom_error error = {0};
    fail(&error, CAROM_ERROR_INVALID, "", "this path takes another method");
    respond_error(connection, &error, 405, allow);
}

void admit_request(Connection *connection)
{
    static const char preflight[] = "Access-Control-Allow-Methods: GET, PUT, POST, DELETE\r\n"
                                    "Access-Control-Allow-Headers: Authorization, Content-Type, If-None-Match\r\n"
                                    "Access-Control-Max-Age: 600\r\n";
    RouteMatch match = route_find(&connection->request);
    carom_error error = {0};
    bool admitted = check_request(connection, &match, &error);
    if (admitted && strcmp(connection->request.method, "OPTIONS") == 0)
        respond(connection, (Response){.status = 204, .headers = preflight});
    else if (admitted && !match.route)
        refuse_method(connection, &match);
    else if (!admitted || !match.route->serve(connection, match.route, match.name, &error))
        respond_error(connection, &error, 0, NULL);
}
