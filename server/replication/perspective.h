// The viewers who are told the same things share a perspective, and so every packet. One perspective has the whole
// world; each of the others has the part that its viewers ask for and may see. It runs on the world's worker.
#pragma once

#include "server/replication/delta_streams.h"
#include "server/replication/interest.h"

// Start with `key` set, and the rest zeroed.
typedef struct {
    PerspectiveKey key;
    Interest interest; // unused in the whole world's
    MeshList meshes;   // the named ones that its viewers have
    DeltaStreamSet streams;
} Perspective;

// What a work item has for every perspective.
typedef struct {
    Simulation *simulation;
    const Outcome *outcome;
    Stirred stirred;
    unsigned fineness; // of packed frames
} News;

static inline bool perspective_is_whole(const Perspective *perspective)
{
    return perspective->key == PERSPECTIVE_WHOLE;
}

bool perspective_knows(const Perspective *perspective, carom_id id);

// Makes the notices and the events, and tells the streams of motion. `log` is as for `interest_update`.
void perspective_publish_news(Perspective *perspective, const News *news, const MotionLog *log,
                              PerspectiveOutput *output, double now);

// Only the events, for when every viewer is about to start afresh.
void perspective_publish_events(const Perspective *perspective, const News *news, PerspectiveOutput *output);

// Writes the keys of a hello that describe the world into an open map.
void perspective_write_hello(Perspective *perspective, Simulation *simulation, Writer *out);

void perspective_free(Perspective *perspective);

void packet_add_notice(Packet **packet, const Notice *notice, Encoding encoding);
