// Encodes what happened in a work item as the packets of an output batch. It runs on the world's worker.
#pragma once

#include "server/replication/feeds.h"

// Start with `name` set, and the rest zeroed.
typedef struct {
    const char *name;
    uint64_t epoch;                    // of its owner, in a cluster
    ARRAY(Perspective *) perspectives; // in the order of the last batch's
    uint32_t first_served;             // the index at which frames are next begun
    MotionLog motion;                  // for the perspectives that have a part of the world
    FrameScratch scratch;
    IdList moved;           // scratch
    IdList soft_awake;      // the soft bodies that were awake at the last look
    unsigned fineness;      // of packed frames,
    size_t fineness_bodies; // as found for this many bodies
    FeedState feeds;
    bool paused, overloaded; // as viewers were last told
} Broadcast;

void broadcast_clear(Broadcast *broadcast);

// Call it after every step, and after operations that may have moved something.
void broadcast_note_motion(Broadcast *broadcast, const carom_world *physics);

// Makes the packets that the batch asks for. Returns when there will next be something to send if nothing happens.
double broadcast_publish(Broadcast *broadcast, History *history, const Outcome *outcome, OutputBatch *batch);

// The part of a hello that differs between viewers.
typedef struct {
    Actor identity;
    uint64_t message_size, operation_rate;
    const char *player, *team, *resume; // NULL or empty for none
} ViewerTerms;

// The bytes that complete a batch's `hello` for one viewer.
Packet *hello_end(Encoding encoding, ViewerTerms terms);
