#include "server/cli/flags.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/base/suggest.h"

static const double LARGEST_NUMBER = 1e15;

// The multiplier that a suffix such as "M", "MB" or "MiB" stands for, or 0.
static double unit_of(const char *suffix)
{
    static const char units[] = "KMG";
    if (!*suffix)
        return 1;
    const char *unit = strchr(units, toupper((unsigned char)*suffix));
    bool known = unit && (!suffix[1] || strcasecmp(suffix + 1, "B") == 0 || strcasecmp(suffix + 1, "iB") == 0);
    return known ? ldexp(1, 10 * (int)(unit - units + 1)) : 0;
}

static bool parse_number(const flag *row, const char *text, void *target, problem *why)
{
    static const char *const kinds[] = {
        [FLAG_INTEGER] = "a whole number", [FLAG_BYTES] = "a size such as 64K or 16M,", [FLAG_REAL] = "a number"};
    char *end = NULL;
    double number = strtod(text, &end);
    double unit = row->type == FLAG_BYTES ? unit_of(end) : !*end;
    double high = row->high > 0 ? row->high : LARGEST_NUMBER;
    number *= unit;
    bool in_range = number >= row->low && number <= high;
    if (end == text || unit == 0 || !in_range || (row->type == FLAG_INTEGER && number != floor(number)))
        return refuse(why, PROBLEM_INVALID, "", "is \"%s\", but must be %s from %.15g to %.15g", text, kinds[row->type],
                      row->low, high);
    if (row->type == FLAG_REAL)
        *(double *)target = number;
    else
        *(uint64_t *)target = (uint64_t)number;
    return true;
}

static bool parse_choice(const char *const *choices, const char *text, int *index, problem *why)
{
    *index = word_index(choices, text);
    if (*index >= 0)
        return true;
    char known[160];
    words_join(choices, known, sizeof known);
    return refuse(why, PROBLEM_INVALID, "", "is \"%s\", but must be %s", text, known);
}

static bool parse_switch(const char *text, bool *target, problem *why)
{
    static const char *const truths[] = {"0", "1", "false", "true", "no", "yes", NULL};
    int index = 0;
    if (!parse_choice(truths, text, &index, why))
        return false;
    *target = index % 2;
    return true;
}

static void extend_list(const char *text, word_list *words, arena *memory)
{
    const char **items = arena_new(memory, const char *, words->count + strlen(text));
    for (size_t i = 0; i < words->count; i++)
        items[i] = words->items[i];
    words->items = items;
    char *rest = NULL;
    for (char *word = strtok_r(arena_copy(memory, text, strlen(text)), ", ", &rest); word;
         word = strtok_r(NULL, ", ", &rest))
        items[words->count++] = word;
}

bool flag_parse(const flag *row, const char *text, void *options, arena *memory, problem *why)
{
    void *target = (char *)options + row->offset;
    switch (row->type) {
    case FLAG_SWITCH:
        return parse_switch(text, target, why);
    case FLAG_CHOICE:
        return parse_choice(row->choices, text, target, why);
    case FLAG_TEXT:
        *(const char **)target = text;
        return *text || refuse(why, PROBLEM_INVALID, "", "must not be empty");
    case FLAG_LIST:
        extend_list(text, target, memory);
        return true;
    default:
        return parse_number(row, text, target, why);
    }
}

void flag_variable(const flag *row, char *name, size_t size)
{
    (void)snprintf(name, size, "CAROM_%s", row->name);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
}
