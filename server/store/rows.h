// Worlds to and from the rows of the store. Failures are left in the database's `fault`.
#pragma once

#include "protocol/history/storage.h"
#include "server/store/database.h"

// Within a transaction. `history_size` caps the bytes of a world's checkpoints and journal.
void rows_write(database *file, const char *name, const history_changes *changes, uint64_t history_size);
void rows_delete(database *file, const char *name);

// Returns NULL on failure.
history *rows_read(database *file, const char *name, const simulation_options *options, size_t memory);
