#include "server/import/common/scanner.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    END_OF_FILE_MARK = 0x1a, // Ctrl-Z, with which DOS programs end a file
    LONGEST_NUMBER = 400,    // characters; %f prints the largest double in 316
    EXACT_DIGITS = 15,       // a double holds any integer of this many digits
    SHOWN_WORD = 24,         // characters of a word that an error quotes
};

Scanner scanner_open(const char *text, size_t size, Soup *soup)
{
    soup->line = 1;
    return (Scanner){text, text + size, soup};
}

static bool is_line_break(char character)
{
    return character == '\n' || character == '\r';
}

// The length in bytes of the blank at `at`, or 0. Blanks include a byte-order mark, the no-break and zero-width spaces
// of pasted text, and the zeros and Ctrl-Z with which old programs pad a file.
static size_t blank_length(const char *at, const char *end)
{
    static const char *const wide_blanks[] = {"\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b"};
    if ((unsigned char)*at < 0x80)
        return *at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' || *at == '\0' || *at == END_OF_FILE_MARK;
    for (size_t i = 0; i < count_of(wide_blanks); i++) {
        size_t length = strlen(wide_blanks[i]);
        if ((size_t)(end - at) >= length && memcmp(at, wide_blanks[i], length) == 0)
            return length;
    }
    return 0;
}

static const char *after_blanks(const char *at, const char *end)
{
    for (size_t length; at < end && (length = blank_length(at, end));)
        at += length;
    return at;
}

static bool continues(const Scanner *scanner, const char *at)
{
    if (*at != '\\')
        return false;
    at = after_blanks(at + 1, scanner->end);
    return at == scanner->end || is_line_break(*at);
}

bool scan_line_break(Scanner *scanner)
{
    while (scanner->at < scanner->end && !is_line_break(*scanner->at))
        scanner->at++;
    if (scanner->at == scanner->end)
        return false;
    const char *after = scanner->at;
    while (after < scanner->end && after < scanner->at + 2 && *after == '\r') // CRLF converted twice is CR CR LF
        after++;
    scanner->at = after < scanner->end && *after == '\n' ? after + 1 : scanner->at + 1;
    scanner->soup->line++;
    return true;
}

Word scan_word(Scanner *scanner)
{
    scanner->at = after_blanks(scanner->at, scanner->end);
    while (scanner->at < scanner->end && continues(scanner, scanner->at)) {
        scan_line_break(scanner);
        scanner->at = after_blanks(scanner->at, scanner->end);
    }
    const char *start = scanner->at, *at = start;
    while (at < scanner->end && !is_line_break(*at) && *at != '#' && !blank_length(at, scanner->end) &&
           !continues(scanner, at))
        at++;
    scanner->at = at;
    return (Word){start, (size_t)(at - start)};
}

Word scan_any_word(Scanner *scanner)
{
    Word next = scan_word(scanner);
    unsigned line = scanner->soup->line;
    while (!next.length && scan_line_break(scanner))
        next = scan_word(scanner);
    if (!next.length)
        scanner->soup->line = line; // an early end is reported at the last line that has a word
    return next;
}

bool scan_next_line(Scanner *scanner)
{
    while (scanner->at < scanner->end && !is_line_break(*scanner->at))
        scanner->at++;
    Word next = scan_any_word(scanner);
    scanner->at = next.start;
    return next.length > 0;
}

bool scanner_only_padding_is_left(const Scanner *scanner)
{
    const char *at = after_blanks(scanner->at, scanner->end);
    while (at < scanner->end && is_line_break(*at))
        at = after_blanks(at + 1, scanner->end);
    return at == scanner->end;
}

bool word_is(Word word, const char *lower)
{
    size_t i = 0;
    while (i < word.length && lower[i] && tolower((unsigned char)word.start[i]) == lower[i])
        i++;
    return i == word.length && !lower[i];
}

bool scan_unexpected(Scanner *scanner, Word word, const char *expected)
{
    if (!word.length)
        return soup_fail(scanner->soup, "expected %s, but the %s ends", expected,
                         scanner->at < scanner->end ? "line" : "file");
    char shown[SHOWN_WORD + 1] = "";
    for (size_t i = 0; i < word.length && i < sizeof shown - 1; i++)
        shown[i] = isprint((unsigned char)word.start[i]) ? word.start[i] : '?';
    return soup_fail(scanner->soup, "expected %s, but found \"%s\"", expected, shown);
}

// The digits and the power of ten are both exact as doubles, so one division rounds correctly (Clinger 1990).
static bool read_short_decimal(Word word, double *number)
{
    bool negative = word.start[0] == '-', has_point = false;
    int64_t digits = 0, scale = 1;
    if (word.length - negative > EXACT_DIGITS)
        return false;
    for (size_t i = negative; i < word.length; i++) {
        char character = word.start[i];
        if (character >= '0' && character <= '9') {
            digits = 10 * digits + (character - '0');
            scale *= has_point ? 10 : 1;
        } else if (character == '.' && !has_point) {
            has_point = true;
        } else {
            return false;
        }
    }
    *number = (negative ? -1 : 1) * ((double)digits / (double)scale);
    return word.length > (size_t)negative + has_point;
}

static bool read_any_decimal(Word word, double *number)
{
    char copy[LONGEST_NUMBER + 1], *end;
    if (word.length > LONGEST_NUMBER)
        return false;
    for (size_t i = 0; i < word.length; i++)
        copy[i] = word.start[i] == ',' ? '.' : word.start[i];
    copy[word.length] = '\0';
    *number = strtod(copy, &end);
    return end == copy + word.length;
}

bool word_number(Scanner *scanner, Word word, double *number)
{
    if (word.length && (read_short_decimal(word, number) || read_any_decimal(word, number)))
        return true;
    return scan_unexpected(scanner, word, "a number");
}

bool scan_number(Scanner *scanner, double *number)
{
    return word_number(scanner, scan_word(scanner), number);
}

bool scan_vertex(Scanner *scanner)
{
    carom_vector vertex = {0};
    return scan_number(scanner, &vertex.x) && scan_number(scanner, &vertex.y) && scan_number(scanner, &vertex.z) &&
           soup_add_vertex(scanner->soup, vertex);
}

bool word_count(Scanner *scanner, Word word, uint32_t *count)
{
    double number = 0;
    if (!word_number(scanner, word, &number) || !(number >= 0 && number <= UINT32_MAX && number == floor(number)))
        return scan_unexpected(scanner, word, "a count");
    *count = (uint32_t)number;
    return true;
}
