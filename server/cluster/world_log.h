// One world's store in a cluster: the tables of a store file in memory, and every change to them in a JetStream
// subject.
//
// Each message is appended only if the subject's last is the one that its writer expects. So a server takes a world
// over by appending to it, after which the server that had it can store nothing more. The sequence number of that
// first message is the epoch. docs/storage.md has the format.
#pragma once

#include "server/cluster/nats.h"
#include "server/storage/store.h"

#define WORLD_LOG_PREFIX "carom.store.world."

typedef struct WorldLog WorldLog;

// It takes the name at its first write, unless a world has that by then.
WorldLog *world_log_create(const Nats *nats, const char *name);

typedef enum {
    CLAIM_TAKEN,
    CLAIM_NO_WORLD,
    CLAIM_OUTDATED, // the world has another epoch than the caller knew of, which `epoch` now is
    CLAIM_FAILED,
} ClaimResult;

// Takes a world over from the owner of that epoch, and reads it.
ClaimResult world_log_claim(WorldLog *log, uint64_t *epoch, carom_error *error);

// Reads a world, and leaves it to its owner.
bool world_log_read(WorldLog *log, carom_error *error);

// For a store, or for a single thread.
StoreMedium world_log_medium(WorldLog *log);

// Any thread may ask these. The epoch is 0 until it has written.
uint64_t world_log_epoch(const WorldLog *log);
bool world_log_is_lost(const WorldLog *log);

// A deleted world's messages go now.
void world_log_destroy(WorldLog *log);
