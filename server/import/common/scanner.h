// Lines, words and numbers of a text mesh file, with any line endings, `#` comments and `\` continuations.
#pragma once

#include "server/import/common/soup.h"

typedef struct {
    const char *start;
    size_t length;
} Word;

typedef struct {
    const char *at, *end;
    Soup *soup; // receives the line number and any error
} Scanner;

// Starts on the first line.
Scanner scanner_open(const char *text, size_t size, Soup *soup);

// The next word on this line; empty at its end.
Word scan_word(Scanner *scanner);

// Skips the rest of this line. Returns false if it is the last.
bool scan_line_break(Scanner *scanner);

// Skips the rest of this line and any blank lines. Returns false if no word follows.
bool scan_next_line(Scanner *scanner);

// The next word, on this line or a later one; empty at the end of the text.
Word scan_any_word(Scanner *scanner);

// Whether only blanks and line breaks are left. It also serves for the end of a binary file.
bool scanner_only_padding_is_left(const Scanner *scanner);

// Compares without regard to case. `lower` must be in lower case.
bool word_is(Word word, const char *lower);

// Sets the error "expected …, but found …", and returns false.
bool scan_unexpected(Scanner *scanner, Word word, const char *expected);

// Each sets the error and returns false if the text is something else. A number may have a decimal comma.
bool word_number(Scanner *scanner, Word word, double *number);
bool scan_number(Scanner *scanner, double *number);
bool scan_vertex(Scanner *scanner); // adds it to the soup
bool word_count(Scanner *scanner, Word word, uint32_t *count);
