// The bytes as a token admit nobody. As the claims of a signed ticket, what they admit can be signed and read again.
#include <jwt.h>
#include <stdlib.h>

#include "protocol/base/arena.h"
#include "server/identity/credentials.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char SECRET[] = "0123456789abcdef0123456789abcdef";
static const double NOW = 1000;

static char *sign_claims(const char *claims)
{
    jwt_t *jwt = NULL;
    bool is_ready = jwt_new(&jwt) == 0 && jwt_add_grants_json(jwt, claims) == 0 &&
                    jwt_set_alg(jwt, JWT_ALG_HS256, (const unsigned char *)SECRET, sizeof SECRET - 1) == 0;
    char *token = is_ready ? jwt_encode_str(jwt) : NULL;
    jwt_free(jwt);
    return token;
}

static void require_round_trip(Ticket ticket)
{
    Ticket again;
    carom_error error;
    ticket.expires = NOW + 1;
    char *token = ticket_sign(&ticket, SECRET);
    if (!ticket_read(token, SECRET, ticket.world, NOW, &again, &error) ||
        strcmp(again.identity.name, ticket.identity.name) != 0 ||
        strcmp(again.identity.team, ticket.identity.team) != 0)
        abort();
    free(token);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Arena arena = {0};
    const char *text = arena_copy(&arena, bytes, size);
    Ticket ticket;
    Guest guest;
    carom_error error;
    if (guest_recognize(text, SECRET, &guest) ||
        (looks_like_ticket(text) && ticket_read(text, SECRET, NULL, NOW, &ticket, &error)))
        abort();
    char *token = sign_claims(text);
    if (token && ticket_read(token, SECRET, NULL, NOW, &ticket, &error))
        require_round_trip(ticket);
    free(token);
    arena_free(&arena);
    return 0;
}
