#include "server/net/admission.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/net/response.h"
#include "server/net/routes.h"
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

// A browser cannot add a header to a WebSocket's request, so there the token comes as one of its subprotocols.
static const char *token_in_headers(HttpRequest *request)
{
    static const char scheme[] = "Bearer ", prefix[] = WEBSOCKET_PROTOCOL ".token.";
    const char *authorization = http_header(request, "Authorization");
    if (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0)
        return authorization + strlen(scheme) + strspn(authorization + strlen(scheme), " ");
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

static bool check_role(Connection *connection, const Route *route, carom_error *error)
{
    const Guard *guard = &connection->endpoint->guard;
    HttpRequest *request = &connection->request;
    Exchange *exchange = &connection->exchange;
    const char *token = token_in_headers(request);
    if (!token && (token = http_argument(request, "token"))) {
        // In a query, a "+" is itself if the token was pasted in, and a space if a form's encoder wrote it.
        if (!guard_check_token(guard, token, ROLE_VIEW, &exchange->role, NULL))
            token = with_spaces_for_plus(&request->arena, token);
    }
    exchange->has_token = token && *token;
    return !route->needs_role ||
           guard_check_token(guard, exchange->has_token ? token : NULL, route->role, &exchange->role, error);
}

// The checks are in the order in which their refusals tell a stranger least.
static bool check_request(Connection *connection, const Route *route, carom_error *error)
{
    const ServeOptions *options = connection->endpoint->options;
    if (!check_sender(connection, error))
        return false;
    if (websocket_is_requested(&connection->request) && !(route && route->upgrades))
        return fail(error, CAROM_ERROR_NOT_FOUND, "", "a WebSocket's path is /worlds/NAME/stream");
    if (route && !check_role(connection, route, error))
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
                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                    "Access-Control-Max-Age: 600\r\n";
    RouteMatch match = route_find(&connection->request);
    carom_error error = {0};
    bool admitted = check_request(connection, match.route, &error);
    if (admitted && strcmp(connection->request.method, "OPTIONS") == 0)
        respond(connection, (Response){.status = 204, .headers = preflight});
    else if (admitted && !match.route)
        refuse_method(connection, &match);
    else if (!admitted || !match.route->serve(connection, match.route, match.name, &error))
        respond_error(connection, &error, 0, NULL);
}
