// Decides from a request's headers whether to admit it, and in which role. A header that is absent is NULL.
#pragma once

#include "server/base/options.h"

typedef struct {
    const serve_options *options;
    bool loopback; // whether only this machine can connect
    const char *tokens[ROLE_ADMIN + 1];
    char made_up_token[33];
} guard;

// Makes an admin token up if none is given and strangers may come: beyond loopback, or through a proxy.
bool guard_init(guard *door, const serve_options *options, bool loopback, problem *why);

// Stops DNS rebinding: a page of another site whose name is made to point at this machine.
bool guard_check_host(const guard *door, const char *host, problem *why);

bool guard_check_origin(const guard *door, const char *origin, const char *host, problem *why);

// Finds the highest role that the token, or the lack of one, gives, and refuses if that is below `needed`.
bool guard_check_token(const guard *door, const char *token, role needed, role *granted, problem *why);
