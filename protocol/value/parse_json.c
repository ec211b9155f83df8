#include "protocol/value/parse_json.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "protocol/value/utf16.h"

typedef struct {
    const char *start, *at, *end;
    arena *memory;
    LIST(member) unfinished; // the items of every open container, innermost last
    problem *why;
} scanner;

static bool malformed(scanner *text, const char *message)
{
    refuse(text->why, PROBLEM_SYNTAX, "", "%s", message);
    text->why->line = text->why->column = 1;
    for (const char *c = text->start; c < text->at; c++) {
        bool ends_line = *c == '\n' || (*c == '\r' && (c + 1 == text->end || c[1] != '\n'));
        text->why->line += ends_line;
        text->why->column = ends_line ? 1 : text->why->column + ((*c & 0xc0) != 0x80);
    }
    return false;
}

static bool expected(scanner *text, const char *what)
{
    char message[160];
    if (text->at == text->end)
        (void)snprintf(message, sizeof message, "the text ends where it needs %s", what);
    else if (*text->at > ' ' && *text->at < 0x7f)
        (void)snprintf(message, sizeof message, "found `%c` where JSON needs %s", *text->at, what);
    else
        (void)snprintf(message, sizeof message, "found a character that is not plain ASCII where JSON needs %s", what);
    return malformed(text, message);
}

static inline bool take(scanner *text, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(text->end - text->at) >= length && memcmp(text->at, word, length) == 0;
    text->at += found ? length : 0;
    return found;
}

static bool skip_comment(scanner *text)
{
    const char *opening = text->at;
    if (take(text, "//")) {
        while (text->at < text->end && *text->at != '\n' && *text->at != '\r')
            text->at++;
        return true;
    }
    if (take(text, "/*"))
        for (; text->at < text->end; text->at++)
            if (take(text, "*/"))
                return true;
    text->at = opening;
    return false;
}

// Byte-order marks and no-break spaces count as space: editors and web pages leave them behind unseen.
static void skip_space(scanner *text)
{
    while (take(text, " ") || take(text, "\n") || take(text, "\r") || take(text, "\t") || take(text, "\xef\xbb\xbf") ||
           take(text, "\xc2\xa0") || skip_comment(text))
        ;
}

static bool decode_string(scanner *text, size_t size, value *item)
{
    json_error_t error;
    json_t *decoded = json_loadb(text->at, size, JSON_DECODE_ANY, &error);
    if (!decoded)
        return malformed(text, json_error_code(&error) == json_error_invalid_utf8
                                   ? "this string is not UTF-8; save the text as UTF-8"
                                   : "this string has a control character or a bad escape; write a backslash as \\\\");
    size_t length = json_string_length(decoded);
    *item =
        (value){VALUE_STRING, (uint32_t)length, .text = arena_copy(text->memory, json_string_value(decoded), length)};
    json_decref(decoded);
    text->at += size;
    return true;
}

static bool scan_string(scanner *text, value *item)
{
    const char *c = text->at + 1;
    bool plain = true;
    for (; c < text->end && *c != '"' && *c != '\n'; c++) {
        plain = plain && *c >= ' ' && *c < 0x7f && *c != '\\';
        c += *c == '\\' && c + 1 < text->end;
    }
    if (c == text->end || *c != '"')
        return malformed(text, "this string has no closing quote");
    size_t length = (size_t)(c - text->at - 1);
    if (!plain)
        return decode_string(text, length + 2, item);
    *item = (value){VALUE_STRING, (uint32_t)length, .text = arena_copy(text->memory, text->at + 1, length)};
    text->at = c + 1;
    return true;
}

static bool scan_number(scanner *text, value *item)
{
    char digits[400];
    size_t length = 0;
    bool whole = true;
    for (const char *c = text->at; c < text->end && length + 1 < sizeof digits; c++) {
        bool real_only = *c == '.' || *c == 'e' || *c == 'E';
        if (!real_only && (*c < '0' || *c > '9') && *c != '-' && *c != '+')
            break;
        whole = whole && !real_only;
        digits[length++] = *c;
    }
    digits[length] = '\0';
    char *end = digits;
    errno = 0;
    if (whole)
        *item = (value){VALUE_INTEGER, .integer = strtoll(digits, &end, 10)};
    if (!whole || errno || strcmp(digits, "-0") == 0)
        *item = (value){VALUE_REAL, .real = strtod(digits, &end)};
    text->at += end - digits;
    return end != digits || expected(text, "a value: a number, a string in double quotes, true, false, [ or {");
}

static bool scan_value(scanner *text, unsigned depth, value *item);

static bool scan_key(scanner *text, const char **key)
{
    value name = {0};
    if (text->at == text->end || *text->at != '"')
        return expected(text, "a key in double quotes, or }");
    if (!scan_string(text, &name))
        return false;
    *key = name.text;
    skip_space(text);
    return take(text, ":") || expected(text, "a colon");
}

static void finish_container(scanner *text, size_t first, value *item)
{
    item->count = (uint32_t)(text->unfinished.count - first);
    if (item->type == VALUE_MAP)
        item->members = arena_new(text->memory, member, item->count);
    else
        item->items = arena_new(text->memory, value, item->count);
    for (uint32_t i = 0; i < item->count; i++) {
        if (item->type == VALUE_MAP)
            item->members[i] = text->unfinished.items[first + i];
        else
            item->items[i] = text->unfinished.items[first + i].content;
    }
    text->unfinished.count = first;
}

static bool scan_container(scanner *text, unsigned depth, bool is_map, value *item)
{
    if (depth == VALUE_DEPTH_LIMIT)
        return malformed(text, "lists and maps nest deeper than the limit of 32");
    size_t first = text->unfinished.count;
    skip_space(text);
    for (bool more = true; !take(text, is_map ? "}" : "]"); skip_space(text)) {
        if (!more)
            return expected(text, is_map ? "a comma or }" : "a comma or ]");
        member next = {0};
        if ((is_map && !scan_key(text, &next.key)) || !scan_value(text, depth + 1, &next.content))
            return false;
        list_push(&text->unfinished, next);
        skip_space(text);
        more = take(text, ",");
    }
    item->type = is_map ? VALUE_MAP : VALUE_ARRAY;
    finish_container(text, first, item);
    return true;
}

// NaN and Infinity, which Python writes, are let through so that the validator can name their place.
static bool scan_word(scanner *text, value *item)
{
    if (take(text, "null"))
        *item = (value){.type = VALUE_NULL};
    else if (take(text, "true"))
        *item = (value){VALUE_BOOLEAN, .boolean = true};
    else if (take(text, "false"))
        *item = (value){VALUE_BOOLEAN, .boolean = false};
    else if (take(text, "NaN"))
        *item = (value){VALUE_REAL, .real = NAN};
    else if (take(text, "Infinity") || take(text, "-Infinity"))
        *item = (value){VALUE_REAL, .real = INFINITY};
    else
        return false;
    return true;
}

static bool scan_value(scanner *text, unsigned depth, value *item)
{
    skip_space(text);
    if (take(text, "{"))
        return scan_container(text, depth, true, item);
    if (take(text, "["))
        return scan_container(text, depth, false, item);
    if (text->at < text->end && *text->at == '"')
        return scan_string(text, item);
    return scan_word(text, item) || scan_number(text, item);
}

static bool scan_document(scanner *text, value *root)
{
    if (!scan_value(text, 0, root))
        return false;
    skip_space(text);
    return text->at == text->end || expected(text, "nothing more, after the one value");
}

value *parse_json(arena *memory, const char *bytes, size_t size, problem *why)
{
    value *root = arena_new(memory, value, 1);
    buffer converted = {0};
    const char *wide = wide_encoding_of(bytes, size);
    bool sound = !wide || wide_to_utf8(wide, bytes, size, &converted);
    const char *start = wide ? (const char *)converted.items : bytes;
    scanner text = {start, start, start + (wide ? converted.count : size), memory, .why = why};
    if (!sound)
        text.at = text.end;
    bool read = sound ? scan_document(&text, root) : malformed(&text, "the text is damaged here; save it as UTF-8");
    list_free(&text.unfinished);
    list_free(&converted);
    return read ? root : NULL;
}
