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
} CongestionEstimator;

// `phase`, from 0 to 1, spreads out the pings of viewers that came together.
CongestionEstimator congestion_start(double now, double phase);

bool congestion_wants_ping(const CongestionEstimator *congestion, double now);
void congestion_note_write(CongestionEstimator *congestion, size_t size, bool pinged, double now);
void congestion_note_pong(CongestionEstimator *congestion, double now);

// Whether frames are piling up on the way. To skip costs a key frame, so fewer bytes than that are no pile.
bool congestion_is_behind(const CongestionEstimator *congestion, size_t key_size, double now);

// Whether all that was written is known to have been read, or there is no way to know.
bool congestion_is_drained(const CongestionEstimator *congestion);

void congestion_note_key(CongestionEstimator *congestion, double now);

// Notes that a viewer which fell behind has read all its frames, and may lower its `rate`.
void congestion_note_skip(CongestionEstimator *congestion, double now);

// Returns whether the viewer has now earned a higher `rate`.
bool congestion_promote(CongestionEstimator *congestion, double now);
