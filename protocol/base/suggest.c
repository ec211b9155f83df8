#include "protocol/base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 40 }; // only this many bytes of a word are compared, which bounds the work on any input

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// The Damerau-Levenshtein distance (optimal string alignment): the fewest insertions, deletions, replacements and swaps
// of neighbours that make one word the other. Case is ignored.
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *known)
{
    // An abbreviation, as "pos" for "position", is nearer than any two edits but not than one.
    size_t distance = 2 * edit_distance(suggestion->word, known);
    if (strlen(suggestion->word) >= 3 && strstr(known, suggestion->word))
        distance = least(distance, 3);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

int word_index(const char *const *words, const char *word)
{
    for (int i = 0; word && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

void words_join(const char *const *words, char *text, size_t size)
{
    text[0] = '\0';
    for (size_t i = 0; words[i]; i++) {
        size_t used = strlen(text);
        const char *between = words[i + 1] ? ", " : " or ";
        (void)snprintf(text + used, size - used, "%s%s", i ? between : "", words[i]);
    }
}
