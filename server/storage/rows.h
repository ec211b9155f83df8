// A world as rows of the store's tables.
#pragma once

#include "server/storage/database.h"
#include "simulation/history/changes.h"

typedef ARRAY(Digest) DigestList;

// Both work within the caller's transaction. A mesh in `damaged_meshes` is written again when a world uses it.
void rows_write(Database *database, const char *name, const HistoryChanges *changes, uint64_t history_size,
                const DigestList *damaged_meshes);
void rows_delete(Database *database, const char *name);

// Copies all that belongs to a world. A failure is recorded in `target`.
void rows_copy(Database *source, Database *target, const char *name);

// Resumes a world from its rows, and adds to `damaged_meshes` those that it finds. A history that cannot be kept is
// written into `folder`, unless that is NULL. Returns NULL on failure.
History *rows_read(Database *database, const char *folder, const char *name, const SimulationOptions *options,
                   size_t memory_cap, DigestList *damaged_meshes, carom_error *error);
