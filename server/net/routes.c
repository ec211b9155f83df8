#include "server/net/routes.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/base/assets.h"
#include "server/net/exchange.h"
#include "server/net/player_routes.h"
#include "server/net/reports.h"
#include "server/net/response.h"
#include "server/net/websocket.h"

// RFC 9110, section 12.5.3: a weight of 0, as in "gzip;q=0", declines a coding.
static bool accepts_gzip(HttpRequest *request)
{
    for (const char *list = http_header(request, "Accept-Encoding"), *item; (item = http_next_item(request, &list));) {
        const char *weight = strchr(item, '=');
        if (strcspn(item, "; \t") == strlen("gzip") && strncasecmp(item, "gzip", strlen("gzip")) == 0)
            return !weight || strtod(weight + 1, NULL) > 0;
    }
    return false;
}

// RFC 9110, section 13.1.2: tags are compared without the "W/" that marks a weak one.
static bool is_cached(HttpRequest *request, const Asset *asset)
{
    const char *tags = http_header(request, "If-None-Match");
    return tags && (strcmp(tags, "*") == 0 || strstr(tags, strchr(asset->tag, '"')));
}

static void send_asset(Connection *connection, const Asset *asset)
{
    char headers[128];
    bool gzip = asset->gzipped_size && accepts_gzip(&connection->request);
    (void)snprintf(headers, sizeof headers, "ETag: %s\r\n%s", asset->tag, gzip ? "Content-Encoding: gzip\r\n" : "");
    if (is_cached(&connection->request, asset))
        respond(connection, (Response){.status = 304, .headers = headers});
    else
        respond(connection, (Response){200, asset->type, headers, gzip ? asset->gzipped : asset->bytes,
                                       .size = gzip ? asset->gzipped_size : asset->size});
}

static const Asset *find_file(const char *path)
{
    const Asset *asset = asset_find(strcmp(path, "/") == 0 ? "/index.html" : path);
    if (!asset && strncmp(path, "/demos/", strlen("/demos/")) == 0)
        return asset_find_demo(path + strlen("/demos/"));
    return asset;
}

static bool serve_file(Connection *connection, const Route *route, const char *path, carom_error *error)
{
    (void)route;
    const Asset *asset = find_file(path);
    if (!asset)
        return fail(error, CAROM_ERROR_NOT_FOUND, "", "there is nothing at this path");
    send_asset(connection, asset);
    return true;
}

static bool serve_health(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route, (void)name;
    const Cluster *cluster = connection->endpoint->cluster;
    if (cluster && bus_is_cut_off(&cluster->bus))
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "this server cannot reach NATS");
    respond(connection, (Response){200, "text/plain", .body = "ok\n", .size = 3});
    return true;
}

// The one world that the request may know of, or NULL for all. A ticket unlocks no other world.
static const char *only_world(const Connection *connection)
{
    const Credentials *credentials = &connection->exchange.credentials;
    bool is_locked = connection->endpoint->guard.tokens[ROLE_VIEW];
    return is_locked && credentials_are_ticket(credentials) ? credentials->ticket.world : NULL;
}

static bool serve_metrics(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route, (void)name;
    if (only_world(connection))
        return fail(error, CAROM_ERROR_FORBIDDEN, "", "this needs the view token");
    respond(connection, (Response){200, "text/plain; version=0.0.4", .owned = report_metrics(connection->endpoint)});
    return true;
}

static bool serve_demos(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route, (void)name, (void)error;
    respond_json(connection, 200, NULL, report_demos());
    return true;
}

static bool serve_worlds(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route, (void)name, (void)error;
    respond_json(connection, 200, NULL, report_worlds(connection->endpoint, only_world(connection)));
    return true;
}

// Sets the exchange's room.
static bool find_world(Connection *connection, const char *name, bool create, carom_error *error)
{
    Host *host = connection->endpoint->host;
    if (host->services.stopping)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "the server is stopping");
    if (!is_world_name(name))
        return fail(error, create ? CAROM_ERROR_INVALID : CAROM_ERROR_NOT_FOUND, "",
                    "a world's name has 1 to %d letters, digits, '_' and '-'", MAX_WORLD_NAME_LENGTH);
    const Cluster *cluster = connection->endpoint->cluster;
    Room *room = host_find(host, name);
    if (!create && !(cluster ? cluster_has_world(cluster, name) : room && room_has_world(room)))
        return fail(error, CAROM_ERROR_NOT_FOUND, "", "there is no world \"%s\"", name);
    connection->exchange.room = room ? room : cluster ? host_add_stored(host, name) : host_add(host, name, error);
    return connection->exchange.room;
}

static bool read_tree_query(HttpRequest *request, TreeQuery *query, carom_error *error)
{
    const char *body = http_argument(request, "body"), *tree = http_argument(request, "tree");
    return tree_query_read(query, body, tree, http_argument(request, "depth"), error);
}

static bool ask_world(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    TreeQuery tree = {0};
    if (route->kind == REQUEST_TREE && !read_tree_query(&connection->request, &tree, error))
        return false;
    if (!find_world(connection, name, route->kind == REQUEST_REPLACE, error))
        return false;
    const char *condition = http_header(&connection->request, "If-None-Match");
    Request *request = exchange_begin(connection, route->kind);
    request->tree = tree;
    request->only_creates = route->kind == REQUEST_REPLACE && condition && strcmp(condition, "*") == 0;
    request->from_start = route->from_start;
    return true;
}

static bool take_form(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)error;
    if (connection->request.expects_continue)
        respond_continue(connection);
    connection->exchange.form_route = route;
    connection->exchange.form_world = name;
    return true;
}

void route_answer_form(Connection *connection)
{
    Exchange *exchange = &connection->exchange;
    carom_error error = {0};
    Value nothing = {.type = VALUE_MAP}, *body = &nothing;
    if (exchange->form.count)
        body =
            value_parse(&connection->request.arena, exchange->form.items, exchange->form.count, ENCODING_JSON, &error);
    if (!body || !find_world(connection, exchange->form_world, false, &error) ||
        !exchange->form_route->answer(connection, exchange->room, body, &error))
        respond_error(connection, &error, 0, NULL);
}

static bool serve_stream(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route;
    if (!find_world(connection, name, false, error))
        return false;
    *error = connection->exchange.room->open_error;
    return !error->code && websocket_upgrade(connection, error);
}

#define NEEDS(least) .needs_role = true, .role = (least)

static const Route routes[] = {
    {"GET", "/healthz", .serve = serve_health},
    {"GET", "/demos", .serve = serve_demos},
    {"GET", "/metrics", serve_metrics, NEEDS(ROLE_VIEW)},
    {"GET", "/worlds", serve_worlds, NEEDS(ROLE_VIEW)},
    {"GET", "/worlds/*", ask_world, NEEDS(ROLE_VIEW), .kind = REQUEST_SCENE},
    {"PUT", "/worlds/*", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_REPLACE},
    {"DELETE", "/worlds/*", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_DELETE},
    {"POST", "/worlds/*/commands", ask_world, NEEDS(ROLE_VIEW), .kind = REQUEST_OPERATION},
    {"POST", "/worlds/*/tickets", take_form, NEEDS(ROLE_ADMIN), .answer = answer_tickets},
    {"POST", "/worlds/*/join", take_form, NEEDS(ROLE_PLAY), .answer = answer_join},
    {"GET", "/worlds/*/start", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_SCENE, .from_start = true},
    {"GET", "/worlds/*/history", ask_world, NEEDS(ROLE_ADMIN), .kind = REQUEST_HISTORY},
    {"GET", "/worlds/*/tree", ask_world, NEEDS(ROLE_PLAY), .kind = REQUEST_TREE},
    {"GET", "/worlds/*/stream", serve_stream, NEEDS(ROLE_VIEW), .upgrades = true},
};

static const Route file_route = {"GET", .serve = serve_file};

// Returns what the pattern's * stands for, or the path if it has no *, or NULL if the path does not match.
static const char *match_path(const char *pattern, const char *path, Arena *arena)
{
    size_t before = strcspn(pattern, "*");
    if (!pattern[before])
        return strcmp(pattern, path) == 0 ? path : NULL;
    if (strncmp(pattern, path, before) != 0)
        return NULL;
    size_t length = strcspn(path + before, "/");
    return strcmp(pattern + before + 1, path + before + length) == 0 ? arena_copy(arena, path + before, length) : NULL;
}

static void allow_method(RouteMatch *match, const char *method)
{
    size_t used = strlen(match->methods);
    (void)snprintf(match->methods + used, sizeof match->methods - used, "%s%s, ", method,
                   strcmp(method, "GET") == 0 ? ", HEAD" : "");
}

RouteMatch route_find(HttpRequest *request)
{
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    RouteMatch match = {0};
    for (const Route *route = routes; route < routes + count_of(routes); route++) {
        const char *name = match_path(route->pattern, request->path, &request->arena);
        if (name && strcmp(route->method, method) == 0)
            return (RouteMatch){route, name, ""};
        if (name)
            allow_method(&match, route->method);
    }
    if (*match.methods)
        return match;
    if (strcmp(method, file_route.method) == 0 || !find_file(request->path))
        return (RouteMatch){&file_route, request->path, ""};
    allow_method(&match, file_route.method);
    return match;
}
