#include "server/cli/csv_cell.h"

#include <math.h>
#include <string.h>

#include "protocol/encoding/writer.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

void csv_write_text(Buffer *out, const char *text)
{
    // Semicolons, tabs and spaces part cells in some places, so all but the plainest text is quoted.
    bool quoted = text[strspn(text, LETTERS "0123456789.-")] != 0;
    if (quoted)
        array_push(out, '"');
    if (*text && !strchr(LETTERS, *text))
        array_push(out, '\'');
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            array_push(out, '"');
        array_push(out, (uint8_t)*at);
    }
    if (quoted)
        array_push(out, '"');
}

void csv_write_value(Buffer *out, const Value *value)
{
    if (value_text(value)) {
        csv_write_text(out, value->text);
    } else if (value && value->type == VALUE_BOOLEAN) {
        array_push(out, value->boolean ? '1' : '0');
    } else if (value && value_is_number(value) && isfinite(value_number(value))) {
        Writer number = {ENCODING_JSON, .bytes = *out};
        write_value(&number, value);
        *out = number.bytes;
    }
}
