// The parse of a message from the network: its memory, and its number lists.
#include <criterion/criterion.h>
#include <sys/resource.h>

#include "protocol/encoding/writer.h"

enum { MESSAGE_SIZE = 8 << 20 };

static Arena arena;
static carom_error error;
static Buffer message;

static void free_memory(void)
{
    arena_free(&arena);
    array_free(&message);
}

TestSuite(message, .fini = free_memory);

static size_t peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss * 1024;
}

// Parses a list of copies of the item. The process's peak of memory may grow by `factor` times the message, and by the
// allowance twice over, since the arena and the system hand memory out in large pieces.
static const Value *parse_copies(const char *item, Encoding encoding, size_t factor)
{
    size_t size = strlen(item);
    uint32_t count = (uint32_t)(MESSAGE_SIZE / size);
    uint8_t header[] = {0xdd, count >> 24, count >> 16, count >> 8, count};
    buffer_append(&message, encoding == ENCODING_JSON ? (const void *)"[" : header, encoding == ENCODING_JSON ? 1 : 5);
    for (uint32_t i = 0; i < count; i++)
        buffer_append(&message, item, size);
    buffer_append(&message, "]", encoding == ENCODING_JSON);

    size_t before = peak_memory();
    const Value *root = value_parse_message(&arena, message.items, message.count, encoding, &error);
    size_t grown = peak_memory() - before;
    cr_assert(root ? root->count == count : error.code == CAROM_ERROR_TOO_LARGE, "%s", error.message);
#ifndef CAROM_SANITIZED // a sanitizer keeps freed memory, and shadows the rest
    cr_assert_leq(grown, factor * MESSAGE_SIZE + 2 * MESSAGE_TREE_ALLOWANCE, "it took %zu MB", grown >> 20);
#endif
    (void)grown, (void)factor;
    return root;
}

// Each has a process of its own, so that the peak is its own.
#define READS(name, item, encoding, factor)                                                                            \
    Test(message, name)                                                                                                \
    {                                                                                                                  \
        cr_assert_not_null(parse_copies(item, encoding, factor));                                                      \
    }
#define REFUSES(name, item, encoding, factor)                                                                          \
    Test(message, name)                                                                                                \
    {                                                                                                                  \
        cr_assert_null(parse_copies(item, encoding, factor));                                                          \
    }

READS(small_integers_take_their_own_size, "\x01", ENCODING_MESSAGEPACK, 1)
READS(voxel_cells_take_their_own_size, "\x93\x01\x02\x03", ENCODING_MESSAGEPACK, 1)
READS(voxel_cells_in_json_take_their_own_size, "[1,2,3],", ENCODING_JSON, 1)
READS(short_decimals_take_five_times_their_size, "0.5,", ENCODING_JSON, 5)
READS(the_densest_bodies_are_read,
      "\x83\xa5shape\x82\xa4type\xa3"
      "box\xa4size\x93\x01\x01\x01\xa8position\x93\x01\x01\x01\xa8rotation\x94\x01\x01\x01\x01",
      ENCODING_MESSAGEPACK, MESSAGE_TREE_FACTOR)
READS(a_batch_of_the_shortest_operations_is_read, "{\"op\":\"ping\"},", ENCODING_JSON, MESSAGE_TREE_FACTOR)
REFUSES(a_flood_of_nils_is_refused_at_once, "\xc0", ENCODING_MESSAGEPACK, 0)
REFUSES(a_flood_of_nested_lists_is_refused, "\x91\x91\x91\x91\x90", ENCODING_MESSAGEPACK, MESSAGE_TREE_FACTOR)
REFUSES(a_flood_of_empty_keys_is_refused, "\x82\xa0\xa0\xa0\xa0", ENCODING_MESSAGEPACK, MESSAGE_TREE_FACTOR)
REFUSES(a_flood_of_empty_maps_in_json_is_refused, "{},", ENCODING_JSON, MESSAGE_TREE_FACTOR)
REFUSES(a_flood_of_empty_strings_in_json_is_refused, "\"\",", ENCODING_JSON, MESSAGE_TREE_FACTOR)

static const char *as_json(const Value *root)
{
    cr_assert_not_null(root, "%s", error.message);
    Writer out = {.format = ENCODING_JSON};
    write_value(&out, root);
    const char *text = arena_copy(&arena, out.bytes.items, out.bytes.count);
    array_free(&out.bytes);
    return text;
}

#define SIXTEEN "1,-2,3.5,4e9,5,6,7,8,9,10,11,12,13,14,15,9007199254740993"

Test(message, a_long_list_reads_the_same_whether_or_not_it_is_a_number_list)
{
    static const struct {
        const char *text;
        ValueType type;
    } samples[] = {
        {"[" SIXTEEN "]", VALUE_ARRAY},
        {"[" SIXTEEN ",]", VALUE_ARRAY},
        {"[" SIXTEEN ",0]", VALUE_NUMBER_LIST},
        {"[" SIXTEEN ", /* rows */ [], [" SIXTEEN "], ]", VALUE_NUMBER_LIST},
        {"[" SIXTEEN ",[" SIXTEEN ",0]]", VALUE_ARRAY},
        {"[" SIXTEEN ",[[0]]]", VALUE_ARRAY},
        {"[" SIXTEEN ",0,null]", VALUE_ARRAY},
        {"[" SIXTEEN ",1e999]", VALUE_ARRAY},
    };
    for (size_t i = 0; i < count_of(samples); i++) {
        const char *text = samples[i].text;
        const Value *tree = value_parse(&arena, text, strlen(text), ENCODING_JSON, &error);
        Writer out = {.format = ENCODING_MESSAGEPACK};
        write_value(&out, tree);
        const Value *read[] = {
            value_parse_message(&arena, text, strlen(text), ENCODING_JSON, &error),
            value_parse_message(&arena, out.bytes.items, out.bytes.count, ENCODING_MESSAGEPACK, &error),
        };
        array_free(&out.bytes);
        for (size_t k = 0; k < count_of(read); k++) {
            cr_assert_str_eq(as_json(read[k]), as_json(tree));
            cr_assert_eq(read[k]->type, samples[i].type, "%s", text);
        }
    }
}
