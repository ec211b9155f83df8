#include "server/net/admission.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/net/exchange.h"
#include "server/net/response.h"
#include "server/net/routes.h"
#include "server/net/websocket.h"

// Returns the method, as the library numbers them.
static int read_request_line(Connection *connection, RouteMatch *found)
{
    static const char *const methods[] = {[LWSHUMETH_GET] = "GET",
                                          [LWSHUMETH_HEAD] = "GET",
                                          [LWSHUMETH_POST] = "POST",
                                          [LWSHUMETH_PUT] = "PUT",
                                          [LWSHUMETH_DELETE] = "DELETE"};
    char *start = "", path[FIELD_SIZE];
    int length = 0, method = lws_http_get_uri_and_method(connection->socket, &start, &length);
    (void)snprintf(path, sizeof path, "%.*s", length, start);
    connection->head_only = method == LWSHUMETH_HEAD;
    route_find((size_t)method < count_of(methods) && methods[method] ? methods[method] : "", path, found);
    return method;
}

static bool check_sender(Connection *connection, carom_error *error)
{
    const Guard *guard = &connection->gateway->guard;
    char host_text[FIELD_SIZE], text[FIELD_SIZE];
    const char *name = field_header(connection, WSI_TOKEN_HOST, host_text);
    const char *origin = field_header(connection, WSI_TOKEN_ORIGIN, text);
    if (!guard_check_host(guard, name, error) || !guard_check_origin(guard, origin, name, error))
        return false;
    if (origin)
        connection->cors = heap_copy_text(origin);
    if (guard->options->trust_proxy)
        field_forwarded_address(connection, &connection->origin);
    return true;
}

static bool check_role(Connection *connection, const Route *route, carom_error *error)
{
    static const char scheme[] = "Bearer ";
    char text[FIELD_SIZE];
    const char *token = field_header(connection, WSI_TOKEN_HTTP_AUTHORIZATION, text);
    if (token && strncasecmp(token, scheme, strlen(scheme)) == 0)
        token += strlen(scheme);
    else
        token = field_argument(connection, "token", text);
    connection->has_token = token && *token;
    return !route->needs_role || guard_check_token(&connection->gateway->guard, connection->has_token ? token : NULL,
                                                   route->needed, &connection->granted, error);
}

void admit_request(Connection *connection)
{
    static const char preflight[] = "Access-Control-Allow-Methods: GET, PUT, POST, DELETE\r\n"
                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                    "Access-Control-Max-Age: 600\r\n";
    RouteMatch found;
    carom_error error = {0};
    int method = read_request_line(connection, &found);
    const Route *route = found.way;
    bool takes_body = route && route->pattern && (method == LWSHUMETH_POST || method == LWSHUMETH_PUT);
    bool body_fits = exchange_expect_body(connection, takes_body, &error);
    // Of several refusals, the one that tells a stranger least is sent.
    bool admitted = check_sender(connection, &error) && (!route || check_role(connection, route, &error)) && body_fits;

    if (admitted && method == LWSHUMETH_OPTIONS) {
        respond(connection, (Response){.status = 204, .headers = preflight});
    } else if (admitted && !route) {
        fail(&error, CAROM_ERROR_INVALID, "", "this path takes another method");
        respond_error(connection, &error, 405, found.allow);
    } else if (!admitted || !route->serve(connection, route, found.name, &error)) {
        respond_error(connection, &error, 0, NULL);
    }
}

bool admit_upgrade(Connection *connection)
{
    RouteMatch found;
    carom_error error = {0};
    read_request_line(connection, &found);
    if (!found.way || !found.way->upgrades)
        fail(&error, CAROM_ERROR_NOT_FOUND, "", "a WebSocket's path is /worlds/NAME/stream");
    else if (check_sender(connection, &error) && check_role(connection, found.way, &error) &&
             route_find_world(connection, found.name, false, &error) && websocket_admit(connection, &error))
        return true;
    respond_error(connection, &error, 0, NULL);
    response_write(connection);
    return false;
}
