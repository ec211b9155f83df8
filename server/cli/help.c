// Prints a command's help from its table.
#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "server/cli/flags.h"

static int name_flag(const flag *row, char *text, size_t size)
{
    return snprintf(text, size, "--%s %s", row->name, row->placeholder ? row->placeholder : "");
}

static void print_flag(const flag *row, int width)
{
    char text[160];
    name_flag(row, text, sizeof text);
    printf("  %-*s  %s", width, text, row->help);
    if (row->choices) {
        words_join(row->choices, text, sizeof text);
        printf(": %s", text);
    }
    if (row->initial)
        printf(" (default %s)", row->initial);
    printf("\n");
}

static void print_flags(const command *chosen)
{
    int width = 0;
    for (const flag *row = chosen->flags; row->name; row++) {
        int length = name_flag(row, NULL, 0);
        width = length > width ? length : width;
    }
    printf("\nFlags:\n");
    for (const flag *row = chosen->flags; row->name; row++)
        print_flag(row, width);
    if (chosen->reads_variables) {
        char variable[64];
        flag_variable(chosen->flags, variable, sizeof variable);
        printf("\nEvery flag is also a variable, such as %s for --%s.\n", variable, chosen->flags->name);
    }
}

void command_print_help(const command *chosen)
{
    printf("usage: carom %s %s\n\n%s\n", chosen->name, chosen->usage, chosen->summary);
    if (chosen->flags->name)
        print_flags(chosen);
    printf("\nExamples:\n");
    for (const char *line = chosen->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
}
