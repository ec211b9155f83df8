// Lines, words and numbers of a text mesh file, with any line endings, `#` comments and `\` continuations.
#pragma once

#include "server/import/soup.h"

typedef struct {
    const char *start;
    size_t length;
} Word;

typedef struct {
    const char *at, *end;
    Soup *found; // which is told the line, and any fault
} Scanner;

// Starts on the first line.
Scanner scanner_open(const char *text, size_t size, Soup *soup);

// The next word on this line; empty at its end.
Word scan_word(Scanner *scanner);

// Leaves the rest of this line. Returns false if there is no other.
bool scan_line_break(Scanner *scanner);

// Leaves the rest of this line, and any blank ones. Returns false if no word follows.
bool scan_next_line(Scanner *scanner);

// The next word, on this line or a later one; empty at the end of the text.
Word scan_any_word(Scanner *scanner);

// Whatever its case; `lower` is in lower case.
bool word_is(Word given, const char *lower);

// Refuses the file: something else was expected than the word. Returns false.
bool scan_unexpected(Scanner *scanner, Word given, const char *expected);

// Each refuses the file if it finds no such thing. A decimal comma is as good as a point.
bool word_number(Scanner *scanner, Word given, double *number);
bool scan_number(Scanner *scanner, double *number);
bool scan_vertex(Scanner *scanner); // adds it to the soup
bool word_count(Scanner *scanner, Word given, uint32_t *count);
