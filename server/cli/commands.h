// Every command. Each is defined beside its code, and has a row in main.c.
#pragma once

#include "server/cli/command.h"

extern const Command serve_command, run_command, check_command, schema_command, replay_command;
extern const Command inspect_command, collide_command, backup_command, restore_command;
