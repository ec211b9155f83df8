// Finds what a misspelt word was meant to be.
#pragma once

#include <stddef.h>

// Start with `Suggestion suggestion = {.word = …}`, and offer it each known word.
typedef struct {
    const char *word;
    const char *nearest;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);

// The index of `word` among words that end with a NULL, or -1.
int word_index(const char *const *words, const char *word);

// Writes "a, b or c".
void words_join(const char *const *words, char *text, size_t size);
