// What a server knows of the cluster's worlds, and of who owns each. Loop thread only.
#pragma once

#include "server/base/world_name.h"
#include "server/cluster/bus.h"

typedef struct {
    char name[MAX_WORLD_NAME_LENGTH + 1];
    ServerId owner;    // 0 while it has none
    uint64_t epoch;    // the latest known; 0 for a world that is not stored yet
    uint64_t stale_at; // in echoes: it counts as having no owner from then on, unless one says otherwise
    Buffer listing;    // its entry in `GET /worlds`, in MessagePack
    bool is_deleted;   // only a deleted world's last record is stored
    bool may_be_back;  // it was deleted, but NATS still has its subject, into which it may have been restored
} DirectoryEntry;

// A zeroed one is empty.
typedef ARRAY(DirectoryEntry) Directory; // in order of name

// Echoes for which an owner's word holds. It repeats that every second.
enum { DIRECTORY_PATIENCE = 4 * BEATS_PER_SECOND };

// NULL if there is none. The pointer lasts until the directory next changes.
DirectoryEntry *directory_find(const Directory *directory, const char *name);
DirectoryEntry *directory_include(Directory *directory, const char *name);
void directory_remove(Directory *directory, DirectoryEntry *entry);
void directory_free(Directory *directory);

// Takes a server's word that it owns the world, unless another has a better claim. Returns whether it did.
bool directory_note_owner(Directory *directory, const Bus *bus, const char *name, ServerId owner, uint64_t epoch);

// The live owner, or 0.
ServerId directory_owner(const DirectoryEntry *entry, const Bus *bus);

// The server that should have a world that has no owner: for a match, that of its game, and otherwise the least loaded.
// `extra` has, for each peer, the worlds that it is about to get; it may be NULL. Returns NULL if all are draining.
const Peer *directory_place(const Directory *directory, const Bus *bus, const char *name, const uint32_t *extra);
