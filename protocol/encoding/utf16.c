#include "protocol/encoding/utf16.h"

#include <iconv.h>
#include <string.h>

const char *wide_encoding_of(const char *bytes, size_t size)
{
    if (size >= 4 && (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 || memcmp(bytes, "\0\0\xfe\xff", 4) == 0))
        return "UTF-32";
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return "UTF-16";
    return NULL;
}

bool wide_to_utf8(const char *name, const char *bytes, size_t size, Buffer *utf8)
{
    size_t capacity = 2 * size; // two bytes of UTF-16 become at most three
    array_reserve(utf8, capacity);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return false;
    char *from = (char *)bytes, *to = (char *)utf8->items;
    bool converted = iconv(converter, &from, &size, &to, &capacity) != (size_t)-1;
    utf8->count = (size_t)(to - (char *)utf8->items);
    iconv_close(converter);
    return converted;
}
