// JSON (RFC 8259) as people save it: also with comments, trailing commas and a byte-order mark. The libraries at hand
// take none of these, and build a tree of their own that has no bound and is several times the size of ours.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "protocol/encoding/parser.h"
#include "protocol/encoding/utf16.h"
#include "protocol/encoding/writer.h"

enum { NUMBER_TEXT_LIMIT = 400 }; // the largest double has 309 digits when it is written out in full

typedef struct {
    const char *start, *at, *end;
    TreeBuilder *tree;
    ARRAY(Member) unfinished; // the items of every open container, innermost last
    uint32_t most_unfinished; // as many as the budget has paid for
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
    else if (memchr(scanner->at, '\0', scanner->end - scanner->at > 1 ? 2 : 1))
        return malformed(scanner, "found a zero byte, as UTF-16 without a byte-order mark has; save the text as UTF-8");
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

// Reads "\uXXXX".
static bool take_code_unit(Scanner *scanner, uint32_t *unit)
{
    char digits[5] = {0};
    if (!take(scanner, "\\u"))
        return false;
    for (size_t i = 0; i < 4; i++) {
        if (scanner->at == scanner->end || !isxdigit((unsigned char)*scanner->at))
            return false;
        digits[i] = *scanner->at++;
    }
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

// Appends the character that the escape stands for to the text that ends at `*out`.
static bool scan_escape(Scanner *scanner, char **out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, scanner->at[1], sizeof letters - 1);
    if (letter) {
        *(*out)++ = meanings[letter - letters];
        scanner->at += 2;
        return true;
    }
    uint32_t code_point = 0, low = 0;
    if (!take_code_unit(scanner, &code_point))
        return malformed(scanner, "this string has a bad escape; write a backslash as \\\\");
    if (code_point == 0)
        return malformed(scanner, "this string has \\u0000, which text may not hold");
    // UTF-16 writes a character past U+FFFF as a high surrogate and a low one, with ten bits in each.
    if (code_point >= 0xd800 && code_point <= 0xdfff) {
        if (code_point >= 0xdc00 || !take_code_unit(scanner, &low) || low < 0xdc00 || low > 0xdfff)
            return malformed(scanner, "this string has half of a surrogate pair, which is no character");
        code_point = 0x10000 + ((code_point - 0xd800) << 10) + (low - 0xdc00);
    }
    *out += utf8_encode(code_point, *out);
    return true;
}

static bool scan_string(Scanner *scanner, Value *item)
{
    const char *closing = scanner->at + 1;
    for (; closing < scanner->end && *closing != '"' && *closing != '\n'; closing++)
        closing += *closing == '\\' && closing + 1 < scanner->end;
    if (closing == scanner->end || *closing != '"')
        return malformed(scanner, "this string has no closing quote");

    // No escape is shorter than its character, and the opening quote leaves room for the terminating zero.
    char *text = tree_allocate(scanner->tree, (size_t)(closing - scanner->at), 1), *out = text;
    if (!text)
        return false;
    for (scanner->at++; scanner->at < closing;) {
        if (*scanner->at == '\\') {
            if (!scan_escape(scanner, &out))
                return false;
            continue;
        }
        if ((unsigned char)*scanner->at < ' ')
            return malformed(scanner, "this string has a control character; write a tab as \\t");
        size_t length = utf8_sequence_length(scanner->at, (size_t)(closing - scanner->at));
        if (!length)
            return malformed(scanner, "this string is not UTF-8; save the text as UTF-8");
        while (length--)
            *out++ = *scanner->at++;
    }
    scanner->at++;
    *item = (Value){VALUE_STRING, (uint32_t)(out - text), .text = text};
    return true;
}

static bool take_number(Scanner *scanner, Value *item)
{
    char digits[NUMBER_TEXT_LIMIT];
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
    return end != digits;
}

// Copies a list of finite numbers, or of rows of them, item by item into `out`. The opening bracket has been read.
// Returns false if it is any other list.
static bool transcode_numbers(Scanner *scanner, bool is_row, Writer *out, uint32_t *count)
{
    skip_space(scanner);
    for (bool more = true; !take(scanner, "]"); skip_space(scanner), ++*count) {
        Value number;
        uint32_t row_length = 0;
        if (!more || (is_row && *count == ROW_LIMIT))
            return false;
        if (!is_row && take(scanner, "[")) {
            write_array(out);
            if (!transcode_numbers(scanner, true, out, &row_length))
                return false;
            write_end(out);
        } else if (take_number(scanner, &number) && isfinite(value_number(&number))) {
            write_value(out, &number);
        } else {
            return false;
        }
        skip_space(scanner);
        more = take(scanner, ",");
    }
    return true;
}

// Whether the list has ROW_LIMIT commas before its end or anything that a number list cannot hold. This
// glance spares short lists, such as vectors, from being read twice.
static bool may_be_number_list(const Scanner *scanner)
{
    unsigned commas = 0, depth = 1;
    for (const char *c = scanner->at; c < scanner->end && commas < ROW_LIMIT; c++) {
        depth += (*c == '[') - (*c == ']');
        commas += *c == ',' && depth == 1;
        if (depth == 0 || depth > 2 || *c == '{' || *c == '"')
            return false;
    }
    return true;
}

// Leaves the scanner where it was, and `item` as it is, unless the list is a number list. Returns false if the
// budget is spent.
static bool scan_number_list(Scanner *scanner, Value *item)
{
    const char *opening = scanner->at;
    Writer out = {.format = ENCODING_MESSAGEPACK};
    uint32_t count = 0;
    bool within_budget = true;
    if (transcode_numbers(scanner, false, &out, &count) && count > ROW_LIMIT)
        within_budget =
            tree_set_number_list(scanner->tree, item, count, (EncodedValue){out.bytes.items, out.bytes.count});
    else
        scanner->at = opening;
    array_free(&out.bytes);
    return within_budget;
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

static bool add_unfinished(Scanner *scanner, Member member)
{
    if (scanner->unfinished.count == scanner->most_unfinished) {
        if (!tree_charge(scanner->tree, sizeof member))
            return false;
        scanner->most_unfinished++;
    }
    array_push(&scanner->unfinished, member);
    return true;
}

// Moves the items from index `first` on out of `unfinished`, now that their number is known.
static bool finish_container(Scanner *scanner, uint32_t first, Value *item)
{
    item->count = scanner->unfinished.count - first;
    void *block = tree_allocate(scanner->tree, item->count, item->type == VALUE_MAP ? sizeof(Member) : sizeof(Value));
    if (!block)
        return false;
    if (item->type == VALUE_MAP)
        item->members = block;
    else
        item->items = block;
    for (uint32_t i = 0; i < item->count; i++) {
        if (item->type == VALUE_MAP)
            item->members[i] = scanner->unfinished.items[first + i];
        else
            item->items[i] = scanner->unfinished.items[first + i].content;
    }
    scanner->unfinished.count = first;
    return true;
}

static bool scan_container(Scanner *scanner, unsigned depth, bool is_map, Value *item)
{
    if (depth == VALUE_DEPTH_LIMIT)
        return malformed(scanner, "lists and maps nest deeper than the limit of 32");
    if (!is_map && scanner->tree->number_lists && depth + 1 < VALUE_DEPTH_LIMIT && may_be_number_list(scanner)) {
        bool within_budget = scan_number_list(scanner, item);
        if (!within_budget || item->type == VALUE_NUMBER_LIST)
            return within_budget;
    }
    uint32_t first = scanner->unfinished.count;
    skip_space(scanner);
    for (bool more = true; !take(scanner, is_map ? "}" : "]"); skip_space(scanner)) {
        if (!more)
            return expected(scanner, is_map ? "a comma or }" : "a comma or ]");
        Member next = {0};
        if ((is_map && !scan_key(scanner, &next.key)) || !scan_value(scanner, depth + 1, &next.content) ||
            !add_unfinished(scanner, next))
            return false;
        skip_space(scanner);
        more = take(scanner, ",");
    }
    item->type = is_map ? VALUE_MAP : VALUE_ARRAY;
    return finish_container(scanner, first, item);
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
    return scan_word(scanner, item) || take_number(scanner, item) ||
           expected(scanner, "a value: a number, a string in double quotes, true, false, [ or {");
}

static bool scan_document(Scanner *scanner, Value *root)
{
    if (!scan_value(scanner, 0, root))
        return false;
    skip_space(scanner);
    return scanner->at == scanner->end || expected(scanner, "nothing more, after the one value");
}

bool parse_json(TreeBuilder *tree, const char *bytes, size_t size, Value *root)
{
    Buffer converted = {0};
    const char *wide = wide_encoding_of(bytes, size);
    bool sound = !wide || wide_to_utf8(wide, bytes, size, &converted);
    const char *start = wide ? (const char *)converted.items : bytes;
    Scanner scanner = {start, start, start + (wide ? converted.count : size), tree, .error = tree->error};
    if (!sound)
        scanner.at = scanner.end;
    bool read =
        sound ? scan_document(&scanner, root) : malformed(&scanner, "the text is damaged here; save it as UTF-8");
    array_free(&scanner.unfinished);
    array_free(&converted);
    return read;
}
