// The table of HTTP routes, and what each does.
#pragma once

#include "server/net/fields.h"

typedef struct route {
    const char *method, *pattern;
    // `name` is what the pattern's * stood for. It sees to a response, or refuses and returns false.
    bool (*serve)(connection *link, const struct route *way, const char *name, problem *why);
    bool needs_role;
    role needed;
    request_kind kind; // if it asks a world
    bool upgrades;     // to a WebSocket
} route;

typedef struct {
    const route *way; // NULL if the path takes only other methods
    char name[FIELD_SIZE];
    char allow[64]; // a header that lists those methods
} route_match;

void route_find(const char *method, const char *path, route_match *found);

// Sets the connection's `place`.
bool route_find_world(connection *link, const char *name, bool create, problem *why);
