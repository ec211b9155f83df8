// MessagePack from strangers. msgpack-c decodes the scalars; containers are opened here, because it would allocate
// whatever length they declare.
#include <jansson.h>
#include <msgpack.h>
#include <string.h>

#include "protocol/base/heap.h"
#include "protocol/value/value.h"

typedef struct {
    const char *bytes;
    size_t at, size;
    size_t promised; // values that headers have declared so far: each takes at least a byte
    arena *memory;
    msgpack_zone zone;
    problem *why;
} unpacker;

static bool malformed(const unpacker *input, const char *what)
{
    return refuse(input->why, PROBLEM_SYNTAX, "", "the MessagePack %s, at byte %zu", what, input->at);
}

static bool is_text(const char *bytes, size_t size)
{
    bool ascii = true;
    for (size_t i = 0; i < size; i++) {
        if (!bytes[i])
            return false;
        ascii = ascii && !(bytes[i] & 0x80);
    }
    json_t *checked = ascii ? NULL : json_stringn(bytes, size);
    bool sound = ascii || checked;
    json_decref(checked);
    return sound;
}

static bool convert_scalar(const unpacker *input, msgpack_object from, value *item)
{
    switch (from.type) {
    case MSGPACK_OBJECT_NIL:
        *item = (value){.type = VALUE_NULL};
        return true;
    case MSGPACK_OBJECT_BOOLEAN:
        *item = (value){VALUE_BOOLEAN, .boolean = from.via.boolean};
        return true;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        if (from.type == MSGPACK_OBJECT_POSITIVE_INTEGER && from.via.u64 > INT64_MAX)
            *item = (value){VALUE_REAL, .real = (double)from.via.u64};
        else
            *item = (value){VALUE_INTEGER, .integer = from.via.i64};
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *item = (value){VALUE_REAL, .real = from.via.f64};
        return true;
    case MSGPACK_OBJECT_STR:
        *item = (value){VALUE_STRING, from.via.str.size,
                        .text = arena_copy(input->memory, from.via.str.ptr, from.via.str.size)};
        return is_text(item->text, item->count) || malformed(input, "has a string that is not UTF-8 text");
    case MSGPACK_OBJECT_BIN:
        *item = (value){VALUE_BYTES, from.via.bin.size,
                        .text = arena_copy(input->memory, from.via.bin.ptr, from.via.bin.size)};
        return true;
    default:
        return malformed(input, "has an extension type");
    }
}

static bool unpack_scalar(unpacker *input, value *item)
{
    msgpack_object scalar;
    size_t next = input->at;
    msgpack_unpack_return status = msgpack_unpack(input->bytes, input->size, &next, &input->zone, &scalar);
    if (status != MSGPACK_UNPACK_SUCCESS && status != MSGPACK_UNPACK_EXTRA_BYTES)
        return malformed(input, status == MSGPACK_UNPACK_CONTINUE ? "ends early" : "has an unknown type");
    bool converted = convert_scalar(input, scalar, item);
    input->at = next;
    return converted;
}

static bool unpack_value(unpacker *input, unsigned depth, value *item);

static bool unpack_members(unpacker *input, unsigned depth, value *map)
{
    map->members = arena_new(input->memory, member, map->count);
    for (uint32_t i = 0; i < map->count; i++) {
        value key = {0};
        if (!unpack_value(input, depth, &key))
            return false;
        map->members[i].key = value_text(&key);
        if (!map->members[i].key)
            return malformed(input, "has a key that is not a string");
        if (!unpack_value(input, depth, &map->members[i].content))
            return false;
    }
    return true;
}

// `width` is the bytes of the count that follow the tag; with none, the tag holds it.
static bool unpack_container(unpacker *input, unsigned depth, value_type type, size_t width, value *item)
{
    if (depth > VALUE_DEPTH_LIMIT)
        return malformed(input, "nests deeper than the limit of 32");
    if (input->size - input->at <= width)
        return malformed(input, "ends early");
    const uint8_t *header = (const uint8_t *)input->bytes + input->at;
    *item = (value){.type = type, .count = width ? 0 : header[0] & 15};
    for (size_t i = 1; i <= width; i++)
        item->count = item->count << 8 | header[i];
    input->promised += (size_t)item->count * (type == VALUE_MAP ? 2 : 1);
    if (input->promised > input->size)
        return malformed(input, "declares more items than it has bytes");
    input->at += 1 + width;
    if (type == VALUE_MAP)
        return unpack_members(input, depth, item);
    item->items = arena_new(input->memory, value, item->count);
    for (uint32_t i = 0; i < item->count; i++)
        if (!unpack_value(input, depth, &item->items[i]))
            return false;
    return true;
}

static bool unpack_value(unpacker *input, unsigned depth, value *item)
{
    if (input->at == input->size)
        return malformed(input, "ends early");
    uint8_t tag = (uint8_t)input->bytes[input->at];
    if (tag >= 0x80 && tag <= 0x9f)
        return unpack_container(input, depth + 1, tag < 0x90 ? VALUE_MAP : VALUE_ARRAY, 0, item);
    if (tag >= 0xdc && tag <= 0xdf)
        return unpack_container(input, depth + 1, tag < 0xde ? VALUE_ARRAY : VALUE_MAP, tag % 2 ? 4 : 2, item);
    return unpack_scalar(input, item);
}

value *value_parse_next(arena *memory, const void *bytes, size_t size, size_t *offset, problem *why)
{
    unpacker input = {bytes, *offset, size, .memory = memory, .why = why};
    if (!msgpack_zone_init(&input.zone, sizeof(msgpack_object)))
        heap_exhausted();
    value *root = arena_new(memory, value, 1);
    bool read = unpack_value(&input, 0, root);
    msgpack_zone_destroy(&input.zone);
    *offset = input.at;
    return read ? root : NULL;
}
