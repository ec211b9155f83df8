// The routes that give out tickets: to an admin for any player, and to a player for a seat in a game.
#pragma once

#include "server/net/connection.h"

// Each answers a request whose body has come, for the world of that name, or fails.
bool answer_tickets(Connection *connection, const Room *room, Value *body, carom_error *error);
bool answer_join(Connection *connection, const Room *room, Value *body, carom_error *error);
