#include <criterion/criterion.h>

#include "protocol/encoding/writer.h"

static Arena arena;
static carom_error error;

static void free_memory(void)
{
    arena_free(&arena);
}

TestSuite(value, .fini = free_memory);

// The input as compact JSON, by way of MessagePack; NULL if it is refused.
static const char *normalised(const void *bytes, size_t size, Encoding format)
{
    const Value *root = value_parse(&arena, bytes, size, format, &error);
    if (!root)
        return NULL;
    Writer packed = {.format = ENCODING_MESSAGEPACK}, text = {.format = ENCODING_JSON};
    write_value(&packed, root);
    write_encoded(&text, packed.bytes.items, packed.bytes.count);
    const char *copy = arena_copy(&arena, text.bytes.items, text.bytes.count);
    array_free(&packed.bytes);
    array_free(&text.bytes);
    return copy;
}

#define JSON(literal) normalised(literal, sizeof(literal) - 1, ENCODING_JSON)
#define PACKED(literal) normalised(literal, sizeof(literal) - 1, ENCODING_MESSAGEPACK)

Test(value, every_type_survives_both_formats)
{
    static const char text[] =
        "{\"a\":[null,true,false,-7,9007199254740993,0.5,-0.0],\"bäll 球\":\"\\\"\\\\\\n\",\"\":{}}";
    cr_assert_str_eq(JSON(text), text);
    cr_assert_str_eq(JSON("\"\\ud83c\\udfb1\""), "\"🎱\"");
}

Test(value, every_escape_is_read_and_control_characters_are_written_escaped)
{
    cr_assert_str_eq(JSON("\"\\/\\b\\f\\n\\r\\t\\u0001\\u001f\\u007F\\u00e4\\u7403\""),
                     "\"/\\b\\f\\n\\r\\t\\u0001\\u001F\x7fä球\"");
}

Test(value, text_that_is_not_utf8_is_written_with_replacement_characters)
{
    for (Encoding encoding = ENCODING_MESSAGEPACK; encoding <= ENCODING_JSON; encoding++) {
        Writer out = {.format = encoding};
        write_string(&out, "b\xe4ll \xe7\x90\" 球\xff");
        cr_assert_str_eq(normalised(out.bytes.items, out.bytes.count, encoding),
                         "\"b\ufffdll \ufffd\ufffd\\\" 球\ufffd\"");
        array_free(&out.bytes);
    }
}

Test(value, long_containers_get_wider_headers)
{
    for (size_t count = 15; count < 100000; count += count < 17 ? 1 : 65519) {
        Writer out = {.format = ENCODING_MESSAGEPACK};
        write_array(&out);
        for (size_t i = 0; i < count; i++)
            write_integer(&out, (int64_t)i);
        write_end(&out);
        const Value *list = value_parse(&arena, out.bytes.items, out.bytes.count, ENCODING_MESSAGEPACK, &error);
        cr_assert(list && list->count == count && list->items[count - 1].integer == (int64_t)count - 1);
        array_free(&out.bytes);
    }
}

Test(value, text_reads_the_same_however_it_was_saved)
{
    const char *want = "{\"a\":[1,\"//\"]}";
    cr_assert_str_eq(JSON("\xef\xbb\xbf{\"a\": [1, \"//\"]}\r\n"), want);
    cr_assert_str_eq(JSON("// one\r{/* two */\"a\"/**/:\xc2\xa0[1,\"//\",],} // three"), want);
    cr_assert_str_eq(JSON("\xff\xfe[\0\"\0\x03\x74\"\0]\0"), "[\"球\"]");
    cr_assert_str_eq(JSON("\xfe\xff\0[\0\"\x74\x03\0\"\0]"), "[\"球\"]");
    cr_assert_str_eq(JSON("\xff\xfe\0\0[\0\0\0]\0\0\0"), "[]");
}

Test(value, utf16_without_a_byte_order_mark_is_refused_by_name)
{
    cr_assert(!JSON("[\0]\0") && strstr(error.message, "UTF-16"), "%s", error.message);
    cr_assert(!JSON("\0[\0]") && strstr(error.message, "UTF-16"), "%s", error.message);
    cr_assert(!JSON("{\0\"\0a\0\"\0:\0[\0]\0}\0") && strstr(error.message, "UTF-16"), "%s", error.message);
}

Test(value, a_syntax_error_gives_its_line_and_column)
{
    cr_assert_null(JSON("{\r\n \"ä\": [\r\n  1 2]}"));
    cr_assert(error.code == CAROM_ERROR_SYNTAX && error.line == 3 && error.column == 5, "%u:%u", error.line,
              error.column);
    cr_assert_null(JSON("[\r\"b\xe4ll\"]"));
    cr_assert(error.line == 2 && strstr(error.message, "UTF-8"));
}

Test(value, broken_text_is_refused)
{
    const char *samples[] = {"",
                             "{",
                             "[,]",
                             "[1,,]",
                             "{\"a\"}",
                             "{a:1}",
                             "\"a",
                             "\"\\",
                             "[] []",
                             "[/* ]",
                             "-",
                             "\"\\u0000\"",
                             "\"\\u12\"",
                             "\"\\x\"",
                             "\"\t\"",
                             "\"\\ud800\"",
                             "\"\\ud800\\u0041\"",
                             "\"\\udc00\"",
                             "\"\xc0\xaf\"",
                             "\"\xed\xa0\x80\"",
                             "\"\xf4\x90\x80\x80\"",
                             "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"};
    for (size_t i = 0; i < count_of(samples); i++)
        cr_assert_null(normalised(samples[i], strlen(samples[i]), ENCODING_JSON), "%s", samples[i]);
}

Test(value, broken_messagepack_is_refused)
{
    cr_assert_null(PACKED(""));
    cr_assert_null(PACKED("\xc1"));
    cr_assert_null(PACKED("\xdd\xff\xff\xff\xff"), "four thousand million items");
    cr_assert_null(PACKED("\xdb\xff\xff\xff\xff"), "a string of 4 GiB");
    cr_assert_null(PACKED("\xdc\x00"));
    cr_assert_null(PACKED("\x01\x02"), "trailing bytes");
    cr_assert_null(PACKED("\xa1\xff"), "bad UTF-8");
    cr_assert_null(PACKED("\x81\x01\x02"), "a number for a key");
    cr_assert_null(PACKED("\xd4\x00\x00"), "an extension");
}
