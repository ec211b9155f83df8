// A command-line flag, and how its text becomes a member of the command's options.
#pragma once

#include "base/error.h"
#include "protocol/base/arena.h"
#include "server/base/word_list.h"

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

bool flag_parse(const Flag *flag, const char *text, void *options, Arena *arena, carom_error *error);

enum { VARIABLE_NAME_SIZE = 64 };

// Writes "CAROM_MAX_WORLDS" for "max-worlds".
void flag_variable(const Flag *flag, char name[VARIABLE_NAME_SIZE]);
