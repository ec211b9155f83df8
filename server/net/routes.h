// The table of HTTP routes, and what each does.
#pragma once

#include "server/net/fields.h"

typedef struct Route {
    const char *method, *pattern;
    // `name` is what the pattern's * stood for. It sees to a response, or refuses and returns false.
    bool (*serve)(Connection *link, const struct Route *way, const char *name, carom_error *error);
    bool needs_role;
    Role needed;
    RequestKind kind; // if it asks a world
    bool upgrades;    // to a WebSocket
} Route;

typedef struct {
    const Route *way; // NULL if the path takes only other methods
    char name[FIELD_SIZE];
    char allow[64]; // a header that lists those methods
} RouteMatch;

void route_find(const char *method, const char *path, RouteMatch *found);

// Sets the connection's `place`.
bool route_find_world(Connection *connection, const char *name, bool create, carom_error *error);
