// Turns the text of one flag into its member of a command's options.
#pragma once

#include "protocol/base/arena.h"
#include "server/cli/command.h"

bool flag_parse(const Flag *flag, const char *text, void *options, Arena *arena, carom_error *error);

enum { VARIABLE_NAME_SIZE = 64 };

// Writes "CAROM_MAX_WORLDS" for "max-worlds".
void flag_variable(const Flag *flag, char name[VARIABLE_NAME_SIZE]);
