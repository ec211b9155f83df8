#include "server/net/routes.h"

#include <stdio.h>
#include <string.h>

#include "server/base/assets.h"
#include "server/net/exchange.h"
#include "server/net/reports.h"
#include "server/net/response.h"
#include "server/net/websocket.h"

static void send_asset(Connection *connection, const Asset *asset)
{
    char text[FIELD_SIZE], headers[128];
    const char *accepted = field_header(connection, WSI_TOKEN_HTTP_ACCEPT_ENCODING, text);
    bool gzip = asset->gzipped_size && accepted && strstr(accepted, "gzip");
    (void)snprintf(headers, sizeof headers, "ETag: %s\r\n%s", asset->tag, gzip ? "Content-Encoding: gzip\r\n" : "");
    const char *cached = field_header(connection, WSI_TOKEN_HTTP_IF_NONE_MATCH, text);
    if (cached && strstr(cached, asset->tag))
        respond(connection, (Response){.status = 304, .headers = headers});
    else
        respond(connection, (Response){200, asset->type, headers, gzip ? asset->gzipped : asset->bytes,
                                       .size = gzip ? asset->gzipped_size : asset->size});
}

static bool serve_file(Connection *connection, const Route *route, const char *path, carom_error *error)
{
    (void)route;
    const Asset *asset = asset_find(strcmp(path, "/") == 0 ? "/index.html" : path);
    if (!asset && strncmp(path, "/demos/", strlen("/demos/")) == 0)
        asset = asset_find_demo(path + strlen("/demos/"));
    if (!asset)
        return fail(error, CAROM_ERROR_NOT_FOUND, "", "there is nothing at this path");
    send_asset(connection, asset);
    return true;
}

static bool serve_health(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route, (void)name, (void)error;
    respond(connection, (Response){200, "text/plain", .body = "ok\n", .size = 3});
    return true;
}

static bool serve_metrics(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route, (void)name, (void)error;
    respond(connection, (Response){200, "text/plain; version=0.0.4", .owned = report_metrics(connection->gateway)});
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
    respond_json(connection, 200, NULL, report_worlds(connection->gateway->host));
    return true;
}

bool route_find_world(Connection *connection, const char *name, bool create, carom_error *error)
{
    Host *host = connection->gateway->host;
    if (host->stopped)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "the server is stopping");
    if (!is_world_name(name))
        return fail(error, create ? CAROM_ERROR_INVALID : CAROM_ERROR_NOT_FOUND, "",
                    "a world's name has 1 to %d letters, digits, '_' and '-'", MOST_NAME_LENGTH);
    connection->room = host_find(host, name);
    if (create)
        return connection->room || (connection->room = host_add(host, name, error));
    return (connection->room && room_has_world(connection->room)) ||
           fail(error, CAROM_ERROR_NOT_FOUND, "", "there is no world \"%s\"", name);
}

static bool read_tree_query(const Connection *connection, TreeQuery *query, carom_error *error)
{
    char body[FIELD_SIZE], kind[FIELD_SIZE], depth[FIELD_SIZE];
    return tree_query_read(query, field_argument(connection, "body", body), field_argument(connection, "tree", kind),
                           field_argument(connection, "depth", depth), error);
}

static bool ask_world(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    TreeQuery tree = {0};
    if (route->kind == REQUEST_TREE && !read_tree_query(connection, &tree, error))
        return false;
    if (!route_find_world(connection, name, route->kind == REQUEST_REPLACE, error))
        return false;
    exchange_begin(connection, route->kind)->tree = tree;
    exchange_ask(connection);
    return true;
}

// A browser cannot see why an upgrade failed, so a plain request gets the same refusals.
static bool serve_stream(Connection *connection, const Route *route, const char *name, carom_error *error)
{
    (void)route;
    if (!route_find_world(connection, name, false, error) || !websocket_admit(connection, error))
        return false;
    fail(error, CAROM_ERROR_INVALID, "", "this route needs a WebSocket");
    respond_error(connection, error, 426, "Upgrade: websocket\r\n");
    return true;
}

#define NEEDS(least) .needs_role = true, .needed = (least)

static const Route routes[] = {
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
    {"GET", "/worlds/*/stream", serve_stream, NEEDS(ROLE_VIEW), .upgrades = true},
};

static const Route file_route = {"GET", .serve = serve_file};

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

void route_find(const char *method, const char *path, RouteMatch *found)
{
    char others[32] = "";
    *found = (RouteMatch){0};
    for (const Route *route = routes; route < routes + count_of(routes); route++) {
        if (!matches(route->pattern, path, found->name))
            continue;
        if (strcmp(route->method, method) == 0) {
            found->way = route;
            return;
        }
        size_t used = strlen(others);
        (void)snprintf(others + used, sizeof others - used, "%s%s", used ? ", " : "", route->method);
    }
    (void)snprintf(found->allow, sizeof found->allow, "Allow: %s\r\n", *others ? others : file_route.method);
    (void)snprintf(found->name, sizeof found->name, "%s", path);
    if (!*others && (strcmp(method, file_route.method) == 0 || !asset_find(path)))
        found->way = &file_route;
}
