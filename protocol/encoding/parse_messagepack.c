// MessagePack from strangers. msgpack-c decodes the scalars; containers are opened here, because it would allocate
// whatever length they declare.
#include <jansson.h>
#include <msgpack.h>
#include <string.h>

#include "protocol/base/heap.h"
#include "protocol/encoding/value.h"

typedef struct {
    const char *bytes;
    size_t at, size;
    size_t promised; // values that headers have declared so far: each takes at least a byte
    Arena *memory;
    msgpack_zone zone;
    carom_error *error;
} Unpacker;

static bool malformed(const Unpacker *unpacker, const char *what)
{
    return fail(unpacker->error, CAROM_ERROR_SYNTAX, "", "the MessagePack %s, at byte %zu", what, unpacker->at);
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

static bool convert_scalar(const Unpacker *unpacker, msgpack_object from, Value *item)
{
    switch (from.type) {
    case MSGPACK_OBJECT_NIL:
        *item = (Value){.type = VALUE_NULL};
        return true;
    case MSGPACK_OBJECT_BOOLEAN:
        *item = (Value){VALUE_BOOLEAN, .boolean = from.via.boolean};
        return true;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        if (from.type == MSGPACK_OBJECT_POSITIVE_INTEGER && from.via.u64 > INT64_MAX)
            *item = (Value){VALUE_REAL, .real = (double)from.via.u64};
        else
            *item = (Value){VALUE_INTEGER, .integer = from.via.i64};
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *item = (Value){VALUE_REAL, .real = from.via.f64};
        return true;
    case MSGPACK_OBJECT_STR:
        *item = (Value){VALUE_STRING, from.via.str.size,
                        .text = arena_copy(unpacker->memory, from.via.str.ptr, from.via.str.size)};
        return is_text(item->text, item->count) || malformed(unpacker, "has a string that is not UTF-8 text");
    case MSGPACK_OBJECT_BIN:
        *item = (Value){VALUE_BYTES, from.via.bin.size,
                        .text = arena_copy(unpacker->memory, from.via.bin.ptr, from.via.bin.size)};
        return true;
    default:
        return malformed(unpacker, "has an extension type");
    }
}

static bool unpack_scalar(Unpacker *unpacker, Value *item)
{
    msgpack_object scalar;
    size_t next = unpacker->at;
    msgpack_unpack_return status = msgpack_unpack(unpacker->bytes, unpacker->size, &next, &unpacker->zone, &scalar);
    if (status != MSGPACK_UNPACK_SUCCESS && status != MSGPACK_UNPACK_EXTRA_BYTES)
        return malformed(unpacker, status == MSGPACK_UNPACK_CONTINUE ? "ends early" : "has an unknown type");
    bool converted = convert_scalar(unpacker, scalar, item);
    unpacker->at = next;
    return converted;
}

static bool unpack_value(Unpacker *unpacker, unsigned depth, Value *item);

static bool unpack_members(Unpacker *unpacker, unsigned depth, Value *map)
{
    map->members = arena_new(unpacker->memory, Member, map->count);
    for (uint32_t i = 0; i < map->count; i++) {
        Value key = {0};
        if (!unpack_value(unpacker, depth, &key))
            return false;
        map->members[i].key = value_text(&key);
        if (!map->members[i].key)
            return malformed(unpacker, "has a key that is not a string");
        if (!unpack_value(unpacker, depth, &map->members[i].content))
            return false;
    }
    return true;
}

// `width` is the bytes of the count that follow the tag; with none, the tag holds it.
static bool unpack_container(Unpacker *unpacker, unsigned depth, ValueType type, size_t width, Value *item)
{
    if (depth > VALUE_DEPTH_LIMIT)
        return malformed(unpacker, "nests deeper than the limit of 32");
    if (unpacker->size - unpacker->at <= width)
        return malformed(unpacker, "ends early");
    const uint8_t *header = (const uint8_t *)unpacker->bytes + unpacker->at;
    *item = (Value){.type = type, .count = width ? 0 : header[0] & 15};
    for (size_t i = 1; i <= width; i++)
        item->count = item->count << 8 | header[i];
    unpacker->promised += (size_t)item->count * (type == VALUE_MAP ? 2 : 1);
    if (unpacker->promised > unpacker->size)
        return malformed(unpacker, "declares more items than it has bytes");
    unpacker->at += 1 + width;
    if (type == VALUE_MAP)
        return unpack_members(unpacker, depth, item);
    item->items = arena_new(unpacker->memory, Value, item->count);
    for (uint32_t i = 0; i < item->count; i++)
        if (!unpack_value(unpacker, depth, &item->items[i]))
            return false;
    return true;
}

static bool unpack_value(Unpacker *unpacker, unsigned depth, Value *item)
{
    if (unpacker->at == unpacker->size)
        return malformed(unpacker, "ends early");
    uint8_t tag = (uint8_t)unpacker->bytes[unpacker->at];
    if (tag >= 0x80 && tag <= 0x9f)
        return unpack_container(unpacker, depth + 1, tag < 0x90 ? VALUE_MAP : VALUE_ARRAY, 0, item);
    if (tag >= 0xdc && tag <= 0xdf)
        return unpack_container(unpacker, depth + 1, tag < 0xde ? VALUE_ARRAY : VALUE_MAP, tag % 2 ? 4 : 2, item);
    return unpack_scalar(unpacker, item);
}

Value *value_parse_next(Arena *arena, const void *bytes, size_t size, size_t *offset, carom_error *error)
{
    Unpacker unpacker = {bytes, *offset, size, .memory = arena, .error = error};
    if (!msgpack_zone_init(&unpacker.zone, sizeof(msgpack_object)))
        heap_exhausted();
    Value *root = arena_new(arena, Value, 1);
    bool read = unpack_value(&unpacker, 0, root);
    msgpack_zone_destroy(&unpacker.zone);
    *offset = unpacker.at;
    return read ? root : NULL;
}
