// Judges what a viewer's link can carry. The kernel and the proxies on the way can hide minutes of frames, so the gauge
// goes by WebSocket pings, which queue with the frames and come back only once the viewer has read that far.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double pinged_at;   // 0 unless a ping is unanswered
    double ping_at;     // the next is due
    double round_trip;  // the least so far; infinite before the first pong
    size_t since_ping;  // bytes written after the last ping
    double progress_at; // when the viewer was last seen to read

    double rate; // the most frames a second that it is to get
    double keyed_at;
    size_t frames; // since its last key frame, and with it
    double skipped_at, promoted_at;
    double patience; // s without a skip that earn a promotion
} gauge;

// `phase`, from 0 to 1, spreads out the pings of viewers that came together.
gauge gauge_start(double now, double phase);

bool gauge_wants_ping(const gauge *link, double now);
void gauge_note_write(gauge *link, size_t size, bool pinged, double now);
void gauge_note_pong(gauge *link, double now);

// Whether frames are piling up on the way. To skip costs a key frame, so fewer bytes than that are no pile.
bool gauge_is_behind(const gauge *link, size_t key_size, double now);

// Whether all that was written is known to have been read, or there is no way to know.
bool gauge_is_drained(const gauge *link);

void gauge_note_key(gauge *link, double now);

// Notes that a viewer which fell behind has read all its frames, and may lower its `rate`.
void gauge_note_skip(gauge *link, double now);

// Returns whether the viewer has now earned a higher `rate`.
bool gauge_promote(gauge *link, double now);
