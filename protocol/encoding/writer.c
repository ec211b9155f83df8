#include "protocol/encoding/writer.h"

#include <assert.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <msgpack.h>
#include <string.h>

#include "protocol/encoding/real_text.h"

static int append(void *bytes, const char *data, size_t size)
{
    buffer_append(bytes, data, size);
    return 0;
}

static int append_dumped(const char *data, size_t size, void *bytes)
{
    return append(bytes, data, size);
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

// In MessagePack the bracket holds the place of the header, whose count is known only at the end.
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
    if (out->format == ENCODING_JSON) {
        array_push(&out->bytes, is_map ? '}' : ']');
        return;
    }
    size_t start = out->open[out->depth].start, end = out->bytes.count;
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

void write_boolean(Writer *out, bool truth)
{
    if (begin_item(out))
        append_text(out, truth ? "true" : "false");
    else
        (truth ? msgpack_pack_true : msgpack_pack_false)(PACKER(&out->bytes));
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
    const char *c = text;
    while (*c >= ' ' && *c < 0x7f && *c != '"' && *c != '\\')
        c++;
    if (!*c) {
        array_push(&out->bytes, '"');
        buffer_append(&out->bytes, text, (size_t)(c - text));
        array_push(&out->bytes, '"');
        return;
    }
    json_t *string = json_string(text);
    if (!string)
        append_text(out, "\"(not UTF-8)\"");
    else
        json_dump_callback(string, append_dumped, &out->bytes, JSON_ENCODE_ANY);
    json_decref(string);
}

void write_string(Writer *out, const char *text)
{
    if (begin_item(out))
        append_quoted(out, text);
    else
        msgpack_pack_str_with_body(PACKER(&out->bytes), text, strlen(text));
}

void write_bytes(Writer *out, const void *bytes, size_t size)
{
    if (begin_item(out))
        append_text(out, "null");
    else
        msgpack_pack_bin_with_body(PACKER(&out->bytes), bytes, size);
}

static void write_container(Writer *out, const Value *item)
{
    open_container(out, item->type == VALUE_MAP);
    for (uint32_t i = 0; i < item->count; i++) {
        if (item->type == VALUE_MAP)
            write_value(write_key(out, item->members[i].key), &item->members[i].content);
        else
            write_value(out, &item->items[i]);
    }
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
    default:
        write_container(out, item);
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
