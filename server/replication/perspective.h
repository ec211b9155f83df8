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
    uint64_t far_tick; // at which it last followed the far things
} Perspective;

// What a work item has for every perspective.
typedef struct {
    Simulation *simulation;
    const Outcome *outcome;
    Stirred stirred;
    const FrameSource *source; // NULL if every viewer is about to start afresh
} News;

static inline bool perspective_is_whole(const Perspective *perspective)
{
    return perspective->key == PERSPECTIVE_WHOLE;
}

bool perspective_knows(const Perspective *perspective, carom_id id);

// A thousand views do not fit in the cache, so the next one is fetched while this one is served.
void perspective_prefetch(const Perspective *perspective, const SimulationStatus *status);

// Makes the notices and the events, and tells the streams of motion. Without time, it keeps to what cannot wait.
void perspective_publish_news(Perspective *perspective, const News *news, bool has_time, PerspectiveOutput *output);

// Only the events, for when every viewer is about to start afresh.
void perspective_publish_events(const Perspective *perspective, const News *news, PerspectiveOutput *output);

// Writes the keys of a hello that describe the world into an open map.
void perspective_write_hello(Perspective *perspective, Simulation *simulation, Writer *out);

void perspective_free(Perspective *perspective);

void packet_add_notice(Packet **packet, const Notice *notice, Encoding encoding);
