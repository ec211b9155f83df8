// Decides from a request's headers whether to admit it, and in which role. A header that is absent is NULL.
#pragma once

#include "server/base/options.h"

// In bytes. Even if all are percent-encoded, such a token fits the 8 KiB that proxies allow for a header.
enum { MAX_TOKEN_LENGTH = 1024 };

typedef struct {
    const ServeOptions *options;
    bool loopback; // whether only this machine can connect
    const char *tokens[ROLE_ADMIN + 1];
    char made_up_token[33];
} Guard;

// Whether a client could send this token. The message never quotes it.
bool guard_can_present(const char *token, carom_error *error);

// Makes an admin token up if none is given, even on loopback: a request through a proxy looks like a local one.
// The guard then points into itself, so it must not be copied.
bool guard_init(Guard *guard, const ServeOptions *options, bool loopback, carom_error *error);

// Stops DNS rebinding: a page of another site whose name is made to point at this machine.
bool guard_check_host(const Guard *guard, const char *host, carom_error *error);

// Admits a request from no page, from the server's own page, or from a page of an allowed origin.
bool guard_check_origin(const Guard *guard, const char *origin, const char *host, carom_error *error);

// Finds the highest role that the token gives, or that needs none, and fails if that is below `needed`.
bool guard_check_token(const Guard *guard, const char *token, Role needed, Role *granted, carom_error *error);
