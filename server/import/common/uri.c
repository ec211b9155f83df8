#include "server/import/common/uri.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

char *uri_decode(Arena *arena, const char *uri)
{
    char *decoded = arena_new(arena, char, strlen(uri) + 1);
    for (char *to = decoded; *uri; to++) {
        bool is_escape = uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        long byte = is_escape ? strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : 0;
        *to = byte ? (char)byte : *uri;
        uri += byte ? 3 : 1;
    }
    return decoded;
}
