#include "server/net/routes.h"

#include <stdio.h>
#include <string.h>

#include "server/base/assets.h"
#include "server/net/exchange.h"
#include "server/net/reports.h"
#include "server/net/response.h"
#include "server/net/websocket.h"

// An address may stand for many people, and HTTP has no lasting connection to count by.
enum { CONNECTIONS_AN_ADDRESS_IS_WORTH = 10 };

static void send_asset(connection *link, const asset *file)
{
    char text[FIELD_SIZE], headers[128];
    const char *accepted = field_header(link, WSI_TOKEN_HTTP_ACCEPT_ENCODING, text);
    bool gzip = file->gzipped_size && accepted && strstr(accepted, "gzip");
    (void)snprintf(headers, sizeof headers, "ETag: %s\r\n%s", file->tag, gzip ? "Content-Encoding: gzip\r\n" : "");
    const char *cached = field_header(link, WSI_TOKEN_HTTP_IF_NONE_MATCH, text);
    if (cached && strstr(cached, file->tag))
        respond(link, (response){.status = 304, .headers = headers});
    else
        respond(link, (response){200, file->type, headers, gzip ? file->gzipped : file->bytes,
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
    respond(link, (response){200, "text/plain", .body = "ok\n", .size = 3});
    return true;
}

static bool serve_metrics(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    respond(link, (response){200, "text/plain; version=0.0.4", .owned = report_metrics(link->gate)});
    return true;
}

static bool serve_demos(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    respond_json(link, 200, NULL, report_demos());
    return true;
}

static bool serve_worlds(connection *link, const route *way, const char *name, problem *why)
{
    (void)way, (void)name, (void)why;
    respond_json(link, 200, NULL, report_worlds(link->gate->site));
    return true;
}

bool route_find_world(connection *link, const char *name, bool create, problem *why)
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
    return tree_query_read(query, field_argument(link, "body", body), field_argument(link, "tree", kind),
                           field_argument(link, "depth", depth), why);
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
    if (!route_find_world(link, name, way->kind == REQUEST_REPLACE, why))
        return false;
    exchange_begin(link, way->kind)->tree = tree;
    exchange_ask(link);
    return true;
}

// A browser cannot see why an upgrade failed, so a plain request gets the same refusals.
static bool serve_stream(connection *link, const route *way, const char *name, problem *why)
{
    (void)way;
    if (!route_find_world(link, name, false, why) || !websocket_admit(link, why))
        return false;
    refuse(why, PROBLEM_INVALID, "", "this route needs a WebSocket");
    respond_refusal(link, why, 426, "Upgrade: websocket\r\n");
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
    {"GET", "/worlds/*/stream", serve_stream, NEEDS(ROLE_VIEW), .upgrades = true},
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

void route_find(const char *method, const char *path, route_match *found)
{
    char others[32] = "";
    *found = (route_match){0};
    for (const route *way = routes; way < routes + length_of(routes); way++) {
        if (!matches(way->pattern, path, found->name))
            continue;
        if (strcmp(way->method, method) == 0) {
            found->way = way;
            return;
        }
        size_t used = strlen(others);
        (void)snprintf(others + used, sizeof others - used, "%s%s", used ? ", " : "", way->method);
    }
    (void)snprintf(found->allow, sizeof found->allow, "Allow: %s\r\n", *others ? others : file_route.method);
    (void)snprintf(found->name, sizeof found->name, "%s", path);
    if (!*others && (strcmp(method, file_route.method) == 0 || !asset_find(path)))
        found->way = &file_route;
}
