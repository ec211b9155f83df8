// Encodes what happened in a work item as the packets of an output batch. It runs on the world's worker.
#pragma once

#include "server/replication/delta_streams.h"
#include "server/replication/feeds.h"

// Start with `name` set, and the rest zeroed.
typedef struct {
    const char *name;
    DeltaStreamSet streams;
    FeedState feeds;
    bool paused, overloaded; // as viewers were last told
} Broadcast;

void broadcast_clear(Broadcast *broadcast);

// Makes the packets that the batch asks for. Returns when there will next be something to send if nothing happens.
double broadcast_publish(Broadcast *broadcast, History *history, const Outcome *outcome, OutputBatch *batch);

// The part of a hello that differs between viewers.
typedef struct {
    Actor identity;
    uint64_t message_size, operation_rate;
} ViewerTerms;

// The bytes that complete a batch's `hello` for one viewer.
Packet *hello_end(Encoding encoding, ViewerTerms terms);
