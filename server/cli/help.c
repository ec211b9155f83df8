// Prints a command's help from its table.
#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "server/cli/command.h"

enum { LINE_WIDTH = 80 };

static int name_flag(const Flag *flag, char *text, size_t size)
{
    return snprintf(text, size, "--%s %s", flag->name, flag->placeholder ? flag->placeholder : "");
}

// Wraps the text into lines that start at column `indent`. The cursor must already be in that column.
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    printf("\n");
}

static void print_flag(const Flag *flag, int width)
{
    char name[64], choices[128] = "", initial[64] = "", text[512];
    name_flag(flag, name, sizeof name);
    if (flag->choices)
        words_join(flag->choices, choices, sizeof choices);
    if (flag->initial)
        (void)snprintf(initial, sizeof initial, " (default %s)", flag->initial);
    (void)snprintf(text, sizeof text, "%s%s%s%s.", flag->help, flag->choices ? ": " : "", choices, initial);
    print_wrapped(text, printf("  %-*s  ", width, name));
}

static void print_flags(const Command *command)
{
    int width = 0;
    for (const Flag *flag = command->flags; flag->name; flag++) {
        int length = name_flag(flag, NULL, 0);
        width = length > width ? length : width;
    }
    printf("\nFlags:\n");
    for (const Flag *flag = command->flags; flag->name; flag++)
        print_flag(flag, width);
    if (command->reads_variables) {
        char variable[VARIABLE_NAME_SIZE];
        flag_variable(command->flags, variable);
        printf("\nEvery flag is also a variable, such as %s for --%s.\n", variable, command->flags->name);
    }
}

void command_print_help(const Command *command)
{
    printf("usage: carom %s %s\n\n%s\n", command->name, command->usage, command->summary);
    if (command->details)
        print_wrapped(command->details, 0);
    if (command->flags->name)
        print_flags(command);
    printf("\nExamples:\n");
    for (const char *line = command->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
}
