// A server's part in a cluster. It has two hosts: one of relays, which its clients reach, and one of the worlds that it
// owns, which only relays reach. Loop thread only.
#pragma once

#include "server/cluster/ownership.h"
#include "server/cluster/relay.h"

typedef struct {
    Nats nats;
    Bus bus;
    Directory directory;
    Ownership ownership;
    RelayContext relays;
    Host *front; // of the relays

    // Stored worlds that no server has announced are found by a look at NATS now and then.
    uv_work_t scan;
    SubjectList scanned;
    bool is_open, is_scanning, was_cut_off;
    unsigned stopping_parts;
    void (*stopped)(void *context, bool saved);
    void *stop_context;
} Cluster;

// `cluster` starts zeroed, and `front` is started. It waits for NATS, and needs `cluster_stop` even if it fails.
bool cluster_start(Cluster *cluster, Host *front, const ServeOptions *options, const char *simd, carom_error *error);

// Call it once the owner's host has its first worlds, so that the first request finds them.
void cluster_announce(Cluster *cluster);

// Hands its worlds over, stops both hosts, and then calls `stopped`.
void cluster_stop(Cluster *cluster, void (*stopped)(void *context, bool saved), void *context);

// Call it once the loop has ended.
void cluster_free(Cluster *cluster);

bool cluster_has_world(const Cluster *cluster, const char *name);

// Whether NATS has anything under the name, if only that it was deleted.
bool cluster_has_stored(const Cluster *cluster, const char *name);

// The live servers, with this one.
size_t cluster_size(const Cluster *cluster);

// Writes each world's entry of `GET /worlds`, or only that of one.
void cluster_write_listings(const Cluster *cluster, const char *only, Writer *out);
