#include "server/net/fields.h"

#include <string.h>

const char *field_header(const Connection *connection, enum lws_token_indexes name, char text[FIELD_SIZE])
{
    int length = lws_hdr_copy(connection->socket, text, FIELD_SIZE, name);
    for (int i = 0; i < length && name != WSI_TOKEN_HTTP_AUTHORIZATION; i++) {
        if (text[i] < ' ' || text[i] > '~')
            text[i] = '?';
    }
    return length < 0 ? "?" : length > 0 ? text : NULL;
}

const char *field_argument(const Connection *connection, const char *name, char text[FIELD_SIZE])
{
    size_t length = strlen(name);
    for (int i = 0; lws_hdr_fragment_length(connection->socket, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        bool fits = lws_hdr_copy_fragment(connection->socket, text, FIELD_SIZE, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
        if (fits && strncmp(text, name, length) == 0 && text[length] == '=')
            return text + length + 1;
    }
    return NULL;
}

void field_forwarded_address(const Connection *connection, Address *origin)
{
    int size = lws_hdr_total_length(connection->socket, WSI_TOKEN_X_FORWARDED_FOR) + 1;
    char *delta_stream = heap_new(char, (size_t)size);
    if (lws_hdr_copy(connection->socket, delta_stream, size, WSI_TOKEN_X_FORWARDED_FOR) > 0) {
        const char *comma = strrchr(delta_stream, ','), *last = comma ? comma + 1 : delta_stream;
        address_parse(last + strspn(last, " "), origin);
    }
    free(delta_stream);
}
