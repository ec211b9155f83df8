#include "protocol/encoding/writer.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <msgpack.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "protocol/encoding/real_text.h"

static int append(void *bytes, const char *data, size_t size)
{
    buffer_append(bytes, data, size);
    return 0;
}

static void append_text(Writer *out, const char *text)
{
    buffer_append(&out->bytes, text, strlen(text));
}

#define PACKER(bytes) (&(msgpack_packer){(bytes), append})

// Counts one more key or value in the open container, and returns whether the format is JSON.
static bool begin_item(Writer *out)
{
    bool json = out->format == ENCODING_JSON;
    if (out->depth == 0)
        return json;
    uint32_t before = out->open[out->depth - 1].count++;
    if (json && before)
        array_push(&out->bytes, out->open[out->depth - 1].is_map && before % 2 ? ':' : ',');
    return json;
}

// In MessagePack the bracket only reserves a byte. write_end puts the header there, once the count is known.
static void open_container(Writer *out, bool is_map)
{
    assert(out->depth < count_of(out->open));
    begin_item(out);
    out->open[out->depth].start = out->bytes.count;
    out->open[out->depth].count = 0;
    out->open[out->depth++].is_map = is_map;
    array_push(&out->bytes, is_map ? '{' : '[');
}

void write_map(Writer *out)
{
    open_container(out, true);
}

void write_array(Writer *out)
{
    open_container(out, false);
}

void write_end(Writer *out)
{
    assert(out->depth > 0);
    bool is_map = out->open[--out->depth].is_map;
    assert(!is_map || out->open[out->depth].count % 2 == 0);
    if (out->format == ENCODING_JSON) {
        array_push(&out->bytes, is_map ? '}' : ']');
        return;
    }
    size_t start = out->open[out->depth].start, end = out->bytes.count;
    // The header is packed at the end and moved to the start. One of several bytes pushes the items along.
    if (is_map)
        msgpack_pack_map(PACKER(&out->bytes), out->open[out->depth].count / 2);
    else
        msgpack_pack_array(PACKER(&out->bytes), out->open[out->depth].count);
    uint8_t header[5];
    size_t size = out->bytes.count - end;
    memcpy(header, out->bytes.items + end, size);
    if (size > 1)
        array_shift(out->bytes.items, end, start + 1, start + size, 1);
    memcpy(out->bytes.items + start, header, size);
    out->bytes.count--;
}

Writer *write_key(Writer *out, const char *key)
{
    assert(out->depth > 0 && out->open[out->depth - 1].is_map && out->open[out->depth - 1].count % 2 == 0);
    write_string(out, key);
    return out;
}

void write_null(Writer *out)
{
    if (begin_item(out))
        append_text(out, "null");
    else
        msgpack_pack_nil(PACKER(&out->bytes));
}

void write_boolean(Writer *out, bool value)
{
    if (begin_item(out))
        append_text(out, value ? "true" : "false");
    else
        (value ? msgpack_pack_true : msgpack_pack_false)(PACKER(&out->bytes));
}

void write_integer(Writer *out, int64_t number)
{
    char text[24];
    if (begin_item(out))
        append(&out->bytes, text, (size_t)snprintf(text, sizeof text, "%" PRId64, number));
    else
        msgpack_pack_int64(PACKER(&out->bytes), number);
}

void write_real(Writer *out, double number)
{
    char text[REAL_TEXT_SIZE];
    if (!begin_item(out))
        msgpack_pack_double(PACKER(&out->bytes), number);
    else if (isfinite(number))
        append(&out->bytes, text, real_to_text(number, text));
    else
        append_text(out, "null");
}

void write_shortest_real(Writer *out, double number)
{
    bool is_small = fabs(number) <= INT32_MAX;
    if (is_small && number == trunc(number))
        write_integer(out, (int64_t)number);
    else if (!is_small || out->format == ENCODING_JSON || number != (double)(float)number)
        write_real(out, number);
    else if (!begin_item(out))
        msgpack_pack_float(PACKER(&out->bytes), (float)number);
}

void write_reals(Writer *out, const double *numbers, size_t count)
{
    write_array(out);
    for (size_t i = 0; i < count; i++)
        write_real(out, numbers[i]);
    write_end(out);
}

void write_vector(Writer *out, carom_vector vector)
{
    write_reals(out, (double[]){vector.x, vector.y, vector.z}, 3);
}

void write_rotation(Writer *out, carom_rotation rotation)
{
    write_reals(out, (double[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
}

void write_ids(Writer *out, const carom_id *ids, size_t count)
{
    write_array(out);
    for (size_t i = 0; i < count; i++)
        write_integer(out, ids[i]);
    write_end(out);
}

static void append_quoted(Writer *out, const char *text)
{
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    array_push(&out->bytes, '"');
    for (const char *c = text; *c; c++) {
        if ((unsigned char)*c >= ' ' && *c != '"' && *c != '\\') {
            array_push(&out->bytes, (uint8_t)*c);
            continue;
        }
        char escape[sizeof "\\u0000"];
        const char *special = strchr(specials, *c);
        if (special)
            (void)snprintf(escape, sizeof escape, "\\%c", letters[special - specials]);
        else
            (void)snprintf(escape, sizeof escape, "\\u%04X", (unsigned char)*c);
        append_text(out, escape);
    }
    array_push(&out->bytes, '"');
}

// Writes the text with U+FFFD in place of each byte that is not UTF-8.
static void write_repaired(Writer *out, const char *text, size_t size)
{
    static const char replacement[] = "\xef\xbf\xbd";
    Buffer repaired = {0};
    for (size_t at = 0; at < size; at++) {
        size_t valid = utf8_valid_length(text + at, size - at);
        buffer_append(&repaired, text + at, valid);
        at += valid;
        if (at < size)
            buffer_append(&repaired, replacement, sizeof replacement - 1);
    }
    array_push(&repaired, '\0');
    write_string(out, (const char *)repaired.items);
    array_free(&repaired);
}

void write_string(Writer *out, const char *text)
{
    size_t size = strlen(text);
    if (utf8_valid_length(text, size) < size)
        write_repaired(out, text, size);
    else if (begin_item(out))
        append_quoted(out, text);
    else
        msgpack_pack_str_with_body(PACKER(&out->bytes), text, size);
}

void write_bytes(Writer *out, const void *bytes, size_t size)
{
    if (begin_item(out))
        append_text(out, "null");
    else
        msgpack_pack_bin_with_body(PACKER(&out->bytes), bytes, size);
}

static void write_members(Writer *out, const Value *map)
{
    write_map(out);
    for (uint32_t i = 0; i < map->count; i++)
        write_value(write_key(out, map->members[i].key), &map->members[i].content);
    write_end(out);
}

static void write_items(Writer *out, const Value *list)
{
    write_array(out);
    for (ListCursor cursor = {.list = list}; cursor.index < list->count;)
        write_value(out, list_next(&cursor));
    write_end(out);
}

void write_value(Writer *out, const Value *item)
{
    switch (item->type) {
    case VALUE_NULL:
        write_null(out);
        break;
    case VALUE_BOOLEAN:
        write_boolean(out, item->boolean);
        break;
    case VALUE_INTEGER:
        write_integer(out, item->integer);
        break;
    case VALUE_REAL:
        write_real(out, item->real);
        break;
    case VALUE_STRING:
        write_string(out, item->text);
        break;
    case VALUE_BYTES:
        write_bytes(out, item->text, item->count);
        break;
    case VALUE_NUMBER_LIST:
    case VALUE_ARRAY:
        write_items(out, item);
        break;
    case VALUE_MAP:
        write_members(out, item);
        break;
    }
}

void write_encoded(Writer *out, const void *messagepack, size_t size)
{
    if (out->format == ENCODING_MESSAGEPACK) {
        begin_item(out);
        buffer_append(&out->bytes, messagepack, size);
        return;
    }
    Arena arena = {0};
    carom_error error;
    const Value *item = value_parse(&arena, messagepack, size, ENCODING_MESSAGEPACK, &error);
    if (item)
        write_value(out, item);
    else
        write_null(out);
    arena_free(&arena);
}
