// Keeps worlds in an SQLite file. A thread of its own writes them, in grouped commits. Any thread may call these.
#pragma once

#include "protocol/history/history.h"

typedef struct store store;

// Numbers the changes given to a store, in order. 0 stands for none, and is always on disk.
typedef uint64_t store_ticket;

typedef struct {
    const char *folder;
    uint64_t history_size;            // bytes a world
    void (*committed)(void *context); // called on the store's thread after each commit, or failure to commit
    void *context;
} store_options;

// Returns NULL on failure.
store *store_open(const store_options *options, problem *why);

// Commits what is waiting, and returns whether that succeeded.
bool store_close(store *disk);

// The names of the worlds that it held when opened, up to a NULL.
const char *const *store_names(const store *disk);

// No stored world knows a client above this, so new connections must count on from it.
uint32_t store_last_client(const store *disk);

// Resumes a stored world where it was, with every client gone. Returns NULL on failure.
history *store_load(store *disk, const char *name, const simulation_options *options, size_t memory, problem *why);

// Takes what has happened to a world since the last call; a history that it has not seen replaces the world of that
// name. Call it from the world's thread after every turn: it is cheap, and never waits for the disk. Replies wait for
// the ticket, which is that of the last change that an operation made. `closing` saves all there is.
store_ticket store_save(store *disk, const char *name, history *past, bool closing);

store_ticket store_delete(store *disk, const char *name);

// Every ticket up to this one is on disk.
store_ticket store_committed(store *disk);

// Whether the last commit failed, and why. The store keeps trying; until it succeeds a host should refuse the
// operations that change worlds.
bool store_is_failing(store *disk, problem *why);
