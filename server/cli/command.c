#include "server/cli/command.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/suggest.h"

typedef struct {
    const Command *command;
    Arena arena;
    void *options;
    bool *given; // by flag
    WordList arguments;
} CommandLine;

int complain_of_call(const Command *command, const char *format, ...)
{
    (void)fprintf(stderr, "carom %s: ", command->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "\nusage: carom %s %s\nSee `carom %s --help`.\n", command->name, command->usage,
                  command->name);
    return STATUS_WRONG_CALL;
}

int complain_of_input(const char *source, const carom_error *error)
{
    char text[2048];
    error_describe(error, strcmp(source, "-") == 0 ? "<stdin>" : source, text, sizeof text);
    (void)fprintf(stderr, "carom: %s\n", text);
    return STATUS_BAD_INPUT;
}

static int complain_of_flag(const Command *command, const char *name)
{
    Suggestion suggestion = {.word = name};
    for (const Flag *flag = command->flags; flag->name; flag++)
        suggestion_offer(&suggestion, flag->name);
    suggestion_offer(&suggestion, "help");
    return complain_of_call(command, "unknown flag \"%s\"; did you mean --%s?", name, suggestion.nearest);
}

// Reads "--name", "--name=value" or "--name value" at `words[*index]`, and moves `*index` to the last word that it
// used.
static int take_flag(CommandLine *line, char **words, int count, int *index)
{
    const char *word = words[*index] + strspn(words[*index], "-");
    const char *name = arena_copy(&line->arena, word, strcspn(word, "="));
    const Flag *flag = line->command->flags;
    while (flag->name && strcmp(flag->name, name) != 0)
        flag++;
    if (!flag->name)
        return complain_of_flag(line->command, name);

    const char *text = strchr(word, '=');
    if (text)
        text++;
    else if (flag->type == FLAG_SWITCH)
        text = "1";
    else if (*index + 1 < count)
        text = words[++*index];
    else
        return complain_of_call(line->command, "--%s needs a value", name);

    carom_error error;
    line->given[flag - line->command->flags] = true;
    if (flag->given_offset)
        *(bool *)((char *)line->options + flag->given_offset) = true;
    if (!flag_parse(flag, text, line->options, &line->arena, &error))
        return complain_of_call(line->command, "--%s %s", name, error.message);
    return STATUS_OK;
}

// For a service named "carom", Kubernetes and Docker's links set CAROM_PORT to that service's address, such as
// "tcp://10.0.0.1:80". It says where others reach the service, and is not a setting.
static bool is_service_link(const char *variable, const char *text)
{
    bool is_address =
        strncmp(text, "tcp://", 6) == 0 || strncmp(text, "udp://", 6) == 0 || strncmp(text, "sctp://", 7) == 0;
    return is_address && strcmp(strrchr(variable, '_'), "_PORT") == 0;
}

// A flag that was not given comes from its variable, or else its default.
static int fill_absent(CommandLine *line, const Flag *flag)
{
    char variable[VARIABLE_NAME_SIZE];
    flag_variable(flag, variable);
    const char *text = line->command->reads_variables ? getenv(variable) : NULL;
    text = text && *text && !is_service_link(variable, text) ? text : flag->initial;
    if (!text && flag->required)
        return complain_of_call(line->command, "--%s is needed", flag->name);
    if (!text && flag->type == FLAG_CHOICE)
        *(int *)((char *)line->options + flag->offset) = -1;
    carom_error error;
    if (text && !flag_parse(flag, text, line->options, &line->arena, &error))
        return complain_of_call(line->command, "%s %s", variable, error.message);
    return STATUS_OK;
}

static int parse_words(CommandLine *line, int count, char **words)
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
    const Command *command = line->command;
    for (size_t i = 0; command->flags[i].name && status == STATUS_OK; i++)
        status = line->given[i] ? STATUS_OK : fill_absent(line, &command->flags[i]);
    if (status != STATUS_OK)
        return status;
    if (line->arguments.count < command->min_arguments)
        return complain_of_call(command, "an argument is missing");
    if (line->arguments.count > command->max_arguments)
        return complain_of_call(command, "\"%s\" is one argument too many",
                                line->arguments.items[command->max_arguments]);
    return STATUS_OK;
}

int command_main(const Command *command, int count, char **words)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            command_print_help(command);
            return STATUS_OK;
        }
    size_t flag_count = 0;
    for (; command->flags[flag_count].name; flag_count++)
        assert(command->flags[flag_count].offset < command->options_size);
    assert(command->min_arguments <= command->max_arguments);
    CommandLine line = {.command = command};
    line.options = arena_allocate(&line.arena, command->options_size, sizeof(char));
    line.given = arena_new(&line.arena, bool, flag_count);
    line.arguments.items = arena_new(&line.arena, const char *, (size_t)count);
    int status = parse_words(&line, count, words);
    if (status == STATUS_OK)
        status = command->run(line.options, line.arguments);
    arena_free(&line.arena);
    return status;
}
