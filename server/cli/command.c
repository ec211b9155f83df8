#include "server/cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "server/cli/flags.h"

typedef struct {
    const command *chosen;
    arena memory;
    void *options;
    bool *given; // by flag
    word_list arguments;
} command_line;

int complain_of_call(const command *chosen, const char *format, ...)
{
    (void)fprintf(stderr, "carom %s: ", chosen->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "\nusage: carom %s %s\nSee `carom %s --help`.\n", chosen->name, chosen->usage, chosen->name);
    return STATUS_WRONG_CALL;
}

int complain_of_input(const char *source, const problem *why)
{
    char text[2048];
    problem_describe(why, strcmp(source, "-") == 0 ? "<stdin>" : source, text, sizeof text);
    (void)fprintf(stderr, "carom: %s\n", text);
    return STATUS_BAD_INPUT;
}

static int complain_of_flag(const command *chosen, const char *name)
{
    suggestion best = {.word = name};
    for (const flag *row = chosen->flags; row->name; row++)
        suggestion_offer(&best, row->name);
    suggestion_offer(&best, "help");
    return complain_of_call(chosen, "unknown flag \"%s\"; did you mean --%s?", name, best.nearest);
}

// Takes "--name", "--name=value" or "--name value" from the front of `words`, and moves `*index` to its last word.
static int take_flag(command_line *line, char **words, int count, int *index)
{
    const char *word = words[*index] + strspn(words[*index], "-");
    const char *name = arena_copy(&line->memory, word, strcspn(word, "="));
    const flag *row = line->chosen->flags;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    if (!row->name)
        return complain_of_flag(line->chosen, name);

    const char *text = strchr(word, '=');
    if (text)
        text++;
    else if (row->type == FLAG_SWITCH)
        text = "1";
    else if (*index + 1 < count)
        text = words[++*index];
    else
        return complain_of_call(line->chosen, "--%s needs a value", name);

    problem why;
    line->given[row - line->chosen->flags] = true;
    if (row->given_offset)
        *(bool *)((char *)line->options + row->given_offset) = true;
    if (!flag_parse(row, text, line->options, &line->memory, &why))
        return complain_of_call(line->chosen, "--%s %s", name, why.message);
    return STATUS_OK;
}

// A flag that was not given comes from its variable, or else its default.
static int fill_absent(command_line *line, const flag *row)
{
    char variable[64];
    flag_variable(row, variable, sizeof variable);
    const char *text = line->chosen->reads_variables ? getenv(variable) : NULL;
    text = text && *text ? text : row->initial;
    if (!text && row->required)
        return complain_of_call(line->chosen, "--%s is needed", row->name);
    if (!text && row->type == FLAG_CHOICE)
        *(int *)((char *)line->options + row->offset) = -1;
    problem why;
    if (text && !flag_parse(row, text, line->options, &line->memory, &why))
        return complain_of_call(line->chosen, "%s %s", variable, why.message);
    return STATUS_OK;
}

static int parse_words(command_line *line, int count, char **words)
{
    int status = STATUS_OK;
    bool flags_ended = false;
    for (int i = 0; i < count && status == STATUS_OK; i++) {
        if (flags_ended || words[i][0] != '-' || !words[i][1])
            line->arguments.items[line->arguments.count++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            flags_ended = true;
        else
            status = take_flag(line, words, count, &i);
    }
    const command *chosen = line->chosen;
    for (size_t i = 0; chosen->flags[i].name && status == STATUS_OK; i++)
        status = line->given[i] ? STATUS_OK : fill_absent(line, &chosen->flags[i]);
    if (status != STATUS_OK)
        return status;
    if (line->arguments.count < chosen->least_arguments)
        return complain_of_call(chosen, "an argument is missing");
    if (line->arguments.count > chosen->most_arguments)
        return complain_of_call(chosen, "\"%s\" is one argument too many",
                                line->arguments.items[chosen->most_arguments]);
    return STATUS_OK;
}

int command_main(const command *chosen, int count, char **words)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            command_print_help(chosen);
            return STATUS_OK;
        }
    size_t flag_count = 0;
    while (chosen->flags[flag_count].name)
        flag_count++;
    command_line line = {.chosen = chosen};
    line.options = arena_allocate(&line.memory, chosen->options_size, sizeof(char));
    line.given = arena_new(&line.memory, bool, flag_count);
    line.arguments.items = arena_new(&line.memory, const char *, (size_t)count);
    int status = parse_words(&line, count, words);
    if (status == STATUS_OK)
        status = chosen->run(line.options, line.arguments);
    arena_free(&line.memory);
    return status;
}
