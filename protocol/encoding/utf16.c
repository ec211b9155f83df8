#include "protocol/encoding/utf16.h"

#include <iconv.h>
#include <string.h>

// JSON starts with ASCII, so without a byte-order mark the zero bytes tell (RFC 4627, section 3).
const char *wide_encoding_of(const char *bytes, size_t size)
{
    if (size < 4)
        return NULL;
    bool little = memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]);
    if (little)
        return bytes[2] || bytes[3] ? "UTF-16LE" : "UTF-32LE";
    if (!bytes[0] && !bytes[1])
        return bytes[3] ? "UTF-32BE" : NULL;
    return !bytes[0] || memcmp(bytes, "\xfe\xff", 2) == 0 ? "UTF-16BE" : NULL;
}

bool wide_to_utf8(const char *name, const char *bytes, size_t size, Buffer *utf8)
{
    size_t room = 2 * size;
    array_reserve(utf8, room);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return false;
    char *from = (char *)bytes, *to = (char *)utf8->items;
    bool converted = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    utf8->count = (size_t)(to - (char *)utf8->items);
    iconv_close(converter);
    return converted;
}
