// Keeps one hosted world in step with the store, so that a reply can be true: a change is either stored or undone.
//
// An operation is applied at once, after a savepoint in the world's history. If the store rejects it, the world rolls
// back. A new world or a deletion goes the other way round: it is stored first, and takes effect afterwards.
//
// Only the thread that has the world may call these. Without a store, changes need no receipts.
#pragma once

#include "server/storage/store.h"

// Starts zeroed but for its first two members.
typedef struct {
    Store *store; // may be NULL
    const char *name;

    ARRAY(Receipt *) submitted; // not yet settled, oldest first; each has a savepoint in the history
    Receipt *open;              // of changes that are not submitted yet; it has the newest savepoint

    Receipt *replacement; // of a new world or a deletion that is not yet settled
    History *successor;   // that new world
} WorldWriter;

void world_writer_free(WorldWriter *writer);

// Fails, with the reason, while changes must be refused.
bool world_writer_check(const WorldWriter *writer, carom_error *error);

// Call it before an operation that may change the world. Returns the receipt that will cover the change, or NULL.
Receipt *world_writer_begin(WorldWriter *writer, History *history);

// Submits what is due. Call it after every work item: it is cheap, and never waits. `closing` submits all there is.
void world_writer_save(WorldWriter *writer, History *history, bool closing);

// Submits a new world, which it takes over, or with NULL a deletion. `history` is the present world, or NULL. The world
// must stand still until `world_writer_take_successor` has seen the outcome. It needs a store.
Receipt *world_writer_replace(WorldWriter *writer, History *history, History *successor);

// Whether a replacement has been stored. The caller then installs `successor`, which is NULL for a deletion.
bool world_writer_take_successor(WorldWriter *writer, History **successor);

// Acts on the receipts that the store has decided. Returns whether that rolled the world back.
bool world_writer_settle(WorldWriter *writer, History *history, carom_jobs *jobs, Outcome *outcome);

// Whether the world must stand still, as the store has not decided on its replacement.
bool world_writer_is_waiting(const WorldWriter *writer);

// Whether the store has decided something that the world must act on before a reply can go.
bool world_writer_has_news(const WorldWriter *writer);
