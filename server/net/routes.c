#include "server/net/routes.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/assets.h"
#include "server/net/exchange.h"
#include "server/net/reports.h"
#include "server/net/websocket.h"

// An address may stand for many people, and HTTP has no lasting connection to count by.
enum { CONNECTIONS_AN_ADDRESS_IS_WORTH = 10 };

typedef struct route route;

// `name` is what the pattern's * stood for. A handler either responds, or refuses and returns false.
typedef bool handler(connection *link, const route *way, const char *name, problem *why);

struct route {
    const char *method, *pattern;
    handler *serve;
    bool needs_role;
    role needed;
    request_kind kind; // for `ask_world`
};

static void send_asset(connection *link, const asset *file)
{
    char text[FIELD_SIZE], headers[128];
    const char *accepted = exchange_header(link, WSI_TOKEN_HTTP_ACCEPT_ENCODING, text);
    bool gzip = file->gzipped_size && accepted && strstr(accepted, "gzip");
    (void)snprintf(headers, sizeof headers, "ETag: %s\r\n%s", file->tag, gzip ? "Content-Encoding: gzip\r\n" : "");
    const char *cached = exchange_header(link, WSI_TOKEN_HTTP_IF_NONE_MATCH, text);
    if (cached && strstr(cached, file->tag))
        exchange_respond(link, (response){.status = 304, .headers = headers});
    else
        exchange_respond(link, (response){200, file->type, headers, gzip ? file->gzipped : file->bytes,
                                          .size = gzip ? file->gzipped_size : file->size});
}

static bool serve_file(connection *link, const route *way, const char *path, problem *why)
{
    (void)way;
    const asset *file = asset_find(strcmp(path, "/") == 0 ? "/index.html" : path);
    if (!file && strncmp(path, "/demos/", strlen("/demos/")) == 0)
        file = asset_find_demo(path + strlen("/demos/"));
    if (!file)
        return refuse(why, PROBLEM_NOT_FOUND, "", "there is nothing at this path");
    send_asset(link, file);
    return true;
}

static bool serve_health(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    exchange_respond(link, (response){200, "text/plain", .body = "ok\n", .size = 3});
    return true;
}

static bool serve_metrics(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    exchange_respond(link, (response){200, "text/plain; version=0.0.4", .owned = report_metrics(link->gate)});
    return true;
}

static bool serve_demos(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    exchange_respond_json(link, report_demos());
    return true;
}

static bool serve_worlds(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    exchange_respond_json(link, report_worlds(link->gate->site));
    return true;
}

static bool find_world(connection *link, const char *name, bool create, problem *why)
{
    host *site = link->gate->site;
    if (site->stopped)
        return refuse(why, PROBLEM_UNAVAILABLE, "", "the server is stopping");
    if (!is_world_name(name))
        return refuse(why, create ? PROBLEM_INVALID : PROBLEM_NOT_FOUND, "",
                      "a world's name has 1 to %d letters, digits, '_' and '-'", MOST_NAME_LENGTH);
    link->place = host_find(site, name);
    if (create)
        return link->place || (link->place = host_add(site, name, why));
    return (link->place && room_has_world(link->place)) ||
           refuse(why, PROBLEM_NOT_FOUND, "", "there is no world \"%s\"", name);
}

static bool read_tree_query(const connection *link, tree_query *query, problem *why)
{
    char body[FIELD_SIZE], kind[FIELD_SIZE], depth[FIELD_SIZE];
    return tree_query_read(query, exchange_argument(link, "body", body), exchange_argument(link, "tree", kind),
                           exchange_argument(link, "depth", depth), why);
}

static bool is_within_rate(const connection *link, problem *why)
{
    const serve_options *options = link->gate->site->setting.options;
    allowance *left = &address_book_find(&link->gate->addresses, link->origin)->requests;
    double rate = CONNECTIONS_AN_ADDRESS_IS_WORTH * (double)options->operation_rate;
    return allowance_take(left, rate, clock_now()) || refuse_rate(why, options);
}

static bool ask_world(connection *link, const route *way, const char *name, problem *why)
{
    tree_query tree = {0};
    if (way->kind == REQUEST_TREE && !read_tree_query(link, &tree, why))
        return false;
    if (way->kind == REQUEST_OPERATION ? !is_within_rate(link, why) : !host_has_room(link->gate->site, why))
        return false;
    if (!find_world(link, name, way->kind == REQUEST_REPLACE, why))
        return false;
    exchange_begin(link, way->kind)->tree = tree;
    exchange_ask(link);
    return true;
}

// A browser cannot see why an upgrade failed, so a plain request gets the same refusals.
static bool serve_stream(connection *link, const route *way, const char *name, problem *why)
{
    (void)way;
    if (!find_world(link, name, false, why) || !websocket_admit(link, why))
        return false;
    refuse(why, PROBLEM_INVALID, "", "this route needs a WebSocket");
    exchange_refuse(link, why, 426, "Upgrade: websocket\r\n");
    return true;
}

#define NEEDS(least) .needs_role = true, .needed = (least)

static const route routes[] = {
    {"GET", "/healthz", .serve = serve_health},
    {"GET", "/demos", .serve = serve_demos},
    {"GET", "/metrics", serve_metrics, NEEDS(ROLE_VIEW)},
    {"GET", "/worlds", serve_worlds, NEEDS(ROLE_VIEW)},
    {"GET", "/worlds/*", ask_world, NEEDS(ROLE_VIEW), .kind = REQUEST_SCENE},
    {"PUT", "/worlds/*", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_REPLACE},
    {"DELETE", "/worlds/*", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_DELETE},
    {"POST", "/worlds/*/commands", ask_world, NEEDS(ROLE_VIEW), .kind = REQUEST_OPERATION},
    {"GET", "/worlds/*/history", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_HISTORY},
    {"GET", "/worlds/*/tree", ask_world, NEEDS(ROLE_PLAY), .kind = REQUEST_TREE},
    {"GET", "/worlds/*/stream", serve_stream, NEEDS(ROLE_VIEW)},
};

static const route file_route = {"GET", .serve = serve_file};

static bool matches(const char *pattern, const char *path, char name[FIELD_SIZE])
{
    size_t before = strcspn(pattern, "*");
    if (!pattern[before])
        return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, before) != 0)
        return false;
    size_t length = strcspn(path + before, "/");
    (void)snprintf(name, FIELD_SIZE, "%.*s", (int)length, path + before);
    return strcmp(pattern + before + 1, path + before + length) == 0;
}

// A request line, and the route that it names.
typedef struct {
    const char *method;
    const route *way; // NULL if the path takes only other methods
    char name[FIELD_SIZE];
    char allow[64]; // a header that lists the path's methods
} target;

static void find_route(connection *link, target *found)
{
    static const char *const methods[] = {
        [LWSHUMETH_GET] = "GET",      [LWSHUMETH_POST] = "POST",     [LWSHUMETH_OPTIONS] = "OPTIONS",
        [LWSHUMETH_PUT] = "PUT",      [LWSHUMETH_DELETE] = "DELETE", [LWSHUMETH_HEAD] = "GET",
        [LWSHUMETH_COLON_PATH] = NULL};
    char *start = "", path[FIELD_SIZE], others[32] = "";
    int length = 0, method = lws_http_get_uri_and_method(link->socket, &start, &length);
    (void)snprintf(path, sizeof path, "%.*s", length, start);
    link->head_only = method == LWSHUMETH_HEAD;
    *found = (target){.method = method >= 0 && methods[method] ? methods[method] : ""};

    for (const route *way = routes; way < routes + length_of(routes); way++) {
        if (!matches(way->pattern, path, found->name))
            continue;
        if (strcmp(way->method, found->method) == 0) {
            found->way = way;
            return;
        }
        (void)snprintf(others + strlen(others), sizeof others - strlen(others), "%s%s", *others ? ", " : "",
                       way->method);
    }
    (void)snprintf(found->allow, sizeof found->allow, "Allow: %s\r\n", *others ? others : file_route.method);
    (void)snprintf(found->name, sizeof found->name, "%s", path);
    if (!*others && (strcmp(found->method, file_route.method) == 0 || !asset_find(path)))
        found->way = &file_route;
}

static bool check_sender(connection *link, problem *why)
{
    const guard *door = &link->gate->guard;
    char host_text[FIELD_SIZE], text[FIELD_SIZE];
    const char *name = exchange_header(link, WSI_TOKEN_HOST, host_text);
    const char *origin = exchange_header(link, WSI_TOKEN_ORIGIN, text);
    if (!guard_check_host(door, name, why) || !guard_check_origin(door, origin, name, why))
        return false;
    if (origin)
        link->cors = heap_copy_text(origin);

    // The proxy adds the last address; those before it are the client's own word.
    const char *chain = door->options->trust_proxy ? exchange_header(link, WSI_TOKEN_X_FORWARDED_FOR, text) : NULL;
    if (chain) {
        const char *last = strrchr(chain, ',') ? strrchr(chain, ',') + 1 : chain;
        address_parse(last + strspn(last, " "), &link->origin);
    }
    return true;
}

static bool check_role(connection *link, const route *way, problem *why)
{
    static const char scheme[] = "Bearer ";
    char text[FIELD_SIZE];
    const char *token = exchange_header(link, WSI_TOKEN_HTTP_AUTHORIZATION, text);
    if (token && strncasecmp(token, scheme, strlen(scheme)) == 0)
        token += strlen(scheme);
    else
        token = exchange_argument(link, "token", text);
    link->has_token = token && *token;
    return !way->needs_role ||
           guard_check_token(&link->gate->guard, link->has_token ? token : NULL, way->needed, &link->granted, why);
}

void routes_serve(connection *link)
{
    static const char preflight[] = "Access-Control-Allow-Methods: GET, PUT, POST, DELETE\r\n"
                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                    "Access-Control-Max-Age: 600\r\n";
    target found;
    problem why = {0}, body_problem = {0};
    find_route(link, &found);
    const route *way = found.way;
    bool takes_body = way && way->method[0] == 'P';
    exchange_expect_body(link, takes_body, &body_problem);

    if (!check_sender(link, &why) || (way && !check_role(link, way, &why))) {
        exchange_refuse(link, &why, 0, NULL);
    } else if (strcmp(found.method, "OPTIONS") == 0) {
        exchange_respond(link, (response){.status = 204, .headers = preflight});
    } else if (!way) {
        refuse(&why, PROBLEM_INVALID, "", "this path takes another method");
        exchange_refuse(link, &why, 405, found.allow);
    } else if (body_problem.code) {
        exchange_refuse(link, &body_problem, 0, NULL);
    } else if (!way->serve(link, way, found.name, &why)) {
        exchange_refuse(link, &why, 0, NULL);
    }
}

bool routes_upgrade(connection *link)
{
    target found;
    problem why = {0};
    find_route(link, &found);
    if (!found.way || found.way->serve != serve_stream)
        refuse(&why, PROBLEM_NOT_FOUND, "", "a WebSocket's path is /worlds/NAME/stream");
    else if (check_sender(link, &why) && check_role(link, found.way, &why) &&
             find_world(link, found.name, false, &why) && websocket_admit(link, &why))
        return true;
    exchange_refuse(link, &why, 0, NULL);
    exchange_write(link);
    return false;
}
