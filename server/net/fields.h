// The headers and the query of an HTTP request. They last only while it is being routed.
#pragma once

#include "server/net/connection.h"

enum { FIELD_SIZE = 1024 };

// Each copies a header or a query argument, and returns NULL if there is none. A header is made safe to quote: one that
// is too long, and each byte that is not printable ASCII, reads as "?".
const char *field_header(const Connection *connection, enum lws_token_indexes name, char text[FIELD_SIZE]);
const char *field_argument(const Connection *connection, const char *name, char text[FIELD_SIZE]);

// Takes the last address of X-Forwarded-For, if there is one. A proxy adds that; any before it are the client's word.
void field_forwarded_address(const Connection *connection, Address *origin);
