// Lines, words and numbers of a text mesh file, with any line endings, `#` comments and `\` continuations.
#pragma once

#include "protocol/mesh_file/soup.h"

typedef struct {
    const char *start;
    size_t length;
} word;

typedef struct {
    const char *at, *end;
    soup *found; // which is told the line, and any fault
} scanner;

// Starts on the first line.
scanner scanner_open(const char *text, size_t size, soup *found);

// The next word on this line; empty at its end.
word scan_word(scanner *text);

// Leaves the rest of this line. Returns false if there is no other.
bool scan_line_break(scanner *text);

// Leaves the rest of this line, and any blank ones. Returns false if no word follows.
bool scan_next_line(scanner *text);

// The next word, on this line or a later one; empty at the end of the text.
word scan_any_word(scanner *text);

// Whatever its case; `lower` is in lower case.
bool word_is(word given, const char *lower);

// Refuses the file: something else was expected than the word. Returns false.
bool scan_unexpected(scanner *text, word given, const char *expected);

// Each refuses the file if it finds no such thing. A decimal comma is as good as a point.
bool word_number(scanner *text, word given, double *number);
bool scan_number(scanner *text, double *number);
bool scan_vertex(scanner *text); // adds it to the soup
bool word_count(scanner *text, word given, uint32_t *count);
