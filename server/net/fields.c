#include "server/net/fields.h"

#include <string.h>

const char *field_header(const connection *link, enum lws_token_indexes name, char text[FIELD_SIZE])
{
    int length = lws_hdr_copy(link->socket, text, FIELD_SIZE, name);
    for (int i = 0; i < length && name != WSI_TOKEN_HTTP_AUTHORIZATION; i++) {
        if (text[i] < ' ' || text[i] > '~')
            text[i] = '?';
    }
    return length < 0 ? "?" : length > 0 ? text : NULL;
}

const char *field_argument(const connection *link, const char *name, char text[FIELD_SIZE])
{
    size_t length = strlen(name);
    for (int i = 0; lws_hdr_fragment_length(link->socket, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        bool fits = lws_hdr_copy_fragment(link->socket, text, FIELD_SIZE, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
        if (fits && strncmp(text, name, length) == 0 && text[length] == '=')
            return text + length + 1;
    }
    return NULL;
}

void field_forwarded_address(const connection *link, address *origin)
{
    int size = lws_hdr_total_length(link->socket, WSI_TOKEN_X_FORWARDED_FOR) + 1;
    char *chain = heap_new(char, (size_t)size);
    if (lws_hdr_copy(link->socket, chain, size, WSI_TOKEN_X_FORWARDED_FOR) > 0) {
        const char *comma = strrchr(chain, ','), *last = comma ? comma + 1 : chain;
        address_parse(last + strspn(last, " "), origin);
    }
    free(chain);
}
