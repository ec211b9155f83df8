// The messages that a viewer may subscribe to besides events: stats, pointers and contact points.
#pragma once

#include "protocol/history/history.h"
#include "server/stage/bulletin.h"

typedef struct {
    uint32_t client;
    carom_vector position;
} pointer;

// A zeroed one is ready for use.
typedef struct {
    LIST(pointer) pointers;
    double step_seconds; // a running mean
    bool overloaded;
    uint32_t changed; // a subscription to the feeds that have news
    double sent_at[FEED_COUNT];
} feed_state;

void feeds_clear(feed_state *feeds);

void feeds_note_step(feed_state *feeds, double seconds);

// A NULL position hides the pointer.
void feeds_point(feed_state *feeds, uint32_t client, const carom_vector *position);

// Makes the messages that are due, and returns when the next will be.
double feeds_publish(feed_state *feeds, const history *past, bulletin *news, double now);

// Opens a message with its `type` and `tick`.
void write_heading(writer *out, const char *type, const simulation *world);

// Writes `paused` and `overloaded` into an open map.
void write_condition(writer *out, const simulation *world, bool overloaded);
