// The table of HTTP routes, and what each does.
#pragma once

#include "server/net/connection.h"

typedef struct Route {
    const char *method, *pattern;
    // `name` is what the pattern's * stood for. It responds or begins an exchange, or else fails and returns false.
    bool (*serve)(Connection *connection, const struct Route *route, const char *name, carom_error *error);
    bool needs_role;
    Role role;
    RequestKind kind; // if it asks a world
    bool from_start;
    // If the server answers it itself, once its small body has come.
    bool (*answer)(Connection *connection, const Room *room, Value *body, carom_error *error);
    bool upgrades; // to a WebSocket
} Route;

typedef struct {
    const Route *route; // NULL if the path takes only other methods
    const char *name;
    char methods[48]; // those other methods, each followed by ", "
} RouteMatch;

// A path is matched byte for byte, as it was sent. Each route thus has one spelling, and a proxy that denies that
// spelling denies the route, whether or not the proxy decodes and normalises paths.
RouteMatch route_find(HttpRequest *request);

// Answers a request for a route that has an `answer`, once its body has come.
void route_answer_form(Connection *connection);
