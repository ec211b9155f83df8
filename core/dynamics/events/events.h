// The events of a step, and the summaries of contact that they are made from.
#pragma once

#include "base/bitset.h"
#include "base/sort.h"
#include "carom/event.h"
#include "dynamics/ccd/ccd.h"

typedef ARRAY(carom_event) EventArray;

typedef struct {
    EventArray list;      // of the step under way, and of the edits before it
    EventArray published; // of the last step. They lie apart, as a caller may edit the world while it reads them
    uint32_t reports_contacts;
    uint32_t tracks_contacts; // whether the contacts' `touching` bits are up to date
    IndexArray pieces;        // what the `ids` of break events point into
    KeyArray order;
    Bitset impacted;
} EventLog;

void add_event(EventLog *log, carom_event event);
void event_log_free(EventLog *log);
void copy_events(EventArray *to, const EventArray *from);

// Between the impact stage and any removal: a `contact` event for this tick's touch, whether or not it is new. Blows
// that the impact stage dealt are not in it.
carom_event describe_contact(const BodyGraph *graph, const IslandSet *island_set, const TickSettings *tick,
                             uint32_t index);

// Tells that a sensor's overlap began or ended.
void report_sensor_event(EventLog *log, const BodyGraph *graph, uint32_t index, bool inside);

// Tells of the touches that began or ended in this tick, if they are wanted.
void report_contact_events(EventLog *log, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                           const TickSettings *tick);

// Switches `contact` and `separate` events on or off. Pairs that touch already get no `contact` event.
void set_contact_reporting(EventLog *log, const BodyGraph *graph, bool report);

// Tells that a contact which is about to go has ended.
void report_contact_end(EventLog *log, const BodyGraph *graph, uint32_t index);
