// What operations and steps did, for a host to pass on. A zeroed outcome is empty; calls add to it, in order.
#pragma once

#include "carom/event.h"
#include "carom/world.h"
#include "protocol/encoding/writer.h"

typedef enum {
    NOTICE_ADDED,
    NOTICE_REMOVED,
    NOTICE_CHANGED,
    NOTICE_CONFIGURED, // new settings
    NOTICE_JOINED,
    NOTICE_PLAYER_CHANGED, // went away, came back or changed teams
    NOTICE_LEFT,
    NOTICE_KICKED,          // as the last, and the host closes the player's connections
    NOTICE_MESSAGE,         // for everyone
    NOTICE_PRIVATE_MESSAGE, // for the players in `ids` alone
    NOTICE_AFRESH,          // every viewer needs a new hello and a key frame; there is no message
} NoticeType;

typedef struct {
    NoticeType type;
    Buffer message; // the whole message, in MessagePack
    IdList ids;     // the things or players that it concerns

    // Of a change.
    bool changes_sight; // who may see the thing
    bool changes_needs; // the meshes or bodies that it refers to
    bool is_private;    // it holds private data
} Notice;

static inline bool notice_is_message(const Notice *notice)
{
    return notice->type == NOTICE_MESSAGE || notice->type == NOTICE_PRIVATE_MESSAGE;
}

typedef struct {
    carom_event details; // without its `ids`
    uint64_t tick;
    carom_kind broken; // what a break event broke
    IdList pieces;
} WorldEvent;

// An error of the rules, or a line that they printed.
typedef struct {
    uint64_t tick;
    carom_status code; // CAROM_OK for a printed line
    char *function;    // that was called; may be empty
    char *text;        // starts with the file and the line
} RulesReport;

typedef struct {
    bool silent;        // set by a caller that has no viewers: no notices are made
    bool tells_secrets; // the notices do, of things that may have gone again
    ARRAY(Notice) notices;
    IdList teleported; // bodies that were put elsewhere, perhaps with repeats
    ARRAY(WorldEvent) events;
    ARRAY(Buffer) script_replies; // in MessagePack
    ARRAY(RulesReport) reports;
    carom_error fault; // the last soft body that blew up, or script operation that was refused
    uint64_t work;     // units of work that operations did beyond what their messages foretold
    uint64_t output;   // about the bytes of the notices of spawns and sets, counted also when `silent`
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

void write_event(Writer *out, const WorldEvent *event);

// Copies the texts. An outcome keeps only its first few printed lines, and its first few errors.
void outcome_report(Outcome *outcome, uint64_t tick, carom_status code, const char *function, const char *text);

void outcome_clear_reports(Outcome *outcome);

// For people: its text on one line, with its function and tick.
enum { REPORT_LINE_SIZE = 1024 };
void report_describe(const RulesReport *report, char *line, size_t size);

// Writes an error of the rules as an event.
void write_report(Writer *out, const RulesReport *report);

// Writes an array of the subscribed events, and returns how many there are.
size_t outcome_write_events(const Outcome *outcome, uint32_t subscription, Writer *out);

// Frees what it holds, and leaves it empty for use again.
void outcome_clear(Outcome *outcome);
