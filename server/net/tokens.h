// Finds the role and the player that a request's token stands for: a role's token, a ticket, or a guest's secret.
#pragma once

#include "server/net/connection.h"

// Sets the exchange's `role`, `has_token` and `credentials`, and fails if the role is below `needed`. `world` is the
// one that the request is for, or NULL.
bool token_check(Connection *connection, Role needed, const char *world, carom_error *error);

// Makes a guest of a request that names no player: the one with that secret, or if it is NULL or void a new one.
void token_make_guest(Connection *connection, const char *secret);
