// Each command describes its flags in a table. Parsing, environment variables, help and error messages all use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/messages/error.h"
#include "server/base/word_list.h"

enum { STATUS_OK, STATUS_BAD_INPUT, STATUS_WRONG_CALL };

// Each names the C type of the member that it fills.
typedef enum {
    FLAG_SWITCH,  // bool
    FLAG_INTEGER, // uint64_t
    FLAG_BYTES,   // uint64_t, which may be given as 64K, 16M or 2G
    FLAG_REAL,    // double
    FLAG_TEXT,    // const char *
    FLAG_CHOICE,  // int: an index into `choices`
    FLAG_LIST,    // WordList: the flag may be repeated, and commas separate its items
} FlagType;

// A flag that is absent and has no `initial` leaves its member zero, or -1 for a choice.
typedef struct {
    const char *name; // without its dashes
    FlagType type;
    size_t offset;              // of its member in the command's options
    const char *placeholder;    // for its value, in the help
    const char *initial;        // the default, as a user would type it
    const char *help;           // without its last full stop
    double low, high;           // the range of a number; a `high` of 0 means no upper limit
    const char *const *choices; // up to a NULL
    bool required;
    size_t given_offset; // if not 0, the offset of a bool in the options that is set when the flag is given
} Flag;

typedef struct {
    const char *name;
    const char *usage;             // what follows the name, such as "SCENE [FLAG…]"
    const char *summary, *details; // a short line, and perhaps more
    const char *examples;          // lines, each with its newline
    const Flag *flags;             // up to one with no name
    size_t options_size;
    size_t least_arguments, most_arguments;
    bool reads_variables; // every flag is also a variable: CAROM_MAX_WORLDS for --max-worlds
    int (*run)(const void *options, WordList arguments); // returns the exit status
} Command;

// Parses the words after the command's name, and runs it or prints its help. Returns the exit status.
int command_main(const Command *command, int count, char **words);

void command_print_help(const Command *command);

// Each prints a message on standard error, and returns the exit status that fits.
int complain_of_call(const Command *command, const char *format, ...) __attribute__((format(printf, 2, 3)));
int complain_of_input(const char *source, const carom_error *error);
