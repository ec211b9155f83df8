// MessagePack from strangers. msgpack-c decodes the scalars. The headers of lists and maps are read here, because the
// library would allocate whatever length they declare.
#include <math.h>
#include <msgpack.h>
#include <string.h>

#include "base/utf8.h"
#include "protocol/encoding/parser.h"

// The first bytes that start a container. A short one has its count in the low four bits; the others are followed by a
// big-endian count of 16 or 32 bits.
enum { SHORT_MAP = 0x80, SHORT_ARRAY = 0x90, ARRAY_16 = 0xdc, ARRAY_32 = 0xdd, MAP_16 = 0xde, MAP_32 = 0xdf };

typedef struct {
    const char *bytes;
    size_t at, size;
    size_t declared; // the values that headers have announced so far; each must take at least a byte
    TreeBuilder *tree;
} Unpacker;

typedef enum { TOKEN_READ, TOKEN_CUT_OFF, TOKEN_EXTENSION, TOKEN_UNKNOWN } TokenStatus;

static TokenStatus read_scalar(Unpacker *unpacker, Value *token)
{
    // The library allocates from its zone only for containers, which never come here.
    msgpack_zone unused = {0};
    msgpack_object scalar;
    size_t next = unpacker->at;
    msgpack_unpack_return status = msgpack_unpack(unpacker->bytes, unpacker->size, &next, &unused, &scalar);
    if (status != MSGPACK_UNPACK_SUCCESS && status != MSGPACK_UNPACK_EXTRA_BYTES)
        return status == MSGPACK_UNPACK_CONTINUE ? TOKEN_CUT_OFF : TOKEN_UNKNOWN;
    switch (scalar.type) {
    case MSGPACK_OBJECT_NIL:
        *token = (Value){.type = VALUE_NULL};
        break;
    case MSGPACK_OBJECT_BOOLEAN:
        *token = (Value){VALUE_BOOLEAN, .boolean = scalar.via.boolean};
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        if (scalar.type == MSGPACK_OBJECT_POSITIVE_INTEGER && scalar.via.u64 > INT64_MAX)
            *token = (Value){VALUE_REAL, .real = (double)scalar.via.u64};
        else
            *token = (Value){VALUE_INTEGER, .integer = scalar.via.i64};
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *token = (Value){VALUE_REAL, .real = scalar.via.f64};
        break;
    case MSGPACK_OBJECT_STR:
        *token = (Value){VALUE_STRING, scalar.via.str.size, .text = scalar.via.str.ptr};
        break;
    case MSGPACK_OBJECT_BIN:
        *token = (Value){VALUE_BYTES, scalar.via.bin.size, .text = scalar.via.bin.ptr};
        break;
    default:
        return TOKEN_EXTENSION;
    }
    unpacker->at = next;
    return TOKEN_READ;
}

// Reads a scalar, whose text stays in the input, or the header of a container. It allocates nothing.
static TokenStatus read_token(Unpacker *unpacker, Value *token)
{
    if (unpacker->at == unpacker->size)
        return TOKEN_CUT_OFF;
    const uint8_t *header = (const uint8_t *)unpacker->bytes + unpacker->at;
    uint8_t tag = header[0], kind = tag & 0xf0;
    bool is_short = kind == SHORT_MAP || kind == SHORT_ARRAY;
    if (!is_short && (tag < ARRAY_16 || tag > MAP_32))
        return read_scalar(unpacker, token);

    size_t width = is_short ? 0 : tag == ARRAY_32 || tag == MAP_32 ? 4 : 2;
    if (unpacker->size - unpacker->at <= width)
        return TOKEN_CUT_OFF;
    bool is_map = kind == SHORT_MAP || tag >= MAP_16;
    *token = (Value){.type = is_map ? VALUE_MAP : VALUE_ARRAY, .count = is_short ? tag & 0x0f : 0};
    for (size_t i = 1; i <= width; i++)
        token->count = token->count << 8 | header[i];
    unpacker->at += 1 + width;
    return TOKEN_READ;
}

static bool is_finite_number(const Value *value)
{
    return value_is_number(value) && isfinite(value_number(value));
}

bool parse_number_item(EncodedValue items, size_t *offset, Value *item, Value row[ROW_LIMIT])
{
    Unpacker unpacker = {.bytes = items.bytes, .at = *offset, .size = items.size};
    if (read_token(&unpacker, item) != TOKEN_READ)
        return false;
    if (item->type == VALUE_ARRAY && item->count <= ROW_LIMIT) {
        item->items = row;
        for (uint32_t i = 0; i < item->count; i++)
            if (read_token(&unpacker, &row[i]) != TOKEN_READ || !is_finite_number(&row[i]))
                return false;
    } else if (!is_finite_number(item)) {
        return false;
    }
    *offset = unpacker.at;
    return true;
}

static bool malformed(const Unpacker *unpacker, const char *what)
{
    return fail(unpacker->tree->error, CAROM_ERROR_SYNTAX, "", "the MessagePack %s, at byte %zu", what, unpacker->at);
}

static bool keep_text(const Unpacker *unpacker, Value *value)
{
    if (value->count == 0)
        value->text = ""; // msgpack-c gives NULL
    if (value->type == VALUE_STRING &&
        (utf8_valid_length(value->text, value->count) < value->count || memchr(value->text, '\0', value->count)))
        return malformed(unpacker, "has a string that is not UTF-8 text");
    char *copy = tree_allocate(unpacker->tree, (size_t)value->count + 1, 1);
    if (copy)
        value->text = memcpy(copy, value->text, value->count);
    return copy;
}

// The bytes that the next `count` items take if they make a number list, or else 0.
static size_t measure_number_list(const Unpacker *unpacker, uint32_t count)
{
    Value item, row[ROW_LIMIT];
    size_t end = unpacker->at;
    for (uint32_t i = 0; i < count; i++)
        if (!parse_number_item((EncodedValue){unpacker->bytes, unpacker->size}, &end, &item, row))
            return 0;
    return end - unpacker->at;
}

static bool unpack_value(Unpacker *unpacker, unsigned depth, Value *value);

static bool unpack_items(Unpacker *unpacker, unsigned depth, Value *list)
{
    TreeBuilder *tree = unpacker->tree;
    bool may_be_numbers = tree->number_lists && list->count > ROW_LIMIT && depth < VALUE_DEPTH_LIMIT;
    size_t size = may_be_numbers ? measure_number_list(unpacker, list->count) : 0;
    if (size) {
        EncodedValue items = {unpacker->bytes + unpacker->at, size};
        unpacker->at += size;
        return tree_set_number_list(tree, list, list->count, items);
    }
    list->items = tree_allocate(tree, list->count, sizeof(Value));
    if (!list->items)
        return false;
    for (uint32_t i = 0; i < list->count; i++)
        if (!unpack_value(unpacker, depth, &list->items[i]))
            return false;
    return true;
}

static bool unpack_members(Unpacker *unpacker, unsigned depth, Value *map)
{
    map->members = tree_allocate(unpacker->tree, map->count, sizeof(Member));
    if (!map->members)
        return false;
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

// `depth` is the number of containers around the value.
static bool unpack_value(Unpacker *unpacker, unsigned depth, Value *value)
{
    static const char *const faults[] = {
        [TOKEN_CUT_OFF] = "ends early",
        [TOKEN_EXTENSION] = "has an extension type",
        [TOKEN_UNKNOWN] = "has an unknown type",
    };
    TokenStatus status = read_token(unpacker, value);
    if (status != TOKEN_READ)
        return malformed(unpacker, faults[status]);
    if (value->type == VALUE_STRING || value->type == VALUE_BYTES)
        return keep_text(unpacker, value);
    if (value->type != VALUE_ARRAY && value->type != VALUE_MAP)
        return true;

    if (depth == VALUE_DEPTH_LIMIT)
        return malformed(unpacker, "nests deeper than the limit of 32");
    unpacker->declared += (size_t)value->count * (value->type == VALUE_MAP ? 2 : 1);
    if (unpacker->declared > unpacker->size)
        return malformed(unpacker, "declares more items than it has bytes");
    return (value->type == VALUE_MAP ? unpack_members : unpack_items)(unpacker, depth + 1, value);
}

bool parse_messagepack(TreeBuilder *tree, const char *bytes, size_t size, size_t *offset, Value *root)
{
    Unpacker unpacker = {bytes, *offset, size, .tree = tree};
    bool read = unpack_value(&unpacker, 0, root);
    *offset = unpacker.at;
    return read;
}
