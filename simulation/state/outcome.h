// What operations and steps did, for a host to pass on. A zeroed outcome is empty; calls add to it, in order.
#pragma once

#include "carom/event.h"
#include "carom/world.h"
#include "protocol/encoding/writer.h"

typedef enum {
    NOTICE_ADDED,
    NOTICE_REMOVED,
    NOTICE_CHANGED,
    NOTICE_CONFIGURED, // a new gravity or wind
    NOTICE_AFRESH,     // every viewer needs a new hello and a key frame; there is no message
} NoticeType;

typedef struct {
    NoticeType type;
    Buffer message; // the whole message, in MessagePack
    IdList ids;     // what was added, removed or changed
} Notice;

typedef struct {
    carom_event details; // without its `ids`
    uint64_t tick;
    carom_kind broken; // what a break event broke
    IdList pieces;
} WorldEvent;

typedef struct {
    bool silent; // set by a caller that has no viewers: no notices are made
    ARRAY(Notice) notices;
    ARRAY(WorldEvent) events;
    ARRAY(Buffer) script_replies; // in MessagePack
    carom_error fault;            // the last soft body that blew up, or script operation that was refused
    uint64_t work;                // units of work that operations did beyond what their messages foretold
    uint64_t output;              // about the bytes of the notices of spawns and sets, counted also when `silent`
} Outcome;

// A subscription has the bit `1 << type` for each carom_event_type in it, and these for what a host makes up.
enum {
    FEED_STATS = 1 << (CAROM_EVENT_UNSTABLE + 1),
    FEED_POINTERS = FEED_STATS << 1,
    FEED_CONTACT_POINTS = FEED_STATS << 2,
};
#define EVERY_EVENT UINT32_MAX
#define CONTACT_EVENTS (1U << CAROM_EVENT_CONTACT | 1U << CAROM_EVENT_SEPARATE)

#define UNSTABLE_ADVICE "is too stiff for its explicit integrator; use \"integrator\": \"implicit\", or more substeps"

extern const char *const event_names[];

// Writes an array of the subscribed events, and returns how many there are.
size_t outcome_write_events(const Outcome *outcome, uint32_t subscription, Writer *out);

// Frees what it holds, and leaves it empty for use again.
void outcome_clear(Outcome *outcome);
