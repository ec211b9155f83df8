// The messages that a viewer may subscribe to besides events: stats, pointers and contact points.
#pragma once

#include "server/replication/perspective.h"
#include "simulation/history/history.h"

typedef struct {
    uint32_t client;
    carom_vector position;
} Pointer;

// A zeroed one is ready for use.
typedef struct {
    ARRAY(Pointer) pointers; // the most recently moved last
    double step_seconds;     // an exponential moving average
    bool overloaded;
    uint32_t changed; // the feeds that have news, as bits of a subscription
    double sent_at[FEED_COUNT];
} FeedState;

void feeds_clear(FeedState *feeds);

void feeds_note_step(FeedState *feeds, double seconds);

// A NULL position hides the pointer.
void feeds_point(FeedState *feeds, uint32_t client, const carom_vector *position);

// Returns those of the subscribed feeds that are due, which then count as sent. Sets when the next will be.
uint32_t feeds_take_due(FeedState *feeds, uint32_t subscriptions, double now, double *next_at);

// What a feed is written from.
typedef struct {
    const FeedState *feeds;
    const History *history;
    const Perspective *perspective;
    size_t viewers;
    bool hides_totals; // which would tell of what is hidden
} FeedSource;

void feeds_publish(const FeedSource *source, uint32_t due, PerspectiveOutput *output);

// Opens a message with its `type` and `tick`.
void write_heading(Writer *out, const char *type, const Simulation *simulation);

// Writes `paused` and `overloaded` into an open map.
void write_condition(Writer *out, const Simulation *simulation, bool overloaded);
