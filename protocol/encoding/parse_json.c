#include "protocol/encoding/parse_json.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "protocol/encoding/utf16.h"

typedef struct {
    const char *start, *at, *end;
    Arena *memory;
    ARRAY(Member) unfinished; // the items of every open container, innermost last
    carom_error *error;
} Scanner;

static bool malformed(Scanner *scanner, const char *message)
{
    fail(scanner->error, CAROM_ERROR_SYNTAX, "", "%s", message);
    scanner->error->line = scanner->error->column = 1;
    for (const char *c = scanner->start; c < scanner->at; c++) {
        bool ends_line = *c == '\n' || (*c == '\r' && (c + 1 == scanner->end || c[1] != '\n'));
        scanner->error->line += ends_line;
        scanner->error->column = ends_line ? 1 : scanner->error->column + ((*c & 0xc0) != 0x80);
    }
    return false;
}

static bool expected(Scanner *scanner, const char *what)
{
    char message[160];
    if (scanner->at == scanner->end)
        (void)snprintf(message, sizeof message, "the text ends where it needs %s", what);
    else if (*scanner->at > ' ' && *scanner->at < 0x7f)
        (void)snprintf(message, sizeof message, "found `%c` where JSON needs %s", *scanner->at, what);
    else
        (void)snprintf(message, sizeof message, "found a character that is not plain ASCII where JSON needs %s", what);
    return malformed(scanner, message);
}

static inline bool take(Scanner *scanner, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(scanner->end - scanner->at) >= length && memcmp(scanner->at, word, length) == 0;
    scanner->at += found ? length : 0;
    return found;
}

static bool skip_comment(Scanner *scanner)
{
    const char *opening = scanner->at;
    if (take(scanner, "//")) {
        while (scanner->at < scanner->end && *scanner->at != '\n' && *scanner->at != '\r')
            scanner->at++;
        return true;
    }
    if (take(scanner, "/*"))
        for (; scanner->at < scanner->end; scanner->at++)
            if (take(scanner, "*/"))
                return true;
    scanner->at = opening;
    return false;
}

// Byte-order marks and no-break spaces count as space: editors and web pages leave them behind unseen.
static void skip_space(Scanner *scanner)
{
    while (take(scanner, " ") || take(scanner, "\n") || take(scanner, "\r") || take(scanner, "\t") ||
           take(scanner, "\xef\xbb\xbf") || take(scanner, "\xc2\xa0") || skip_comment(scanner))
        ;
}

static bool decode_string(Scanner *scanner, size_t size, Value *item)
{
    json_error_t error;
    json_t *decoded = json_loadb(scanner->at, size, JSON_DECODE_ANY, &error);
    if (!decoded)
        return malformed(scanner,
                         json_error_code(&error) == json_error_invalid_utf8
                             ? "this string is not UTF-8; save the text as UTF-8"
                             : "this string has a control character or a bad escape; write a backslash as \\\\");
    size_t length = json_string_length(decoded);
    *item = (Value){VALUE_STRING, (uint32_t)length,
                    .text = arena_copy(scanner->memory, json_string_value(decoded), length)};
    json_decref(decoded);
    scanner->at += size;
    return true;
}

static bool scan_string(Scanner *scanner, Value *item)
{
    const char *c = scanner->at + 1;
    bool plain = true;
    for (; c < scanner->end && *c != '"' && *c != '\n'; c++) {
        plain = plain && *c >= ' ' && *c < 0x7f && *c != '\\';
        c += *c == '\\' && c + 1 < scanner->end;
    }
    if (c == scanner->end || *c != '"')
        return malformed(scanner, "this string has no closing quote");
    size_t length = (size_t)(c - scanner->at - 1);
    if (!plain)
        return decode_string(scanner, length + 2, item);
    *item = (Value){VALUE_STRING, (uint32_t)length, .text = arena_copy(scanner->memory, scanner->at + 1, length)};
    scanner->at = c + 1;
    return true;
}

static bool scan_number(Scanner *scanner, Value *item)
{
    char digits[400];
    size_t length = 0;
    bool whole = true;
    for (const char *c = scanner->at; c < scanner->end && length + 1 < sizeof digits; c++) {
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
        *item = (Value){VALUE_INTEGER, .integer = strtoll(digits, &end, 10)};
    if (!whole || errno || strcmp(digits, "-0") == 0)
        *item = (Value){VALUE_REAL, .real = strtod(digits, &end)};
    scanner->at += end - digits;
    return end != digits || expected(scanner, "a value: a number, a string in double quotes, true, false, [ or {");
}

static bool scan_value(Scanner *scanner, unsigned depth, Value *item);

static bool scan_key(Scanner *scanner, const char **key)
{
    Value name = {0};
    if (scanner->at == scanner->end || *scanner->at != '"')
        return expected(scanner, "a key in double quotes, or }");
    if (!scan_string(scanner, &name))
        return false;
    *key = name.text;
    skip_space(scanner);
    return take(scanner, ":") || expected(scanner, "a colon");
}

static void finish_container(Scanner *scanner, size_t first, Value *item)
{
    item->count = (uint32_t)(scanner->unfinished.count - first);
    if (item->type == VALUE_MAP)
        item->members = arena_new(scanner->memory, Member, item->count);
    else
        item->items = arena_new(scanner->memory, Value, item->count);
    for (uint32_t i = 0; i < item->count; i++) {
        if (item->type == VALUE_MAP)
            item->members[i] = scanner->unfinished.items[first + i];
        else
            item->items[i] = scanner->unfinished.items[first + i].content;
    }
    scanner->unfinished.count = first;
}

static bool scan_container(Scanner *scanner, unsigned depth, bool is_map, Value *item)
{
    if (depth == VALUE_DEPTH_LIMIT)
        return malformed(scanner, "lists and maps nest deeper than the limit of 32");
    size_t first = scanner->unfinished.count;
    skip_space(scanner);
    for (bool more = true; !take(scanner, is_map ? "}" : "]"); skip_space(scanner)) {
        if (!more)
            return expected(scanner, is_map ? "a comma or }" : "a comma or ]");
        Member next = {0};
        if ((is_map && !scan_key(scanner, &next.key)) || !scan_value(scanner, depth + 1, &next.content))
            return false;
        array_push(&scanner->unfinished, next);
        skip_space(scanner);
        more = take(scanner, ",");
    }
    item->type = is_map ? VALUE_MAP : VALUE_ARRAY;
    finish_container(scanner, first, item);
    return true;
}

// NaN and Infinity, which Python writes, are let through so that the validator can name their place.
static bool scan_word(Scanner *scanner, Value *item)
{
    if (take(scanner, "null"))
        *item = (Value){.type = VALUE_NULL};
    else if (take(scanner, "true"))
        *item = (Value){VALUE_BOOLEAN, .boolean = true};
    else if (take(scanner, "false"))
        *item = (Value){VALUE_BOOLEAN, .boolean = false};
    else if (take(scanner, "NaN"))
        *item = (Value){VALUE_REAL, .real = NAN};
    else if (take(scanner, "Infinity") || take(scanner, "-Infinity"))
        *item = (Value){VALUE_REAL, .real = INFINITY};
    else
        return false;
    return true;
}

static bool scan_value(Scanner *scanner, unsigned depth, Value *item)
{
    skip_space(scanner);
    if (take(scanner, "{"))
        return scan_container(scanner, depth, true, item);
    if (take(scanner, "["))
        return scan_container(scanner, depth, false, item);
    if (scanner->at < scanner->end && *scanner->at == '"')
        return scan_string(scanner, item);
    return scan_word(scanner, item) || scan_number(scanner, item);
}

static bool scan_document(Scanner *scanner, Value *root)
{
    if (!scan_value(scanner, 0, root))
        return false;
    skip_space(scanner);
    return scanner->at == scanner->end || expected(scanner, "nothing more, after the one value");
}

Value *parse_json(Arena *arena, const char *bytes, size_t size, carom_error *error)
{
    Value *root = arena_new(arena, Value, 1);
    Buffer converted = {0};
    const char *wide = wide_encoding_of(bytes, size);
    bool sound = !wide || wide_to_utf8(wide, bytes, size, &converted);
    const char *start = wide ? (const char *)converted.items : bytes;
    Scanner scanner = {start, start, start + (wide ? converted.count : size), arena, .error = error};
    if (!sound)
        scanner.at = scanner.end;
    bool read =
        sound ? scan_document(&scanner, root) : malformed(&scanner, "the text is damaged here; save it as UTF-8");
    array_free(&scanner.unfinished);
    array_free(&converted);
    return read ? root : NULL;
}
