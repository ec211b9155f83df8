// Prints a command's help from its table.
#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "server/cli/flags.h"

enum { LINE_WIDTH = 80 };

static int name_flag(const flag *row, char *text, size_t size)
{
    return snprintf(text, size, "--%s %s", row->name, row->placeholder ? row->placeholder : "");
}

// Prints words from column `indent`, where the cursor stands, in lines that start there.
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

static void print_flag(const flag *row, int width)
{
    char name[64], choices[128] = "", initial[64] = "", text[512];
    name_flag(row, name, sizeof name);
    if (row->choices)
        words_join(row->choices, choices, sizeof choices);
    if (row->initial)
        (void)snprintf(initial, sizeof initial, " (default %s)", row->initial);
    (void)snprintf(text, sizeof text, "%s%s%s%s.", row->help, row->choices ? ": " : "", choices, initial);
    print_wrapped(text, printf("  %-*s  ", width, name));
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
    if (chosen->details)
        print_wrapped(chosen->details, 0);
    if (chosen->flags->name)
        print_flags(chosen);
    printf("\nExamples:\n");
    for (const char *line = chosen->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
}
