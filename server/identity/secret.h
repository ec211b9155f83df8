// Random text, and the secret that signs a server's tickets.
#pragma once

#include <stdint.h>

#include "protocol/messages/error.h"

void random_bytes(void *bytes, size_t size);

// Each writes that many hexadecimal digits, an even number up to 64, and a zero.
void hex_of(const uint8_t *bytes, char *text, size_t digits);
void random_hex(char *text, size_t digits);

enum { MADE_UP_SECRET_DIGITS = 64 };

// The operator's secret, or else a random one. That is kept in the data folder, so that tickets outlast a restart.
typedef struct {
    const char *given, *folder; // either may be NULL
    char made_up[MADE_UP_SECRET_DIGITS + 1];
    bool is_kept;
} TicketSecret;

bool ticket_secret_open(TicketSecret *secret, const char *given, const char *folder, carom_error *error);

const char *ticket_secret_text(const TicketSecret *secret);

// Call it before giving out a ticket. It writes the file if that is needed and not yet done.
bool ticket_secret_keep(TicketSecret *secret, carom_error *error);
