#include "base/utf8.h"

#include <assert.h>
#include <stdbool.h>

static bool is_scalar_value(uint32_t code_point)
{
    return code_point < 0xd800 || (code_point > 0xdfff && code_point <= 0x10ffff);
}

static size_t encoded_length(uint32_t code_point)
{
    return (size_t)1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
}

size_t utf8_sequence_length(const char *bytes, size_t size)
{
    assert(size > 0);
    uint8_t lead = (uint8_t)bytes[0];
    if (lead < 0x80)
        return 1;
    size_t length = (size_t)2 + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc0 || lead >= 0xf8 || length > size)
        return 0;
    uint32_t code_point = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (bytes[i] & 0x3f);
    }
    return is_scalar_value(code_point) && encoded_length(code_point) == length ? length : 0;
}

size_t utf8_valid_length(const char *bytes, size_t size)
{
    size_t valid = 0;
    for (size_t length = 1; length && valid < size; valid += length)
        length = utf8_sequence_length(bytes + valid, size - valid);
    return valid;
}

size_t utf8_encode(uint32_t code_point, char bytes[UTF8_MAX_LENGTH])
{
    static const uint8_t lead_bits[UTF8_MAX_LENGTH + 1] = {[2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    assert(is_scalar_value(code_point));
    size_t length = encoded_length(code_point);
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
    bytes[0] = (char)(lead_bits[length] | code_point);
    return length;
}
