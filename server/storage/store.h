// Keeps worlds in SQLite's tables. A thread of its own writes them, in grouped commits. Any thread may call these.
#pragma once

#include "server/storage/medium.h"
#include "server/storage/receipt.h"
#include "simulation/history/changes.h"

typedef struct Store Store;

typedef struct {
    const char *folder;
    uint64_t history_size;            // bytes a world
    void (*committed)(void *context); // called on the store's thread after each commit, or failure to commit
    void *context;
    StoreMedium medium; // in place of a folder
} StoreOptions;

// Returns NULL on failure.
Store *store_open(const StoreOptions *options, carom_error *error);

// Commits what is waiting, and returns whether that succeeded.
bool store_close(Store *store);

// The names of the worlds that it held when opened, up to a NULL.
const char *const *store_names(const Store *store);

// No stored world knows a client above this, so new connections must count on from it.
uint32_t store_last_client(const Store *store);

// Whether, before this start, a client had replaced or deleted the built-in demo of that name.
bool store_demo_is_retired(const Store *store, const char *name);

// Resumes a stored world where it was, with every client gone. Returns NULL on failure, and leaves its rows as they
// are.
History *store_load(Store *store, const char *name, const SimulationOptions *options, size_t memory_cap,
                    carom_error *error);

typedef struct {
    const char *name; // of the world
    bool deletes;
    bool retires_demo;
    HistoryChanges changes; // unless it deletes

    // A change with a receipt is tried once. One without is tried until it is stored.
    Receipt *receipt;
    Receipt *depends_on; // if that is rejected, so is this change; may be NULL
} StoreChange;

// Queues a change, and never waits for the disk. It takes `changes` over, copies the name and retains the receipts.
void store_submit(Store *store, StoreChange change);

// Whether the last commit failed, and why. The store tries again by itself. `error` may be NULL.
bool store_is_failing(Store *store, carom_error *error);
