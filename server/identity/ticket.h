// A ticket is a JSON Web Token (RFC 7519) signed with HS256. It lets its bearer play in one world as one player.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"
#include "server/base/world_name.h"
#include "simulation/state/access.h"

// RFC 7518, section 3.2: the key must be no shorter than the hash. Every player could test guesses at a weaker one.
enum { MIN_TICKET_SECRET_SIZE = 32 };

typedef struct {
    Identity identity;
    char world[MAX_WORLD_NAME_LENGTH + 1];
    double expires; // in seconds since 1970

    // If not 0, it also holds after it has expired, for as long as the player stays in the world under this id. So an
    // expiry ends nobody's match at a reload, and nobody can renew a ticket by coming back.
    uint32_t stay;
} Ticket;

// The token, for the caller to free.
char *ticket_sign(const Ticket *ticket, const char *secret);

// Signs a ticket that holds for so long, and returns the JSON that hands it out. `resume` is a guest's secret, or
// empty.
Buffer ticket_issue(const char *secret, const char *world, const Identity *identity, double seconds,
                    const char *resume);

// Whether the text has the three parts of a ticket.
bool looks_like_ticket(const char *token);

// Checks the signature and the claims. `world` is the one that it must be for; with NULL it takes the first that the
// ticket names. An expired ticket passes only if it has a `stay`, and the `stay` of any other is cleared.
bool ticket_read(const char *token, const char *secret, const char *world, double now, Ticket *ticket,
                 carom_error *error);
