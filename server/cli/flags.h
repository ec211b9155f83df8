// Turns the text of one flag into its member of a command's options.
#pragma once

#include "protocol/base/arena.h"
#include "server/cli/command.h"

bool flag_parse(const flag *row, const char *text, void *options, arena *memory, problem *why);

// Writes "CAROM_MAX_WORLDS" for "max-worlds".
void flag_variable(const flag *row, char *name, size_t size);
