#include "server/net/admission.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/net/exchange.h"
#include "server/net/response.h"
#include "server/net/routes.h"
#include "server/net/websocket.h"

// Returns the method, as the library numbers them.
static int read_request_line(connection *link, route_match *found)
{
    static const char *const methods[] = {[LWSHUMETH_GET] = "GET",
                                          [LWSHUMETH_HEAD] = "GET",
                                          [LWSHUMETH_POST] = "POST",
                                          [LWSHUMETH_PUT] = "PUT",
                                          [LWSHUMETH_DELETE] = "DELETE"};
    char *start = "", path[FIELD_SIZE];
    int length = 0, method = lws_http_get_uri_and_method(link->socket, &start, &length);
    (void)snprintf(path, sizeof path, "%.*s", length, start);
    link->head_only = method == LWSHUMETH_HEAD;
    route_find((size_t)method < length_of(methods) && methods[method] ? methods[method] : "", path, found);
    return method;
}

static bool check_sender(connection *link, problem *why)
{
    const guard *door = &link->gate->guard;
    char host_text[FIELD_SIZE], text[FIELD_SIZE];
    const char *name = field_header(link, WSI_TOKEN_HOST, host_text);
    const char *origin = field_header(link, WSI_TOKEN_ORIGIN, text);
    if (!guard_check_host(door, name, why) || !guard_check_origin(door, origin, name, why))
        return false;
    if (origin)
        link->cors = heap_copy_text(origin);
    if (door->options->trust_proxy)
        field_forwarded_address(link, &link->origin);
    return true;
}

static bool check_role(connection *link, const route *way, problem *why)
{
    static const char scheme[] = "Bearer ";
    char text[FIELD_SIZE];
    const char *token = field_header(link, WSI_TOKEN_HTTP_AUTHORIZATION, text);
    if (token && strncasecmp(token, scheme, strlen(scheme)) == 0)
        token += strlen(scheme);
    else
        token = field_argument(link, "token", text);
    link->has_token = token && *token;
    return !way->needs_role ||
           guard_check_token(&link->gate->guard, link->has_token ? token : NULL, way->needed, &link->granted, why);
}

void admit_request(connection *link)
{
    static const char preflight[] = "Access-Control-Allow-Methods: GET, PUT, POST, DELETE\r\n"
                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                    "Access-Control-Max-Age: 600\r\n";
    route_match found;
    problem why = {0};
    int method = read_request_line(link, &found);
    const route *way = found.way;
    bool takes_body = way && way->pattern && (method == LWSHUMETH_POST || method == LWSHUMETH_PUT);
    bool body_fits = exchange_expect_body(link, takes_body, &why);
    // Of several refusals, the one that tells a stranger least is sent.
    bool admitted = check_sender(link, &why) && (!way || check_role(link, way, &why)) && body_fits;

    if (admitted && method == LWSHUMETH_OPTIONS) {
        respond(link, (response){.status = 204, .headers = preflight});
    } else if (admitted && !way) {
        refuse(&why, PROBLEM_INVALID, "", "this path takes another method");
        respond_refusal(link, &why, 405, found.allow);
    } else if (!admitted || !way->serve(link, way, found.name, &why)) {
        respond_refusal(link, &why, 0, NULL);
    }
}

bool admit_upgrade(connection *link)
{
    route_match found;
    problem why = {0};
    read_request_line(link, &found);
    if (!found.way || !found.way->upgrades)
        refuse(&why, PROBLEM_NOT_FOUND, "", "a WebSocket's path is /worlds/NAME/stream");
    else if (check_sender(link, &why) && check_role(link, found.way, &why) &&
             route_find_world(link, found.name, false, &why) && websocket_admit(link, &why))
        return true;
    respond_refusal(link, &why, 0, NULL);
    response_write(link);
    return false;
}
