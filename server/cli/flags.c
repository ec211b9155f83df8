#include "server/cli/flags.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/base/suggest.h"

static const double LARGEST_NUMBER = 1e15; // a double holds every whole number up to this exactly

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

static bool parse_number(const Flag *flag, const char *text, void *target, carom_error *error)
{
    static const char *const kinds[] = {
        [FLAG_INTEGER] = "a whole number", [FLAG_BYTES] = "a size such as 64K or 16M,", [FLAG_REAL] = "a number"};
    assert(flag->type == FLAG_INTEGER || flag->type == FLAG_BYTES || flag->type == FLAG_REAL);
    char *end = NULL;
    double number = strtod(text, &end);
    double unit = flag->type == FLAG_BYTES ? unit_of(end) : !*end;
    double high = flag->high > 0 ? flag->high : LARGEST_NUMBER;
    number *= unit;
    bool in_range = number >= flag->low && number <= high;
    if (end == text || unit == 0 || !in_range || (flag->type == FLAG_INTEGER && number != floor(number)))
        return fail(error, CAROM_ERROR_INVALID, "", "is \"%s\", but must be %s from %.15g to %.15g", text,
                    kinds[flag->type], flag->low, high);
    if (flag->type == FLAG_REAL)
        *(double *)target = number;
    else
        *(uint64_t *)target = (uint64_t)number;
    return true;
}

static bool parse_choice(const char *const *choices, const char *text, int *index, carom_error *error)
{
    *index = word_index(choices, text);
    if (*index >= 0)
        return true;
    char known[160];
    words_join(choices, known, sizeof known);
    return fail(error, CAROM_ERROR_INVALID, "", "is \"%s\", but must be %s", text, known);
}

static bool parse_switch(const char *text, bool *target, carom_error *error)
{
    // The words at odd indices mean true.
    static const char *const truths[] = {"0", "1", "false", "true", "no", "yes", NULL};
    int index = 0;
    if (!parse_choice(truths, text, &index, error))
        return false;
    *target = index % 2;
    return true;
}

static void extend_list(const char *text, WordList *words, Arena *arena)
{
    const char **items = arena_new(arena, const char *, words->count + strlen(text));
    for (size_t i = 0; i < words->count; i++)
        items[i] = words->items[i];
    words->items = items;
    char *rest = NULL;
    for (char *word = strtok_r(arena_copy(arena, text, strlen(text)), ", ", &rest); word;
         word = strtok_r(NULL, ", ", &rest))
        items[words->count++] = word;
}

bool flag_parse(const Flag *flag, const char *text, void *options, Arena *arena, carom_error *error)
{
    void *target = (char *)options + flag->offset;
    switch (flag->type) {
    case FLAG_SWITCH:
        return parse_switch(text, target, error);
    case FLAG_CHOICE:
        return parse_choice(flag->choices, text, target, error);
    case FLAG_TEXT:
        *(const char **)target = text;
        return *text || fail(error, CAROM_ERROR_INVALID, "", "must not be empty");
    case FLAG_LIST:
        extend_list(text, target, arena);
        return true;
    default:
        return parse_number(flag, text, target, error);
    }
}

void flag_variable(const Flag *flag, char name[VARIABLE_NAME_SIZE])
{
    assert(strlen("CAROM_") + strlen(flag->name) < VARIABLE_NAME_SIZE);
    (void)snprintf(name, VARIABLE_NAME_SIZE, "CAROM_%s", flag->name);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
}
