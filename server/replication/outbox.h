// The packets that wait for one viewer's socket. Loop thread only.
#pragma once

#include "server/replication/packet.h"

// What a viewer needs of its connection.
typedef struct {
    void *socket;
    // Always takes all the bytes. After it returns false, nothing is written until `viewer_unblock` is called.
    bool (*write)(void *socket, const uint8_t *bytes, size_t size);
    // Stops or resumes reading from the socket.
    void (*listen)(void *socket, bool reading);
    // The viewer is destroyed later, never within the call.
    void (*close)(void *socket, uint16_t code, const char *reason);
} ViewerLink;

// The kind of an entry decides whether it may be dropped when the viewer falls behind.
typedef enum {
    ENTRY_FRAME,  // a key frame can replace it
    ENTRY_NOTICE, // a hello can replace it
    ENTRY_EVENTS, // events and feeds, which a slow viewer misses
    ENTRY_HELLO,  // a hello and its key frame, which are never dropped
    ENTRY_REPLY,  // never dropped
    ENTRY_KIND_COUNT,
} EntryKind;

typedef struct {
    Packet *packet;
    EntryKind kind;
    double queued_at;
} OutboxEntry;

// A zeroed one is empty.
typedef struct {
    ARRAY(OutboxEntry) entries;
    size_t written;                  // bytes of the first entry
    size_t sizes[ENTRY_KIND_COUNT];  // bytes of the entries that are not begun
    size_t counts[ENTRY_KIND_COUNT]; // of all entries
    bool blocked;                    // the socket takes no more
} Outbox;

void outbox_free(Outbox *outbox);

// Retains the packet. NULL adds nothing.
void outbox_add(Outbox *outbox, Packet *packet, EntryKind kind, double now);

// Drops the entries of that kind that are not begun, and returns how many they were.
size_t outbox_drop(Outbox *outbox, EntryKind kind);

// About how many bytes of memory the entries of that kind keep in use.
size_t outbox_memory(const Outbox *outbox, EntryKind kind);

// How long the oldest entry of that kind that is not begun has waited.
double outbox_wait(const Outbox *outbox, EntryKind kind, double now);

// Writes until the outbox is empty or blocked, and returns the bytes written. If `*ping` is set and the outbox empties,
// a ping follows and `*ping` is cleared.
size_t outbox_flush(Outbox *outbox, const ViewerLink *link, bool *ping);
