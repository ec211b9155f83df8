// Keeps worlds in an SQLite file. A thread of its own writes them, in grouped commits. Any thread may call these.
#pragma once

#include "simulation/history/history.h"

typedef struct Store Store;

// Numbers the changes given to a store, in order. 0 stands for none, and is always on disk.
typedef uint64_t StoreTicket;

typedef struct {
    const char *folder;
    uint64_t history_size;            // bytes a world
    void (*committed)(void *context); // called on the store's thread after each commit, or failure to commit
    void *context;
} StoreOptions;

// Returns NULL on failure.
Store *store_open(const StoreOptions *options, carom_error *error);

// Commits what is waiting, and returns whether that succeeded.
bool store_close(Store *store);

// The names of the worlds that it held when opened, up to a NULL.
const char *const *store_names(const Store *store);

// No stored world knows a client above this, so new connections must count on from it.
uint32_t store_last_client(const Store *store);

// Resumes a stored world where it was, with every client gone. Returns NULL on failure.
History *store_load(Store *store, const char *name, const SimulationOptions *options, size_t memory,
                    carom_error *error);

// Takes what has happened to a world since the last call; a history that it has not seen replaces the world of that
// name. Call it from the world's thread after every turn: it is cheap, and never waits for the disk. Replies wait for
// the ticket, which is that of the last change that an operation made. `closing` saves all there is.
StoreTicket store_save(Store *store, const char *name, History *history, bool closing);

StoreTicket store_delete(Store *store, const char *name);

// Every ticket up to this one is on disk.
StoreTicket store_committed(Store *store);

// Whether the last commit failed, and why. The store keeps trying; until it succeeds a host should refuse the
// operations that change worlds.
bool store_is_failing(Store *store, carom_error *error);
