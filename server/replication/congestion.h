// Estimates what a viewer's link can carry. The kernel and the proxies on the way can hide minutes of frames, so the
// estimate uses WebSocket pings: a ping queues behind the frames, and is answered only once the viewer has read them.
// Times are in seconds, as `clock_now` counts them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t frames, notices; // bytes
} Backlog;

typedef struct {
    Backlog unread, pinged; // all that is queued and not known to be read, and the part of it before the ping
    double pinged_at;       // when the unanswered ping was sent; 0 if there is none
    double ping_at;         // when the next ping is due
    double round_trip;      // the shortest so far; infinite before the first pong
    size_t since_ping;      // bytes written after the last ping
    double progress_at;     // when the viewer was last seen to read

    double rate;     // the most frames a second that the viewer is to get
    double keyed_at; // when its last key frame was queued
    size_t frames;   // queued since then, the key frame included
    double skipped_at, promoted_at;
    double probe_interval; // the time without a skip after which the next higher rate is tried
} CongestionEstimator;

// `phase`, from 0 to 1, spreads out the pings of viewers that joined together.
CongestionEstimator congestion_start(double now, double phase);

bool congestion_wants_ping(const CongestionEstimator *congestion, double now);

// Notes a write of `size` bytes. `pinged` says that it ended with a ping.
void congestion_note_write(CongestionEstimator *congestion, size_t size, bool pinged, double now);
void congestion_note_pong(CongestionEstimator *congestion, double now);

// Whether a frame that has waited so many seconds too long should be skipped. A burst of notices, such as a large
// spawn, holds frames up for a moment, and then skipping them would gain little.
bool congestion_is_overdue(const CongestionEstimator *congestion, double seconds);

// Whether so much is queued on the way that the viewer should skip to the present. A skip costs a key frame, so it is
// not worth making for fewer than `key_size` bytes.
bool congestion_is_behind(const CongestionEstimator *congestion, size_t key_size, double now);

// Whether the viewer is known to have read all that was written. It is also true of one that never answers pings.
bool congestion_is_drained(const CongestionEstimator *congestion);

void congestion_note_key(CongestionEstimator *congestion, double now);

// Notes that a viewer which fell behind has now read all its frames. This may lower its `rate`.
void congestion_note_skip(CongestionEstimator *congestion, double now);

// Raises `rate` to the next tier if the viewer has kept up for long enough, and returns whether it did.
bool congestion_promote(CongestionEstimator *congestion, double now);
