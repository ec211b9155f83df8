// Turns what happened in a world's turn into the packets of a bulletin.
#pragma once

#include "server/base/options.h"
#include "server/replication/delta_streams.h"
#include "server/replication/feeds.h"

// Start with `name` and `options` set, and the rest zeroed.
typedef struct {
    const char *name;
    const ServeOptions *options;
    DeltaStreamSet streams;
    FeedState feeds;
    bool paused, overloaded; // as viewers were last told
    double welcome_at;       // no hello or key frame is made before then
} Broadcast;

void broadcast_clear(Broadcast *broadcast);

// Returns when it next has something to send, even if nothing happens.
double broadcast_publish(Broadcast *broadcast, History *history, const Outcome *outcome, OutputBatch *batch);

// The end of a hello, which is each viewer's own.
Packet *hello_end(Encoding format, Actor viewer);
