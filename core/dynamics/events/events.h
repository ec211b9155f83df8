// The events of a step: contacts that begin and end, sensors, breaks and removals.
#pragma once

#include "base/bitset.h"
#include "base/sort.h"
#include "carom/event.h"
#include "dynamics/ccd/ccd.h"

typedef ARRAY(carom_event) EventArray;

typedef struct {
    EventArray list;      // of the step under way, and of the edits before it
    EventArray published; // of the last step: a copy, as a caller may edit the world while it reads them
    uint32_t reports_contacts;
    uint32_t tracks_contacts; // whether the contacts' `touching` bits are up to date
    IndexArray pieces;        // what the `ids` of break events point into
    KeyArray order;
    Bitset impacted;
} EventLog;

void add_event(EventLog *log, carom_event event);
void event_log_free(EventLog *log);
void copy_events(EventArray *to, const EventArray *from);

// Summarises what the solver did at a contact in this tick, as a `contact` event. The impulses of TOI events are not in
// it. Call it after continuous collision, and before anything is removed.
carom_event describe_contact(const BodyGraph *graph, const IslandSet *island_set, const TickSettings *tick,
                             uint32_t index);

// Adds an `enter` or an `exit` event.
void report_sensor_event(EventLog *log, const BodyGraph *graph, uint32_t index, Meeting meeting, bool inside);

// Adds `contact` and `separate` events for the pairs that began or ceased to touch in this tick, if they are wanted.
void report_contact_events(EventLog *log, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                           const TickSettings *tick);

// Switches `contact` and `separate` events on or off. Pairs that touch already get no `contact` event.
void set_contact_reporting(EventLog *log, const BodyGraph *graph, bool report);

// Adds the `exit` or `separate` event of a contact that is about to be removed.
void report_contact_end(EventLog *log, const BodyGraph *graph, uint32_t index);
