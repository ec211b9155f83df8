// The packets that wait for one viewer's socket.
#pragma once

#include "server/replication/packet.h"

// What a viewer needs of its connection.
typedef struct {
    void *socket;
    // Takes all the bytes, and returns false if it can take no more until the viewer is told that it can.
    bool (*write)(void *socket, const uint8_t *bytes, size_t size);
    void (*listen)(void *socket, bool reading);
    // The viewer is destroyed later, never within the call.
    void (*close)(void *socket, uint16_t code, const char *reason);
} ViewerLink;

// By what may be done with it when a viewer falls behind.
typedef enum {
    PARCEL_FRAME,  // a key frame makes up for it
    PARCEL_NOTICE, // a hello makes up for it
    PARCEL_EXTRA,  // events and feeds, which are simply missed
    PARCEL_HELLO,  // with the key frame that follows it
    PARCEL_REPLY,
    PARCEL_KIND_COUNT,
} ParcelKind;

typedef struct {
    Packet *bundle;
    ParcelKind kind;
    double queued_at;
} Parcel;

// A zeroed one is empty.
typedef struct {
    ARRAY(Parcel) parcels;
    size_t written;                  // of the first parcel
    size_t sizes[PARCEL_KIND_COUNT]; // of the parcels that are not begun
    bool blocked;
} Outbox;

void outbox_free(Outbox *outbox);

// Retains the packet. NULL adds nothing.
void outbox_add(Outbox *outbox, Packet *packet, ParcelKind kind, double now);

// Drops the parcels of that kind that are not begun, and returns how many they were.
size_t outbox_drop(Outbox *outbox, ParcelKind kind);

// The bytes of the parcels of that kind, with any that is written in part.
size_t outbox_size(const Outbox *outbox, ParcelKind kind);

// How long the oldest parcel of that kind that is not begun has waited.
double outbox_wait(const Outbox *outbox, ParcelKind kind, double now);

// Writes until the outbox is empty or blocked, and returns the bytes written. If `*ping` is set and the outbox empties,
// a ping follows and `*ping` is cleared.
size_t outbox_flush(Outbox *outbox, const ViewerLink *link, bool *ping);
