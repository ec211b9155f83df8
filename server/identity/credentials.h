// The player that a request speaks for.
#pragma once

#include "server/identity/guest.h"
#include "server/identity/ticket.h"

// A zeroed one is nobody.
typedef struct {
    Ticket ticket;                        // of a guest, only the identity
    char guest_secret[GUEST_SECRET_SIZE]; // empty for the holder of a ticket
} Credentials;

static inline bool credentials_name_player(const Credentials *credentials)
{
    return credentials->ticket.identity.name[0];
}

static inline bool credentials_are_ticket(const Credentials *credentials)
{
    return credentials->ticket.world[0];
}
