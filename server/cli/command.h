// Each command describes its flags in a table. Parsing, environment variables, help and error messages all use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/messages/error.h"
#include "server/base/word_list.h"
#include "server/cli/flags.h"

enum { STATUS_OK, STATUS_BAD_INPUT, STATUS_WRONG_CALL };

typedef struct {
    const char *name;
    const char *usage;             // what follows the name, such as "SCENE [FLAG…]"
    const char *summary, *details; // a short line, and perhaps more
    const char *examples;          // lines, each with its newline
    const Flag *flags;             // up to one with no name
    size_t options_size;
    size_t min_arguments, max_arguments;
    bool reads_variables; // every flag is also a variable: CAROM_MAX_WORLDS for --max-worlds
    int (*run)(const void *options, WordList arguments); // returns the exit status
} Command;

// Parses the words after the command's name, and runs it or prints its help. Returns the exit status.
int command_main(const Command *command, int count, char **words);

void command_print_help(const Command *command);

// Each prints a message on standard error, and returns the exit status that fits.
int complain_of_call(const Command *command, const char *format, ...) __attribute__((format(printf, 2, 3)));
int complain_of_input(const char *source, const carom_error *error);
