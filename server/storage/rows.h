// Worlds to and from the rows of the store. Failures are left in the database's `fault`.
#pragma once

#include "server/storage/database.h"
#include "simulation/history/storage.h"

// Within a transaction. `history_size` caps the bytes of a world's checkpoints and journal.
void rows_write(Database *database, const char *name, const HistoryChanges *changes, uint64_t history_size);
void rows_delete(Database *database, const char *name);

// Returns NULL on failure.
History *rows_read(Database *database, const char *name, const SimulationOptions *options, size_t memory);
